#pragma once

// What the strategies have in common that plan all jobs afresh in each pass, running or not.

#include "core/strategy/strategy.h"

#include <absl/container/flat_hash_set.h>

namespace signalbox {

/// True if a plan may start, move or stop the task. One that runs on a drained or blocked endpoint is left to finish,
/// and so is a probe.
bool movable(const State& state, const TaskState& task);

/// The room that there would be if these tasks held none.
Capacity roomWithout(const State& state, std::span<const TaskState* const> tasks);

/// A strategy's own record of each job, in an order that the strategy keeps. An Entry has a member `TaskId id`.
template <typename Entry>
class JobList {
public:
    /// Returns the new entry, which comes last; or null if the task has one already.
    Entry* add(TaskId id) { return listed_.insert(id).second ? &entries_.emplace_back(Entry{.id = id}) : nullptr; }

    /// Forgets the jobs that have left, and returns the movable ones in order, each beside its entry in entries().
    /// The others follow them there.
    std::vector<const TaskState*> review(const State& state) {
        std::vector<const TaskState*> tasks;
        tasks.reserve(entries_.size());
        std::vector<Entry> fixed;
        std::erase_if(entries_, [&](const Entry& entry) {
            const TaskState* task = state.tasks.find(entry.id);
            if (task != nullptr && movable(state, *task)) {
                tasks.push_back(task);
                return false;
            }
            if (task != nullptr && task->phase != SchedulingPhase::Ended) {
                fixed.push_back(entry);
            } else {
                listed_.erase(entry.id);
            }
            return true;
        });
        entries_.insert(entries_.end(), fixed.begin(), fixed.end());
        return tasks;
    }

    [[nodiscard]] std::vector<Entry>& entries() { return entries_; }

private:
    std::vector<Entry> entries_;
    absl::flat_hash_set<TaskId> listed_;
};

} // namespace signalbox
