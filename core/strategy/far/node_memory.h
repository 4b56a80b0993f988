#pragma once

#include "core/strategy/far/shrink.h"
#include "core/strategy/plan.h"

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

namespace signalbox {

/// Shares out each node's local memory among its placed tasks that can shrink, and follows how far each has come. Any
/// other task only counts as memory that is not free.
class NodeMemory {
public:
    /// Summed over one node's tasks that can shrink.
    struct Demand {
        Bytes ideal;
        Bytes least;
    };

    /// Takes any attempt, whether or not it can shrink.
    void add(const State& state, const TaskState& task, const AttemptState& attempt);
    void remove(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit);

    [[nodiscard]] Demand demand(NodeId node) const;
    /// False while an attempt that was told to stop may still hold memory on the node.
    [[nodiscard]] bool nothingStopping(NodeId node) const;
    [[nodiscard]] bool nothingStoppingAnywhere() const { return stopping_.empty(); }
    /// Notes which of the attempts that were told to stop have gone.
    void review(const State& state);

    /// Shares out the local memory of one node, or of each whose tasks have changed since the last commit().
    void rebalance(const State& state, Plan& plan, ShrinkPolicy policy, NodeId node);
    void rebalance(const State& state, Plan& plan, ShrinkPolicy policy);
    void commit(const State& state);

private:
    struct PlacedTask {
        AttemptId attempt;
        Bytes ideal;
        Bytes least;
        double done = 0; ///< By its profile, as of `since`.
        Time since;
    };

    static void advance(const State& state, const TaskState& task, const AttemptState& attempt, PlacedTask& placed);
    [[nodiscard]] bool adjustable(const State& state, NodeId node) const;

    IdVector<NodeId, std::vector<PlacedTask>> nodes_;
    IdVector<NodeId, Demand> demands_;
    absl::btree_set<NodeId> changed_;
    std::vector<std::pair<NodeId, AttemptId>> stopping_;
    /// The mean of `done` at the end of each function's tasks: not 1 if the profile was measured on other hardware.
    absl::btree_map<FunctionId, double> doneAtEnd_;
};

/// True if the task may run with part of its memory far.
inline bool canShrink(const State& state, const Task& task) {
    const Function& function = state.functionOf(task);
    return function.far && !function.training && task.nodes <= 1 && task.request.memory > Bytes{};
}

} // namespace signalbox
