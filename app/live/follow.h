#pragma once

#include "core/run/simulations.h"

namespace signalbox::app {

/// The files of the attempt that decided a task. A stream that was empty, or a task that never started, has no file.
struct EndedTask {
    TaskId id;
    TaskPhase phase = TaskPhase::Completed;
    std::filesystem::path out;
    std::filesystem::path err;
};

/// Called on the caller's thread, for each task however it ended, in the order in which they ended. One that the user
/// retries ends again.
using TaskEndHandler = std::function<void(const EndedTask&)>;

/// Copies them to standard output and standard error, clear of the line of progress.
void printOutputOf(const EndedTask& task);

/// Waits for a live run, with progress on a terminal. Ctrl-C, TERM or a failure to write to standard output stops it.
/// Throws EnvironmentError if it failed.
RunResult follow(RunHandle& run, const TaskEndHandler& taskEnded = {});

} // namespace signalbox::app
