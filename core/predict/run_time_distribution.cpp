#include "core/predict/run_time_distribution.h"

#include <algorithm>
#include <cmath>

namespace signalbox {
namespace {

/// A task that outlasts every precedent is expected to last this many times as long as it has.
constexpr double overrunFactor = 2;

} // namespace

RunTimeDistribution::RunTimeDistribution(std::span<const Weighted> sorted, double most)
    : most_(static_cast<float>(most)) {
    std::size_t next = 0;
    double below = sorted.front().weight;
    for (std::size_t i = 0; i < levels.size(); ++i) {
        while (below < levels[i] && next + 1 < sorted.size()) {
            below += sorted[++next].weight;
        }
        seconds_[i] = sorted[next].seconds;
    }
}

RunTimeDistribution RunTimeDistribution::exactly(double seconds) {
    const Weighted only{static_cast<float>(seconds), 1};
    return {std::span(&only, 1), seconds};
}

RunTimeDistribution RunTimeDistribution::scaled(double factor) const {
    RunTimeDistribution result = *this;
    for (float& seconds : result.seconds_) {
        seconds = std::min(seconds * static_cast<float>(factor), most_);
    }
    return result;
}

double RunTimeDistribution::quantile(double level) const {
    // The levels in the middle are tenths, so this guess is right or one short.
    auto above = static_cast<std::size_t>(std::clamp(level * 10 + 1, 1.0, 11.0));
    while (above + 1 < levels.size() && levels[above] < level) {
        ++above;
    }
    const double along = (level - levels[above - 1]) / (levels[above] - levels[above - 1]);
    return seconds_[above - 1] + along * (seconds_[above] - seconds_[above - 1]);
}

double RunTimeDistribution::quantileGiven(double level, double elapsed) const {
    if (elapsed <= seconds_.front()) {
        return quantile(level);
    }
    if (elapsed >= seconds_.back()) {
        return std::max(elapsed, std::min<double>(most_, elapsed * std::pow(overrunFactor, 2 * level)));
    }
    const auto above = static_cast<std::size_t>(std::ranges::upper_bound(seconds_, elapsed) - seconds_.begin());
    const double along = (elapsed - seconds_[above - 1]) / (seconds_[above] - seconds_[above - 1]);
    const double passed = levels[above - 1] + along * (levels[above] - levels[above - 1]);
    return std::max(elapsed, quantile(passed + level * (1 - passed)));
}

} // namespace signalbox
