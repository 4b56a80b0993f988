#pragma once

#include "core/strategy/state.h"

namespace signalbox {

/// The modelled time from an attempt's start to its first progress. It is the same under every strategy.
///
/// It is the function's `startup`. Without one, it is 15 s for a training job that resumes from a checkpoint, 10 s for
/// a GPU job with stage times, and 0 otherwise. The `restart_cost` setting replaces it for a training job that resumes,
/// and for any other job that has GPUs. A job that resumes takes its function's `restart` before its `startup`.
///
/// A live run knows no constants. It has what the function's trainers were measured to take, to checkpoint as well if
/// the job resumes; until then what was typed, or 0.
Duration startupTime(const State& state, const Task& task, bool resumes);

/// What a simulator will charge the task's next attempt, in a forecast too. In a live run a first start is part of the
/// measured run time, so only a restart costs anything.
inline Duration simulatedStartup(const State& state, const TaskState& task) {
    return state.live && !task.checkpointed ? Duration{} : startupTime(state, task.task, task.checkpointed);
}

} // namespace signalbox
