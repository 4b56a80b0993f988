#pragma once

#include "core/strategy/strategy.h"

#include <absl/container/btree_map.h>

namespace signalbox {

/// The base of Delta's strategies, which bind each task to an endpoint's queue as it comes, in order.
class BindingStrategy : public Strategy {
public:
    void admit(const State& state, const TaskState& task) override;
    void withdraw(const State& /*state*/, const TaskState& /*task*/) override {}
    void plan(const State& state, Plan& plan) override;
    void backUp(const State& state, const TaskState& task, Plan& plan) override;

protected:
    enum class BindResult : std::uint8_t {
        Bound,
        Hold,       ///< Ask again after the next change.
        NoEndpoint, ///< No single endpoint can take it.
    };

    /// Calls plan.queueAt(), or says why not. For a placed task it is choosing a backup.
    virtual BindResult bind(const State& state, const TaskState& task, Plan& plan) = 0;

    /// True if the endpoint may be given the task and has no attempt of it.
    static bool eligible(const State& state, const TaskState& task, EndpointId endpoint);

private:
    /// False if the task is to be held.
    bool offer(const State& state, TaskId id, Plan& plan);
    void startSpanning(const State& state, Plan& plan);

    // These may list tasks that have since stopped waiting.
    std::vector<TaskId> admitted_;
    absl::btree_map<FunctionId, Fifo<TaskId>> held_;
    Fifo<TaskId> spanning_; ///< Too wide for any one endpoint, so they wait here for room in a partition.
};

} // namespace signalbox
