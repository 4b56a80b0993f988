#pragma once

#include "core/strategy/far/shrink.h"
#include "core/strategy/plan.h"

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

namespace signalbox {

/// The placed tasks whose memory can be moved, node by node, and how far each has come. Any other task is just room
/// that is not free.
class Residents {
public:
    /// Of one node's residents.
    struct Demand {
        Bytes ideal;
        Bytes least;
    };

    /// Takes in an attempt of any kind.
    void add(const State& state, const TaskState& task, const AttemptState& attempt);
    void remove(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit);

    [[nodiscard]] Demand demand(NodeId node) const;
    /// False while an attempt that was told to stop may still hold memory on the node.
    [[nodiscard]] bool settled(NodeId node) const;
    [[nodiscard]] bool allSettled() const { return leaving_.empty(); }
    /// Notes which of the attempts that were told to stop have gone.
    void review(const State& state);

    /// Shares out the local memory of one node, or of each whose tasks have changed since the last commit().
    void rebalance(const State& state, Plan& plan, ShrinkPolicy policy, NodeId node);
    void rebalance(const State& state, Plan& plan, ShrinkPolicy policy);
    void commit(const State& state);

private:
    struct Resident {
        AttemptId attempt;
        Bytes ideal;
        Bytes least;
        double done = 0; ///< By its profile, as of `since`.
        Time since;
    };

    static void advance(const State& state, const TaskState& task, const AttemptState& attempt, Resident& resident);
    [[nodiscard]] bool adjustable(const State& state, NodeId node) const;

    IdVector<NodeId, std::vector<Resident>> nodes_;
    IdVector<NodeId, Demand> demands_;
    absl::btree_set<NodeId> changed_;
    std::vector<std::pair<NodeId, AttemptId>> leaving_;
    /// What `done` has come to as tasks of the function ended: not 1 if the profile was measured on other hardware.
    absl::btree_map<FunctionId, double> fullCourse_;
};

/// True if the task may run with part of its memory far.
inline bool canShrink(const State& state, const Task& task) {
    const Function& function = state.functionOf(task);
    return function.far && !function.training && task.nodes <= 1 && task.request.memory > Bytes{};
}

} // namespace signalbox
