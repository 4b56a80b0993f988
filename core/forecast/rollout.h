#pragma once

#include "core/engine/scheduler.h"
#include "core/forecast/belief_world.h"
#include "core/forecast/forecaster.h"

namespace signalbox {

/// True if the strategy changes allocations under running tasks, so that a task's start does not settle its finish.
inline bool reallocates(const Scheduler& scheduler) {
    const Needs& needs = scheduler.needs();
    return needs.preemption || needs.farMemory || needs.training;
}

/// What one instant costs to simulate, in the units of a forecast budget: about that of one task's start or end.
/// A rollout is also charged for what its decisions looked at: State::visits.
inline double effortOfInstant(const Scheduler& scheduler) {
    return reallocates(scheduler) ? 1 + static_cast<double>(scheduler.state().tasks.size()) : 1;
}

/// A copy of a scheduler, run ahead in the world that its models predict, with no further arrivals.
class Rollout {
public:
    struct Times {
        Time start = never;
        Time finish = never; ///< Stays `never` for a task that would not complete.
    };

    Rollout(const Scheduler& scheduler, Expectations expectations);

    /// Tries out changes. The expectations must cover their tasks.
    void applyChanges(WhatIfChanges changes) { changes_ = std::move(changes); }

    /// Runs until the times of these tasks are settled. Like runToEnd(), it throws ForecastAbandoned if it is
    /// cancelled.
    void run(std::span<const TaskId> targets, const ForecastCancelled& cancelled = {});
    /// Runs until no task can move.
    void runToEnd(const ForecastCancelled& cancelled = {});

    /// For the tasks that were asked for.
    [[nodiscard]] const absl::flat_hash_map<TaskId, Times>& times() const { return times_; }
    [[nodiscard]] double effort() const { return effort_; }

private:
    void simulate(const ForecastCancelled& cancelled);

    Scheduler scheduler_;
    Expectations expectations_;
    std::optional<WhatIfChanges> changes_;
    absl::flat_hash_map<TaskId, Times> times_;
    double effort_ = 0;
};

} // namespace signalbox
