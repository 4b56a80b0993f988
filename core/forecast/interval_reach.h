#pragma once

#include <array>
#include <span>
#include <vector>

namespace signalbox {

/// How far one side of an interval must reach, in multiples of the predicted spread, to leave one task in ten beyond
/// it. It is that quantile of the errors seen (conformal prediction), with a few made-up errors to begin with. So it
/// moves fast at first and slowly later, and a burst of like errors cannot push it past them.
class IntervalReach {
    static constexpr std::size_t bins = 32;

public:
    static constexpr std::size_t savedSize = bins;

    [[nodiscard]] double value() const { return value_; }
    /// `needed` would just have held a task's finish. It is negative for one on the other side of the ETA.
    void learn(double needed);

    void save(std::vector<double>& numbers) const;
    void load(std::span<const double, savedSize> numbers);

private:
    /// Where a bin begins. They are finest near 0.
    static double edge(double bin);
    /// Scales the counts down to this total, if they exceed it.
    void keepAtMost(double errors);
    void update();

    std::array<double, bins> counts_{};
    double total_ = 0;
    double value_ = 1;
};

} // namespace signalbox
