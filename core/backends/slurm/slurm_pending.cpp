// What the Slurm back end reports about a job until it has started.

#include "core/backends/slurm/slurm_backend.h"
#include "core/backends/slurm/waiting.h"

#include <fmt/format.h>

namespace signalbox {

void SlurmBackend::noteWaiting(Tracked& tracked, const slurm::QueueRow& row) {
    slurm::Waiting waiting = slurm::waitingOf(row, listedAt_, context_.now());
    reportPending(tracked, std::move(waiting.reason), waiting.start);
    if (slurm::groupOfState(row.state) != slurm::StateGroup::Waiting) {
        return;
    }
    if (row.onePartition && slurm::canNeverStart(row.reason) && !tracked.facts.stopAs) {
        tracked.facts.fatalReason = row.reason;
        stop(tracked.job.id, Exit::Withdrawn);
    } else if (slurm::needsAttention(row.reason) && tracked.warning != row.reason) {
        // One warning stands for all the jobs that wait for the same reason.
        if (jobsWhere([&](const Tracked& other) {
                return other.warning == row.reason && !other.facts.started;
            }).empty()) {
            context_.note(LogLevel::Warning,
                          fmt::format("Slurm job {} will not start as things are: {}.", row.id, row.reason),
                          tracked.job.task.id);
        }
        tracked.warning = row.reason;
    }
}

void SlurmBackend::reportPending(Tracked& tracked, std::string reason, Time start) {
    const Time now = context_.now();
    const AttemptPending& last = tracked.pending;
    const BatchJobId job = slurm::batchJobIdIn(tracked.slurmId);
    // While no job starts, only a repeated report makes the forecasts run again. The pause between two grows.
    const bool stale = job && lastStart_ <= tracked.reportedAt &&
                       now - tracked.reportedAt > (tracked.reportedAt - tracked.launchedAt) / 2;
    if (job != last.job || reason != last.reason || slurm::movedNoticeably(last.start, now, start) || stale) {
        tracked.pending = {tracked.job.id.attempt, job, std::move(reason), start};
        tracked.reportedAt = now;
        context_.listener.report(tracked.pending);
    }
}

void SlurmBackend::reportUnsent() {
    if (!partitions_ || unsent_.empty()) {
        return;
    }
    const std::uint32_t most = context_.endpoint.access.maxSubmitted;
    const std::string full = submittedCount() >= most ? fmt::format("max_submitted is {}", most) : "";
    for (const JobId id : unsent_) {
        Tracked& tracked = jobs_.at(id);
        const auto hold = holds_.find(partitionOf(tracked));
        if (const std::string& reason = hold != holds_.end() ? hold->second.reason : full; !reason.empty()) {
            reportPending(tracked, reason);
        }
    }
}

/// Reporting a job's end takes a call of squeue and a copy of its output, while the start of the next job on its CPUs
/// is seen at once. So a start is held back for a moment until earlier ends are reported, or both would seem to run
/// together.
void SlurmBackend::reportStarts() {
    constexpr Duration longestDelay = std::chrono::seconds(5);
    Time firstUnreportedEnd = never;
    for (const auto& [id, tracked] : jobs_) {
        if (tracked.startReported) {
            firstUnreportedEnd = std::min({firstUnreportedEnd, tracked.recordSeen, tracked.goneAt});
        }
    }
    const Time now = context_.now();
    for (auto& [id, tracked] : jobs_) {
        if (tracked.facts.started &&
            (firstUnreportedEnd > tracked.claimSeen || now - tracked.claimSeen > longestDelay)) {
            reportStart(tracked);
        }
    }
}

void SlurmBackend::reportStart(Tracked& tracked) {
    if (std::exchange(tracked.startReported, true)) {
        return;
    }
    if (tracked.pending.job != slurm::batchJobIdIn(tracked.slurmId)) {
        reportPending(tracked, {});
    }
    context_.listener.report(WarmthChanged{context_.id, Warmth::Warm});
    context_.listener.started(tracked.job.id);
}

} // namespace signalbox
