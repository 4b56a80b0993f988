#pragma once

// Joining the inputs of tasks to the outputs of earlier ones.

#include "core/formats/submission.h"

namespace signalbox {

/// The tasks in their order, but each behind those that its `after` names, where their ids count from `firstId`.
/// `foundCycle` is given the tasks of a cycle, each of which waits for the next.
std::vector<TaskId> dependencyOrder(const Workload& tasks, std::size_t firstId,
                                    const std::function<void(std::span<const TaskId>)>& foundCycle = {});

struct LinkOptions {
    std::span<const FunctionEntry> functions;
    const SubmissionTarget* target = nullptr; ///< Set for tasks that join a run.
    std::function<Location(TaskId)> placeOf;
};

using DetailChanges = std::vector<std::pair<TaskId, std::shared_ptr<const TaskDetail>>>;

/// Gives each task its function's files, makes it wait for the earlier tasks that write any of its inputs, and measures
/// the other inputs. A task is earlier if it is listed first, unless `after` says otherwise, so this makes no
/// cycle. A second call changes nothing. Throws InputError for an input that is missing and that no task writes.
DetailChanges linkFiles(const Workload& tasks, const LinkOptions& options);

/// The scenario's tasks after linkFiles(), since its functions may have changed since they were read.
std::shared_ptr<const Workload> withFilesLinked(const Scenario& scenario);

} // namespace signalbox
