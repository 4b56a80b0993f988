#pragma once

#include "core/model/run_inputs.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// Finds a run's tasks by name. To save memory it keeps only hashes of names, and nothing for a task that is known by
/// its number.
class TaskFinder {
public:
    /// None if there is no such task. The inputs may have grown since the last call.
    TaskId find(const RunInputs& inputs, std::string_view name);
    /// Takes in new tasks. It is cheapest while they are still in memory.
    void catchUp(const RunInputs& inputs);

private:
    absl::flat_hash_map<std::size_t, TaskId> byHash_;
    std::size_t known_ = 0;
};

} // namespace signalbox
