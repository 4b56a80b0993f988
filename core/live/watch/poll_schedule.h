#pragma once

#include "core/model/units.h"

#include <utility>

namespace signalbox {

/// How long a watch waits between the starts of two polls: as long as it was asked to, and longer while Slurm is slow
/// or silent, so that it never adds to a controller's troubles.
class PollSchedule {
public:
    explicit PollSchedule(Duration every) : every_(every), period_(every) {}

    [[nodiscard]] Duration period() const { return period_; }

    /// The first answer also fills the past, so its time says nothing of Slurm's health.
    void answered(Duration took) { setPeriod(std::exchange(first_, false) ? every_ : took * timesAnswer); }
    void failed(Duration took) { setPeriod(std::max(period_ * 2, took * timesAnswer)); }

private:
    /// Slurm spends at most a quarter of its time answering us.
    static constexpr int timesAnswer = 4;
    /// At the default period, a controller that is back is noticed within five minutes.
    static constexpr int mostTimesEvery = 10;

    void setPeriod(Duration wanted) { period_ = std::clamp(wanted, every_, every_ * mostTimesEvery); }

    Duration every_;
    Duration period_;
    bool first_ = true;
};

} // namespace signalbox
