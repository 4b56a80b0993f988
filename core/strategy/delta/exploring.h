#pragma once

#include "core/strategy/delta/binding.h"

#include <absl/container/btree_set.h>

namespace signalbox {

/// The base of the strategies that need a function's run time in every group before they can choose.
///
/// Each group that has no measurement is sent one task to measure it by, and another if that fails. Until all have
/// reported, other tasks go only to endpoints that are idle and measured, so that a burst is not committed to the first
/// group to answer. Where only one group could run the task there is nothing to compare, and any idle endpoint will do.
class ExploringStrategy : public BindingStrategy {
public:
    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override;
    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override;

protected:
    /// Chooses once every group that could run the task is measured. `shortlist` has the best of each such group.
    /// By default the task goes where it would finish first.
    virtual void exploit(const State& state, const TaskState& task, const Shortlist& shortlist, Plan& plan);

    void queueAt(const TaskState& task, const FinishEstimate& estimate, const Choice& choice, Plan& plan);

private:
    BindResult bind(const State& state, const TaskState& task, Plan& plan) final;
    BindResult explore(const State& state, const TaskState& task, Plan& plan);
    void updateIndex(const State& state);

    /// The eligible endpoint of the group that would start the task first.
    [[nodiscard]] std::optional<FinishEstimate> bestIn(const State& state, const TaskState& task, GroupId group) const;

    /// Each group's endpoints by the earliest time at which they could start anything, so a search can stop early.
    IdVector<GroupId, absl::btree_set<std::pair<Time, EndpointId>>> byFirstFree_;
    IdVector<EndpointId, Time> firstFree_;
    std::vector<EndpointId> changed_;
    absl::flat_hash_map<std::pair<FunctionId, GroupId>, TaskId> measuring_; ///< The task that was sent to each.
};

} // namespace signalbox
