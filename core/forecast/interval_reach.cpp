#include "core/forecast/interval_reach.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace signalbox {
namespace {

/// Further, one burst of misses would make the next intervals useless.
constexpr double furthestReach = 2.5;
constexpr double madeUpErrors = 6;
/// Beyond this many, the older fade. It must span many bursts, which in batch logs have thousands of like tasks.
constexpr double errorsRemembered = 50'000;
/// The next run may be of other work, and must soon outweigh them.
constexpr double errorsLoaded = 16;

} // namespace

double IntervalReach::edge(double bin) {
    return furthestReach * (bin / bins) * (bin / bins);
}

void IntervalReach::learn(double needed) {
    const auto bin = static_cast<std::size_t>(std::sqrt(std::clamp(needed / furthestReach, 0.0, 1.0)) * bins);
    ++counts_[std::min(bin, bins - 1)];
    ++total_;
    keepAtMost(errorsRemembered);
    update();
}

void IntervalReach::keepAtMost(double errors) {
    if (total_ > errors) {
        std::ranges::for_each(counts_, [kept = errors / total_](double& count) { count *= kept; });
        total_ = errors;
    }
}

void IntervalReach::update() {
    constexpr double intendedMisses = 0.1;
    // An interval of no width would miss an exact forecast by its rounding.
    constexpr double least = 0.02;
    // The made-up errors are normal, and have a reach of 1. This is how many lie in each bin.
    static const std::array<double, bins> madeUp = [] {
        const auto beyond = [](double bin) { return bin == 0 ? 1 : std::erfc(edge(bin) * 0.9062) / 2; };
        std::array<double, bins> counts{};
        for (std::size_t bin = 0; bin < bins; ++bin) {
            counts[bin] = madeUpErrors * (beyond(static_cast<double>(bin)) - beyond(static_cast<double>(bin + 1)));
        }
        return counts;
    }();
    double misses = intendedMisses * (total_ + madeUpErrors);
    std::size_t bin = bins - 1;
    for (; bin > 0 && counts_[bin] + madeUp[bin] < misses; --bin) {
        misses -= counts_[bin] + madeUp[bin];
    }
    value_ = std::max(least, edge(static_cast<double>(bin + 1) - misses / (counts_[bin] + madeUp[bin])));
}

void IntervalReach::save(std::vector<double>& numbers) const {
    // Three decimals keep the file short, and let a count that has faded reach 0.
    std::ranges::transform(counts_, std::back_inserter(numbers),
                           [](double count) { return std::round(count * 1000) / 1000; });
}

void IntervalReach::load(std::span<const double, savedSize> numbers) {
    std::ranges::transform(numbers, counts_.begin(),
                           [](double count) { return std::clamp(count, 0.0, errorsRemembered); });
    total_ = std::accumulate(counts_.begin(), counts_.end(), 0.0);
    keepAtMost(errorsLoaded);
    update();
}

} // namespace signalbox
