#pragma once

#include "core/strategy/state.h"

namespace signalbox {

/// The modelled time from an attempt's start to its first progress. It is the same under every strategy.
///
/// It is the function's `startup`. Without one, it is 15 s for a training job that resumes from a checkpoint, 10 s for
/// a GPU job with stage times, and 0 otherwise. The `restart_cost` setting replaces it for a training job that resumes,
/// and for any other job that has GPUs.
Duration startupTime(const State& state, const Task& task, bool resumes);

/// What the simulator will charge the task's next attempt. It is 0 in a live run, where starting up is part of the
/// measured run time.
inline Duration simulatedStartup(const State& state, const TaskState& task) {
    return state.live ? Duration{} : startupTime(state, task.task, task.checkpointed);
}

} // namespace signalbox
