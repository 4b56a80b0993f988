#include "core/predict/step_speed.h"

#include <Eigen/Cholesky>

#include <bit>

namespace signalbox {
namespace {

constexpr int termCount = std::tuple_size_v<StepCurve::Terms>;
using TermVector = Eigen::Matrix<double, termCount, 1>;
using TermMatrix = Eigen::Matrix<double, termCount, termCount>;

TermVector termsAt(const StepCurve& curve, JobSize size) {
    return TermVector(curve.terms(size.servers, size.workers).data());
}

/// The weights x >= 0 that minimise x'Gx - 2m'x. The optimum is the plain least-squares solution over the terms that
/// it uses, and there are only 31 sets of those, so trying each is exact and, unlike an active-set method, cannot
/// cycle. Among equal fits it takes the fewest terms, and the constant before any other.
TermVector nonNegativeWeights(const TermMatrix& gram, const TermVector& moments) {
    constexpr std::array<int, termCount> termOfBit{1, 0, 2, 3, 4};
    constexpr double noticeable = 1e-10;
    TermVector best = TermVector::Zero();
    double leastError = 0;
    for (int count = 1; count <= termCount; ++count) {
        for (unsigned set = 1; set < 1U << termOfBit.size(); ++set) {
            if (std::popcount(set) != count) {
                continue;
            }
            TermVector used;
            for (std::size_t bit = 0; bit < termOfBit.size(); ++bit) {
                used[termOfBit[bit]] = (set >> bit) & 1U;
            }
            // LDLT gives a weight of 0 to a term whose row and column are 0.
            const TermMatrix system = gram.cwiseProduct(used * used.transpose());
            const TermVector weights = system.ldlt().solve(moments.cwiseProduct(used));
            const double error = weights.dot(gram * weights - 2 * moments);
            if (weights.minCoeff() >= 0 && error < leastError - noticeable) {
                best = weights;
                leastError = error;
            }
        }
    }
    return best;
}

} // namespace

std::size_t termsSeparatedBy(const std::vector<JobSize>& sizes) {
    constexpr double negligible = 1e-11;
    TermMatrix gram = TermMatrix::Zero();
    for (const JobSize size : sizes) {
        const TermVector row = termsAt({}, size).normalized();
        gram += row * row.transpose();
    }
    return static_cast<std::size_t>((gram.ldlt().vectorD().array() > negligible).count());
}

void SpeedModel::learn(JobSize size, double seconds) {
    constexpr std::size_t mostPoints = 256;
    std::erase_if(points_, [&](const Point& point) { return point.size == size; });
    if (points_.size() == mostPoints) {
        points_.erase(points_.begin());
    }
    points_.push_back({size, seconds});

    TermMatrix gram = TermMatrix::Zero();
    TermVector moments = TermVector::Zero();
    std::vector<JobSize> sizes;
    for (const Point& point : points_) {
        const TermVector row = termsAt(curve_, point.size) / point.seconds;
        gram += row * row.transpose();
        moments += row;
        sizes.push_back(point.size);
    }
    TermVector::Map(curve_.weights.data()) = nonNegativeWeights(gram, moments);
    ready_ = termsSeparatedBy(sizes) >= curve_.weights.size() - (curve_.mode == TrainingMode::Async ? 1 : 0);
}

std::optional<double> SpeedModel::measured(JobSize size) const {
    const auto point = std::ranges::find(points_, size, &Point::size);
    return point == points_.end() ? std::nullopt : std::optional(point->seconds);
}

std::optional<double> SpeedModel::stepSeconds(JobSize size) const {
    const std::optional<double> seen = measured(size);
    return seen || !ready_ ? seen : curve_.seconds(size.servers, size.workers);
}

} // namespace signalbox
