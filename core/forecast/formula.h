#pragma once

#include "core/strategy/state.h"

namespace signalbox {

/// ETAs by Delta's formula. A task that is in no endpoint's queue yet is taken to wait for all the predicted work
/// ahead of it, runTime over the whole cluster.
class FormulaEtas {
public:
    struct Times {
        Time start = never;
        Time finish = never; ///< Stays `never` if its function has not been measured.
    };

    void observe(const Event& event);

    /// For a task that has arrived in the step just observed. Call it once for each, in order.
    Times onArrival(const State& state, const TaskState& task);
    /// Forgets the step's bindings.
    void endStep() { bound_.erase(bound_.begin(), bound_.end()); }

private:
    absl::flat_hash_map<TaskId, Times> bound_;
    absl::flat_hash_map<TaskId, double> waitingWork_; ///< In seconds of the whole cluster.
    double backlog_ = 0;
};

} // namespace signalbox
