#include "core/predict/waits/wait_spread.h"

#include <algorithm>
#include <cmath>

namespace signalbox {
namespace {

/// Added to both waits of a ratio, so that a prediction of no wait has ratios too. Seconds.
constexpr double ratioOffset = 15;

/// Until a size has results of its own: from a quarter of the prediction to five times it.
constexpr WaitDeciles firstRatios{{0.25, 0.45, 0.65, 0.85, 1, 1.25, 1.7, 2.6, 5}};

} // namespace

WaitSpread::WaitSpread() {
    for (Ratios& ratios : bySize_) {
        ratios.deciles = firstRatios;
    }
}

std::size_t WaitSpread::sizeOf(double predicted) {
    return std::min(static_cast<std::size_t>(std::log2(1 + predicted / ratioOffset)), sizes - 1);
}

WaitDeciles WaitSpread::around(double predicted) const {
    WaitDeciles waits = bySize_[sizeOf(predicted)].deciles;
    const std::size_t middle = waits.size() / 2;
    for (std::size_t index = 0; index < waits.size(); ++index) {
        const double wait = std::max(0.0, waits[index] * (predicted + ratioOffset) - ratioOffset);
        waits[index] = index < middle ? std::min(wait, predicted) : std::max(wait, predicted);
    }
    waits[middle] = predicted;
    // Logs count whole seconds.
    waits.front() = std::floor(waits.front());
    waits.back() = std::ceil(waits.back());
    return waits;
}

void WaitSpread::learn(double predicted, double actual) {
    constexpr std::size_t mostKept = 500;
    constexpr std::size_t enough = 12;
    constexpr std::size_t keptPerUnsorted = 32;
    Ratios& ratios = bySize_[sizeOf(predicted)];
    ratios.latest.push_back(static_cast<float>((actual + ratioOffset) / (predicted + ratioOffset)));
    if (ratios.latest.size() > mostKept) {
        ratios.latest.pop_front();
    }
    if (ratios.latest.size() < enough || ++ratios.unsorted < ratios.latest.size() / keptPerUnsorted) {
        return;
    }
    std::vector<float> sorted(ratios.latest.begin(), ratios.latest.end());
    std::ranges::sort(sorted);
    for (std::size_t index = 0; index < ratios.deciles.size(); ++index) {
        // The outer ranks are rounded outwards, which makes up for a small sample.
        const double rank = static_cast<double>((index + 1) * (sorted.size() + 1)) / 10 - 1;
        const double rounded = index < ratios.deciles.size() / 2 ? std::floor(rank) : std::ceil(rank);
        ratios.deciles[index] = sorted[static_cast<std::size_t>(rounded)];
    }
    ratios.unsorted = 0;
}

std::vector<double> WaitSpread::save() const {
    std::vector<double> numbers;
    for (const Ratios& ratios : bySize_) {
        numbers.insert(numbers.end(), ratios.deciles.begin(), ratios.deciles.end());
    }
    return numbers;
}

void WaitSpread::load(std::span<const double> numbers) {
    if (numbers.size() == sizes * firstRatios.size()) {
        for (Ratios& ratios : bySize_) {
            std::ranges::copy(numbers.first(ratios.deciles.size()), ratios.deciles.begin());
            numbers = numbers.subspan(ratios.deciles.size());
        }
    }
}

} // namespace signalbox
