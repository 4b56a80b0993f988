#pragma once

#include <array>
#include <span>

namespace signalbox {

/// A distribution of one task's run time, in seconds, as a table of quantiles.
class RunTimeDistribution {
public:
    struct Weighted {
        float seconds = 0;
        float weight = 0;
    };

    RunTimeDistribution() = default;
    /// `sorted` is in order of seconds, and its weights add up to 1. `most` is the longest that the task can take.
    RunTimeDistribution(std::span<const Weighted> sorted, double most);
    static RunTimeDistribution exactly(double seconds);

    /// With every time multiplied, but none made longer than the task can take.
    [[nodiscard]] RunTimeDistribution scaled(double factor) const;

    /// The run time that is not exceeded with this probability.
    [[nodiscard]] double quantile(double level) const;
    [[nodiscard]] double median() const { return seconds_[middle]; }
    /// The same, for a task that is still running after `elapsed`.
    [[nodiscard]] double quantileGiven(double level, double elapsed) const;

private:
    static constexpr std::array levels{0.0, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 0.995, 1.0};
    static constexpr std::size_t middle = 6;
    static_assert(levels[middle] == 0.5);

    std::array<float, levels.size()> seconds_{};
    float most_ = 0;
};

} // namespace signalbox
