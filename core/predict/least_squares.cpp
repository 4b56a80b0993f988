#include "core/predict/least_squares.h"

#include <cmath>

namespace signalbox {

void LeastSquares::add(const Vector& features, double target) {
    std::array<double, size + 1> row{features[0], features[1], features[2], target};
    for (std::size_t i = 0; i < size; ++i) {
        const double length = std::hypot(factor_[i][i], row[i]);
        if (length == 0) {
            continue;
        }
        const double cosine = factor_[i][i] / length;
        const double sine = row[i] / length;
        for (std::size_t j = i; j <= size; ++j) {
            const double above = factor_[i][j];
            factor_[i][j] = cosine * above + sine * row[j];
            row[j] = cosine * row[j] - sine * above;
        }
    }
}

std::size_t LeastSquares::rank() const {
    constexpr double tolerance = 1e-8;
    for (std::size_t column = 0; column < size; ++column) {
        double length = 0;
        for (std::size_t i = 0; i <= column; ++i) {
            length = std::hypot(length, factor_[i][column]);
        }
        if (std::abs(factor_[column][column]) <= tolerance * length) {
            return column;
        }
    }
    return size;
}

LeastSquares::Vector LeastSquares::solve() const {
    Vector weights{};
    for (std::size_t i = rank(); i-- > 0;) {
        double rest = factor_[i][size];
        for (std::size_t j = i + 1; j < size; ++j) {
            rest -= factor_[i][j] * weights[j];
        }
        weights[i] = rest / factor_[i][i];
    }
    return weights;
}

void LeastSquares::save(std::vector<double>& numbers) const {
    for (const auto& row : factor_) {
        numbers.insert(numbers.end(), row.begin(), row.end());
    }
}

void LeastSquares::load(std::span<const double, savedSize> numbers) {
    for (std::size_t i = 0; i < savedSize; ++i) {
        factor_[i / (size + 1)][i % (size + 1)] = numbers[i];
    }
}

} // namespace signalbox
