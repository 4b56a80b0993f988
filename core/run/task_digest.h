#pragma once

// Recognising a task in a list that has been edited since it ran.

#include "core/model/run_inputs.h"

namespace signalbox {

/// Sessions keep these, so the way in which they are made must not change.
TaskDigest digestOf(const RunInputs& inputs, TaskId id);

/// For each task, whether it is one of `known`, each of which matches one task at most. A task whose name is its
/// row number also matches after it has moved to another row, unless its command reads the number.
std::vector<bool> findTasks(const RunInputs& inputs, std::span<const TaskDigest> known);

} // namespace signalbox
