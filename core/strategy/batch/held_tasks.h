#pragma once

#include "core/strategy/batch/closures.h"
#include "core/strategy/batch/ranked_queue.h"
#include "core/strategy/batch/usage_limits.h"
#include "core/strategy/placement.h"
#include "core/strategy/plan.h"

#include <absl/container/btree_map.h>

namespace signalbox {

/// Binds a queueing strategy to a cluster's limits and closures. A task that they keep from starting leaves the queue,
/// so that it holds up no other, and comes back when they may have changed.
class HeldTasks {
public:
    /// False if the cluster has neither, and then nothing else need be called.
    static bool applyIn(const State& state) {
        return UsageLimits::applyIn(state) || !state.catalog->closures().empty();
    }

    [[nodiscard]] const UsageLimits& usageLimits() const { return limits_; }
    [[nodiscard]] Time nextWake() const { return closures_.nextChange(); }

    /// `caps` with the nodes that are closed to the task added. It is good until the next call.
    std::span<const NodeRoom> withClosedNodes(const State& state, const Task& task,
                                              std::span<const NodeRoom> caps = {});

    /// Holds the task, and says why, if a limit forbids it, or it could not start even on an empty cluster.
    bool holdIfBarred(const State& state, const TaskState& task, RankedQueue::Key key, Plan& plan);
    /// The same, for the limits that depend on where it would run.
    bool holdIfBarred(const State& state, const TaskState& task, RankedQueue::Key key, const Allocation& allocation,
                      Plan& plan);
    /// False if the task is not held.
    bool forget(TaskId task);
    /// Call it before each pass. Gives up the tasks that are worth trying again.
    std::vector<TaskId> release(const State& state);

    void started(const State& state, const Task& task, const AttemptState& attempt) {
        limits_.charge(limits_.countersOf(state, task), attempt);
    }
    void ended(const State& state, const Task& task, const AttemptState& attempt) {
        limits_.refund(limits_.countersOf(state, task), attempt);
    }

private:
    /// The tasks that one counter holds; or, under no counter, those that closures hold.
    struct Line {
        absl::btree_map<RankedQueue::Key, TaskId> tasks;
        std::optional<std::uint64_t> stuckAt; ///< The counter's refunds when none of them could be released.
    };

    void hold(TaskId task, RankedQueue::Key key, LimitCounterId counter, Plan& plan);

    UsageLimits limits_;
    Closures closures_;
    absl::btree_map<LimitCounterId, Line> lines_;
    absl::flat_hash_map<TaskId, std::pair<LimitCounterId, RankedQueue::Key>> places_;
    std::vector<NodeRoom> caps_;
};

} // namespace signalbox
