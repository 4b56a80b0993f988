#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace signalbox {

/// A linear fit of three features over all samples so far, in constant space.
///
/// It keeps the triangular factor of a QR decomposition, updated by Givens rotations. Normal equations would square a
/// condition number that is already poor for features such as bytes and their logarithm.
class LeastSquares {
public:
    static constexpr std::size_t size = 3;
    using Vector = std::array<double, size>;

    void add(const Vector& features, double target);

    /// How many leading features the samples can tell apart.
    [[nodiscard]] std::size_t rank() const;
    /// The best weights of the leading rank() features; the others get 0.
    [[nodiscard]] Vector solve() const;

    static constexpr std::size_t savedSize = size * (size + 1);
    void save(std::vector<double>& numbers) const;
    void load(std::span<const double, savedSize> numbers);

private:
    std::array<std::array<double, size + 1>, size> factor_{}; ///< The last column holds the rotated targets.
};

constexpr double dot(const LeastSquares::Vector& a, const LeastSquares::Vector& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

} // namespace signalbox
