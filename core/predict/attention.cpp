#include "core/predict/attention.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace signalbox {

Attention::Attention() {
    // Common sense to start from: like, recent and one's own count for more.
    Precedent start;
    start[Cue::SameLimit] = start[Cue::SameWidth] = start[Cue::SameShape] = start[Cue::SameFunction] = 0.5;
    start[Cue::SameGroup] = 1;
    start[Cue::LimitGap] = start[Cue::Rank] = start[Cue::ArrivalGap] = -0.5;
    start[Cue::SizeGap] = start[Cue::Stranger] = start[Cue::Prior] = -1;
    weights_ = start.cues;
}

std::vector<DurationBelief::Weighted> Attention::weigh(std::span<const Precedent> precedents) const {
    constexpr float largestScore = 40;
    std::vector<DurationBelief::Weighted> weighted;
    weighted.reserve(precedents.size());
    float total = 0;
    for (const Precedent& precedent : precedents) {
        const float score = std::transform_reduce(weights_.begin(), weights_.end(), precedent.cues.begin(), 0.0F);
        total +=
            weighted.emplace_back(precedent.seconds, std::exp(std::clamp(score, -largestScore, largestScore))).weight;
    }
    for (DurationBelief::Weighted& entry : weighted) {
        entry.weight /= total;
    }
    return weighted;
}

void Attention::learn(std::span<const Precedent> precedents, double actualSeconds) {
    std::vector<DurationBelief::Weighted> weighted = weigh(precedents);
    const double actual = std::sqrt(actualSeconds);
    double mean = 0;
    for (DurationBelief::Weighted& entry : weighted) {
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
    std::array<float, Precedent::cueCount> gradient{};
    for (std::size_t i = 0; i < weighted.size(); ++i) {
        const auto pull = static_cast<float>(weighted[i].weight * (slopes[i] - meanSlope));
        for (std::size_t cue = 0; cue < gradient.size(); ++cue) {
            gradient[cue] += pull * precedents[i].cues[cue];
        }
    }
    // AdaGrad with slow forgetting: its steps do not depend on the unit of time, and never quite stop.
    constexpr float rate = 0.07F;
    constexpr float kept = 0.9999F;
    const auto noiseFloor = static_cast<float>(mean * mean * 1e-4 + 1e-12);
    for (std::size_t cue = 0; cue < gradient.size(); ++cue) {
        squaredGradients_[cue] = kept * squaredGradients_[cue] + gradient[cue] * gradient[cue];
        weights_[cue] -= rate * gradient[cue] / std::sqrt(squaredGradients_[cue] + noiseFloor);
    }
}

} // namespace signalbox
