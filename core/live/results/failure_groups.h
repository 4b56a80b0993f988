#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

/// Tasks that did not complete, for one cause. The texts quote users' output, so never show them as markup.
struct FailureGroup {
    TaskPhase phase = TaskPhase::Failed;
    std::string cause;           ///< Follows "1 task": "failed with exit status 2".
    std::string message;         ///< The last line of the first task's errors, or a sentence; may be empty.
    bool messagesDiffer = false; ///< So `message` is only an example.
    std::vector<TaskId> tasks;   ///< In order.

    /// "3 tasks failed with exit status 2: no such file".
    [[nodiscard]] std::string sentence() const;
};

/// The largest first, but those that were cancelled or only came after a failure last. Each cause is split by message
/// into a few groups at most; where there would be more, or no two are the same, messages that differ only in numbers,
/// paths, quotations and the tasks' own values count as one. It takes a pass over the tasks. Needs Depth::Full.
std::vector<FailureGroup> failureGroups(const Snapshot& run);

/// What FailureGroup::message would be for this task alone.
std::string failureMessageOf(const Snapshot& run, TaskId task);

} // namespace signalbox
