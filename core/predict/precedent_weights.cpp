#include "core/predict/precedent_weights.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace signalbox {

PrecedentWeights::PrecedentWeights() {
    // To begin with, tasks count for more if they are similar, recent, and the same user's.
    Precedent start;
    start[Feature::SameLimit] = start[Feature::SameWidth] = start[Feature::SameShape] = start[Feature::SameFunction] =
        0.5;
    start[Feature::SameGroup] = 1;
    start[Feature::LimitGap] = start[Feature::Rank] = start[Feature::ArrivalGap] = -0.5;
    start[Feature::SizeGap] = start[Feature::AnyUser] = start[Feature::Prior] = -1;
    weights_ = start.features;
}

/// Precedents in order of seconds.
struct PrecedentWeights::Ranking {
    static constexpr std::size_t usualMost = 128;

    absl::InlinedVector<std::uint64_t, usualMost> keys; ///< The low half of each is the precedent's index.
    absl::InlinedVector<RunTimeDistribution::Weighted, usualMost> weighted;
};

PrecedentWeights::Ranking PrecedentWeights::rank(std::span<const Precedent> precedents) const {
    constexpr float largestScore = 40;
    Ranking ranking;
    for (const Precedent& precedent : precedents) {
        // Non-negative floats order as their bits do.
        ranking.keys.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(precedent.seconds)} << 32U |
                               ranking.keys.size());
    }
    std::ranges::sort(ranking.keys);
    float total = 0;
    for (const std::uint64_t key : ranking.keys) {
        const Precedent& precedent = precedents[static_cast<std::uint32_t>(key)];
        std::array<float, 4> sums{};
#pragma GCC unroll 8
        for (std::size_t first = 0; first < weights_.size(); first += sums.size()) {
            for (std::size_t i = 0; i < sums.size(); ++i) {
                sums[i] += weights_[first + i] * precedent.features[first + i];
            }
        }
        const float weight = std::exp(std::clamp(sums[0] + sums[1] + sums[2] + sums[3], -largestScore, largestScore));
        ranking.weighted.push_back({precedent.seconds, weight});
        total += weight;
    }
    const float scale = 1 / total;
    for (RunTimeDistribution::Weighted& entry : ranking.weighted) {
        entry.weight *= scale;
    }
    return ranking;
}

RunTimeDistribution PrecedentWeights::weigh(std::span<const Precedent> precedents, double most) const {
    return {rank(precedents).weighted, most};
}

void PrecedentWeights::learn(std::span<const Precedent> precedents, double actualSeconds) {
    auto [keys, weighted] = rank(precedents);
    const double actual = std::sqrt(actualSeconds);
    double mean = 0;
    for (RunTimeDistribution::Weighted& entry : weighted) {
        entry.seconds = std::sqrt(entry.seconds);
        mean += static_cast<double>(entry.weight) * entry.seconds;
    }
    // The score's slope in a precedent's weight is its distance from the truth less its mean distance from the others.
    absl::InlinedVector<double, Ranking::usualMost> slopes;
    double weightBelow = 0;
    double sumBelow = 0;
    double meanSlope = 0;
    for (const auto [value, weight] : weighted) {
        const double fromOthers = value * (2 * weightBelow - 1) + mean - 2 * sumBelow;
        meanSlope += weight * slopes.emplace_back(std::abs(value - actual) - fromOthers);
        weightBelow += weight;
        sumBelow += static_cast<double>(weight) * value;
    }
    Precedent::Features gradient{};
    for (std::size_t i = 0; i < weighted.size(); ++i) {
        const auto pull = static_cast<float>(weighted[i].weight * (slopes[i] - meanSlope));
        const Precedent::Features& features = precedents[static_cast<std::uint32_t>(keys[i])].features;
#pragma GCC unroll 32
        for (std::size_t feature = 0; feature < gradient.size(); ++feature) {
            gradient[feature] += pull * features[feature];
        }
    }
    // AdaGrad with slow forgetting: its steps do not depend on the unit of time, and never quite stop.
    constexpr float rate = 0.07F;
    constexpr float kept = 0.9999F;
    const auto noiseFloor = static_cast<float>(mean * mean * 1e-4 + 1e-12);
    for (std::size_t feature = 0; feature < gradient.size(); ++feature) {
        squaredGradients_[feature] = kept * squaredGradients_[feature] + gradient[feature] * gradient[feature];
        weights_[feature] -= rate * gradient[feature] / std::sqrt(squaredGradients_[feature] + noiseFloor);
    }
}

std::vector<double> PrecedentWeights::save() const {
    std::vector<double> numbers(weights_.begin(), weights_.begin() + Precedent::featureCount);
    numbers.insert(numbers.end(), squaredGradients_.begin(), squaredGradients_.begin() + Precedent::featureCount);
    return numbers;
}

void PrecedentWeights::load(std::span<const double> numbers) {
    for (std::size_t i = 0; numbers.size() == 2 * Precedent::featureCount && i < Precedent::featureCount; ++i) {
        weights_[i] = static_cast<float>(std::clamp(numbers[i], -1e3, 1e3));
        squaredGradients_[i] = static_cast<float>(std::clamp(numbers[Precedent::featureCount + i], 0.0, 1e30));
    }
}

} // namespace signalbox
