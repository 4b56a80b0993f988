#pragma once

#include "core/model/batch_queue.h"
#include "core/watch/slurm/queue_listing.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox::polling {

/// Finds the jobs that Slurm's dependencies name, among the unfinished ones of a log.
class Dependencies {
public:
    Dependencies(const Workload& log, const QueueListing& listing);

    /// Sets the entry's hold and `after` from its dependency, such as
    /// "afterok:12_*(unfulfilled),singleton(unfulfilled)". Of very many jobs it keeps those that are likely to end
    /// last, and of alternatives the one that is likely to end first.
    void resolve(QueueEntry& entry) const;

    /// The tasks of an array that have started.
    [[nodiscard]] std::vector<TaskId> runningOf(std::string_view array) const;

private:
    /// The jobs that must end for one condition to hold. None if they cannot be told.
    [[nodiscard]] std::optional<std::span<const TaskId>> awaitedBy(TaskId job, std::string_view condition) const;

    const Workload& log_;
    /// The unfinished tasks that each id stands for, with the running ones first. A job that is over has none.
    absl::flat_hash_map<std::string, std::vector<TaskId>> tasksOf_;
    absl::flat_hash_map<std::string, std::string> idOfRaw_;
    /// For a singleton: the unfinished job before it that has its user and name.
    absl::flat_hash_map<TaskId, TaskId> namesake_;
};

} // namespace signalbox::polling
