#include "core/watch/slurm/queue_entries.h"

#include "core/analysis/recorded_states.h"
#include "core/backends/slurm/job_end.h"
#include "core/watch/slurm/array_range.h"
#include "core/watch/slurm/dependencies.h"

namespace signalbox::polling {
namespace {

using Hold = QueueEntry::Hold;

/// The reason of a job in several partitions is true of only one. Nodes that are not available may come back, and the
/// forecast knows of them.
bool waitsForSomeone(const ListedJob& listed) {
    return listed.priority == 0 || listed.reason == "DependencyNeverSatisfied" ||
           (listed.partitions.empty() && slurm::needsAttention(listed.reason) &&
            !listed.reason.contains("ReqNodeNotAvail"));
}

QueueEntry entryFor(const WaitingTask& waiting, Duration origin, const Dependencies& dependencies) {
    const ListedJob& listed = *waiting.listed;
    const auto onLogClock = [&](Time time) { return time == never ? never : time - origin; };
    QueueEntry entry{.job = waiting.task,
                     .reason = listed.reason,
                     .priority = listed.priority,
                     .hold = listed.notBefore == never ? Hold::None : Hold::BeginTime,
                     .dependency = listed.dependency,
                     .notBefore = onLogClock(listed.notBefore),
                     .batchEstimate = onLogClock(listed.estimate)};
    if (waitsForSomeone(listed)) {
        entry.hold = Hold::Held;
    } else if (!listed.dependency.empty()) {
        dependencies.resolve(entry);
    }
    return entry;
}

/// Each task that the throttle holds back waits for the one that is so many places ahead of it.
void applyThrottles(Workload& log, std::vector<QueueEntry>& entries, const Dependencies& dependencies,
                    ArrayThrottles& throttles) {
    std::map<std::string, std::vector<QueueEntry*>, std::less<>> arrays;
    for (QueueEntry& entry : entries) {
        if (const std::string_view id = log.givenName(entry.job); isArrayTask(id) && entry.hold == Hold::None) {
            arrays[std::string(wholeJobOf(id))].push_back(&entry);
        }
    }
    std::erase_if(throttles, [&](const auto& throttle) { return !arrays.contains(throttle.first); });
    for (const auto& [array, waiting] : arrays) {
        std::vector<TaskId> ahead = dependencies.runningOf(array);
        if (!ahead.empty() && waiting.back()->reason == "JobArrayTaskLimit") {
            throttles[array] = ahead.size();
        }
        const auto known = throttles.find(array);
        if (known == throttles.end()) {
            continue;
        }
        const std::size_t throttle = known->second = std::max(known->second, ahead.size());
        for (QueueEntry* entry : waiting) {
            if (ahead.size() >= throttle) {
                entry->hold = Hold::Dependency;
                entry->after = {ahead[ahead.size() - throttle]};
                moveArrival(log.row(entry->job), log.recordings[entry->job],
                            std::max(submitOf(log, entry->job), Time()));
            }
            ahead.push_back(entry->job);
        }
    }
}

} // namespace

std::vector<QueueEntry> queueEntries(Workload& log, const QueueListing& listing, std::span<const WaitingTask> waiting,
                                     const ClusterStatus& before, ArrayThrottles& throttles) {
    const Dependencies dependencies(log, listing);
    IdVector<TaskId, const WaitingTask*> listed(log.size());
    for (const WaitingTask& each : waiting) {
        listed[each.task] = &each;
    }
    std::vector<QueueEntry> entries;
    const ListedJob* lastRow = nullptr;
    for (const TaskId task : log.recordings.ids()) {
        if (!isWaiting(log.recordings[task])) {
            continue;
        }
        if (listed[task] == nullptr) {
            const QueueEntry* earlier = before.entryOf(task);
            QueueEntry& entry = entries.emplace_back(earlier != nullptr ? *earlier : QueueEntry{.job = task});
            std::erase_if(entry.after, [&](TaskId other) { return !isUnfinished(log.recordings[other]); });
            continue;
        }
        QueueEntry& entry = entries.emplace_back(entryFor(*listed[task], log.origin->since1970, dependencies));
        // Slurm plans only the next task of a range.
        if (std::exchange(lastRow, listed[task]->listed) == listed[task]->listed) {
            entry.batchEstimate = never;
        }
    }
    applyThrottles(log, entries, dependencies, throttles);
    for (const QueueEntry& entry : entries) {
        if (Time& first = log.recordings[entry.job].estimatedStart; first == never && entry.hold == Hold::None) {
            first = entry.batchEstimate;
        }
    }
    return entries;
}

} // namespace signalbox::polling
