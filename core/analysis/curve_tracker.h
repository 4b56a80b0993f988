#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

/// Builds a run's curves.
class CurveTracker {
public:
    /// Extends the curves over a stretch in which nothing changed.
    void advance(Time from, Time to, const Utilization& use, const TaskCounts& counts);

    /// `sign` is 1 as the task begins to wait and -1 as it stops; its record must be the same at both.
    void countWaiting(const RunInputs& inputs, TaskId id, const TaskRecord& task, int sign);
    void completed(const TaskRecord& task);
    void predicted(Time now, const Estimate& end);
    /// `before` is the node's last measurement.
    void measured(Time now, const Resources& capacity, const std::optional<NodeMeasured>& before,
                  const NodeMeasured& node);

    [[nodiscard]] std::array<TimeSeries, curveCount> until(Time now) const;

private:
    LevelSeries& level(Curve curve) { return levels_[static_cast<std::size_t>(curve)]; }
    TimeSeries& sampled(Curve curve) { return sampled_[static_cast<std::size_t>(curve)]; }

    std::array<LevelSeries, curveCount> levels_;
    std::array<TimeSeries, curveCount> sampled_; ///< The curves that are not step functions.

    // The blocking index is linear in time between events: (slope * t - offset) / count.
    long double blockingSlope_ = 0;
    long double blockingOffset_ = 0;
    std::int64_t blockingCount_ = 0;

    Resources measuredUse_;
    Resources measuredCapacity_;
};

} // namespace signalbox
