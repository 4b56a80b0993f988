#pragma once

// What tables and summaries say of one task of a live run.

#include "core/analysis/snapshot.h"

namespace signalbox {

/// Whether the task has ended without completing.
inline bool fellShort(const TaskRecord& task) {
    return task.ended() && task.phase != TaskPhase::Completed;
}

/// The task's successful attempt, else its latest; null if it has had none. Needs Depth::Full.
const AttemptRecord* decidingAttempt(const Snapshot& snapshot, TaskId task);

/// What a task runs, which decides where its result is.
enum class TaskKind : std::uint8_t {
    Command,
    Python,  ///< A function in a file. Its standard output is its value or exception, in JSON.
    Pickled, ///< A call from a Python program; see readCallResult().
};

TaskKind taskKindOf(const RunInputs& inputs, TaskId task);

/// The name and text of each of the task's parameters, extra columns and arguments. Arguments that have no names are
/// one, called "args".
std::vector<std::pair<std::string, std::string>> shownValues(const RunInputs& inputs, TaskId task);

/// The task's command with its values filled in, or the name of its Python function.
std::string shownCommand(const RunInputs& inputs, TaskId task);

} // namespace signalbox
