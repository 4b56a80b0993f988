#pragma once

#include "core/model/task.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// Which tasks wait for each unfinished task.
class Dependencies {
public:
    void add(TaskId dependent, TaskId dependency) { dependents_[dependency].push_back(dependent); }
    [[nodiscard]] bool empty() const { return dependents_.empty() && unsearched_.empty(); }

    /// Forgets a task that has ended, and returns those that waited for it.
    std::vector<TaskId> takeDependents(TaskId ended) {
        unsearched_.erase(ended);
        auto entry = dependents_.extract(ended);
        return entry ? std::move(entry.mapped()) : std::vector<TaskId>();
    }

    /// The last of a waiting task's dependencies that has not ended, or none.
    [[nodiscard]] TaskId lastUnfinished(const Task& task) {
        const std::vector<TaskId>& all = task.details().after;
        std::size_t& count = unsearched_.try_emplace(task.id, all.size()).first->second;
        while (count > 0 && !dependents_.contains(all[count - 1])) {
            --count;
        }
        return count == 0 ? TaskId() : all[count - 1];
    }

private:
    absl::flat_hash_map<TaskId, std::vector<TaskId>> dependents_;
    /// How many of a task's dependencies, from the first, lastUnfinished() has not yet found to have ended.
    absl::flat_hash_map<TaskId, std::size_t> unsearched_;
};

} // namespace signalbox
