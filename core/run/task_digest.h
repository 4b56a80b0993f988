#pragma once

// Knowing a task again in a list that has been edited.

#include "core/model/run_inputs.h"

namespace signalbox {

/// Sessions keep these, so the way in which they are made must not change.
TaskDigest digestOf(const RunInputs& inputs, TaskId id);

/// For each task, whether it is one of `known`, each of which stands for one task at most. A task that goes by its
/// number may have moved, unless its command reads the number.
std::vector<bool> findTasks(const RunInputs& inputs, std::span<const TaskDigest> known);

} // namespace signalbox
