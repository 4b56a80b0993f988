#pragma once

#include "core/model/scenario.h"

#include <span>

namespace signalbox {

/// What tells whether a task of a rerun is one of an earlier run.
struct TaskIdentity {
    TaskDigest digest;
    bool numbered = false; ///< Its id is a number, which may be no more than its line in a list.
    bool completed = false;
};

/// For each task of a rerun, the position of the earlier task whose place it takes, if any. That is the one with the
/// same id and work; else one with the same work that did not complete and has moved to another line; else the one with
/// the same id, unless that is only a number and the task completed, since its result is then another command's.
std::vector<std::optional<std::size_t>> matchTasks(std::span<const TaskIdentity> earlier,
                                                   std::span<const TaskIdentity> rerun);

} // namespace signalbox
