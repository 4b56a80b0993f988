#include "core/predict/precedent_weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

std::vector<RunTimeDistribution::Weighted> PrecedentWeights::weigh(std::span<const Precedent> precedents) const {
    constexpr float largestScore = 40;
    std::vector<RunTimeDistribution::Weighted> weighted;
    weighted.reserve(precedents.size());
    float total = 0;
    for (const Precedent& precedent : precedents) {
        const float score = std::transform_reduce(weights_.begin(), weights_.end(), precedent.features.begin(), 0.0F);
        total +=
            weighted.emplace_back(precedent.seconds, std::exp(std::clamp(score, -largestScore, largestScore))).weight;
    }
    for (RunTimeDistribution::Weighted& entry : weighted) {
        entry.weight /= total;
    }
    return weighted;
}

void PrecedentWeights::learn(std::span<const Precedent> precedents, double actualSeconds) {
    std::vector<RunTimeDistribution::Weighted> weighted = weigh(precedents);
    const double actual = std::sqrt(actualSeconds);
    double mean = 0;
    for (RunTimeDistribution::Weighted& entry : weighted) {
        entry.seconds = std::sqrt(entry.seconds);
        mean += static_cast<double>(entry.weight) * entry.seconds;
    }
    // The score's slope in a precedent's weight is its distance from the truth less its mean distance from the others.
    std::vector<double> slopes;
    slopes.reserve(weighted.size());
    double weightBelow = 0;
    double sumBelow = 0;
    double meanSlope = 0;
    for (const auto [value, weight] : weighted) {
        const double fromOthers = value * (2 * weightBelow - 1) + mean - 2 * sumBelow;
        meanSlope += weight * slopes.emplace_back(std::abs(value - actual) - fromOthers);
        weightBelow += weight;
        sumBelow += static_cast<double>(weight) * value;
    }
    std::array<float, Precedent::featureCount> gradient{};
    for (std::size_t i = 0; i < weighted.size(); ++i) {
        const auto pull = static_cast<float>(weighted[i].weight * (slopes[i] - meanSlope));
        for (std::size_t feature = 0; feature < gradient.size(); ++feature) {
            gradient[feature] += pull * precedents[i].features[feature];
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
    std::vector<double> numbers(weights_.begin(), weights_.end());
    numbers.insert(numbers.end(), squaredGradients_.begin(), squaredGradients_.end());
    return numbers;
}

void PrecedentWeights::load(std::span<const double> numbers) {
    for (std::size_t i = 0; numbers.size() == 2 * weights_.size() && i < weights_.size(); ++i) {
        weights_[i] = static_cast<float>(std::clamp(numbers[i], -1e3, 1e3));
        squaredGradients_[i] = static_cast<float>(std::clamp(numbers[weights_.size() + i], 0.0, 1e30));
    }
}

} // namespace signalbox
