#pragma once

#include "core/model/task.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// Which tasks wait for each unfinished task.
class Dependencies {
public:
    void add(TaskId dependent, TaskId dependency) { dependents_[dependency].push_back(dependent); }
    [[nodiscard]] bool empty() const { return dependents_.empty(); }

    /// Forgets a task that has ended, and returns those that waited for it.
    std::vector<TaskId> takeDependents(TaskId ended) {
        auto entry = dependents_.extract(ended);
        return entry ? std::move(entry.mapped()) : std::vector<TaskId>();
    }

    /// The last of a waiting task's dependencies that has not ended, or none.
    [[nodiscard]] TaskId lastUnfinished(const Task& task) const {
        const std::vector<TaskId>& all = task.details().after;
        const auto last = std::find_if(all.rbegin(), all.rend(), [&](TaskId id) { return dependents_.contains(id); });
        return last == all.rend() ? TaskId() : *last;
    }

private:
    absl::flat_hash_map<TaskId, std::vector<TaskId>> dependents_;
};

} // namespace signalbox
