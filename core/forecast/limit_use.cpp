#include "core/forecast/limit_use.h"

#include <algorithm>
#include <cmath>

namespace signalbox {
namespace {

/// The starting values count as this many owners.
constexpr double ownersOfPrior = 2;
/// Beyond this many, the older fade.
constexpr double mostOwners = 20;
/// A task that uses less of its limit has probably done no work.
constexpr double leastLogShare = -7;
/// The next run may be of other work, so it begins less sure than the last may have ended.
constexpr double leastLoadedVariance = 0.25;

} // namespace

RunTimeDistribution LimitUse::predict(Duration limit) const {
    constexpr std::size_t points = 25;
    // Normal quantiles, by the logistic curve that is nearest to them.
    static const std::array<double, points> normal = [] {
        std::array<double, points> quantiles{};
        for (std::size_t i = 0; i < points; ++i) {
            const double level = (static_cast<double>(i) + 0.5) / points;
            quantiles[i] = std::log(level / (1 - level)) / 1.7;
        }
        return quantiles;
    }();
    std::array<RunTimeDistribution::Weighted, points> times;
    std::ranges::transform(normal, times.begin(), [&](double quantile) {
        const double share = std::min(1.0, std::exp(mean_ + quantile * std::sqrt(variance_)));
        return RunTimeDistribution::Weighted{static_cast<float>(share * toSeconds(limit)), 1.0F / points};
    });
    return {times, toSeconds(limit)};
}

double LimitUse::doubt() const {
    constexpr double normalTenth = 1.28;
    return normalTenth * std::sqrt(variance_);
}

void LimitUse::learn(double seconds, Duration limit, Owner owner) {
    // One owner's tasks are much alike, so together they count as one.
    constexpr int resultsOfOwner = 4;
    constexpr double weight = 1.0 / resultsOfOwner;
    if (limit == forever || limit <= Duration{} || results_[owner] == resultsOfOwner) {
        return;
    }
    ++results_[owner];
    owners_ = std::min(owners_ + weight, mostOwners);
    const double step = weight / (ownersOfPrior + owners_);
    const double error = std::clamp(std::log(seconds / toSeconds(limit)), leastLogShare, 0.0) - mean_;
    mean_ += step * error;
    variance_ = (1 - step) * (variance_ + step * error * error);
}

void LimitUse::save(std::vector<double>& numbers) const {
    numbers.insert(numbers.end(), {mean_, variance_, owners_});
}

void LimitUse::load(std::span<const double, savedSize> numbers) {
    mean_ = std::clamp(numbers[0], leastLogShare, 0.0);
    variance_ = std::clamp(numbers[1], leastLoadedVariance, leastLogShare * leastLogShare);
    owners_ = std::clamp(numbers[2], 0.0, ownersOfPrior);
}

} // namespace signalbox
