// What the Slurm back end reports about a job until it has started.

#include "core/backends/slurm/slurm_backend.h"

#include <fmt/format.h>

#include <charconv>

namespace signalbox {
namespace {

BatchJobId batchJobIdIn(std::string_view digits) {
    std::uint32_t number = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return parsed.ec == std::errc() ? BatchJobId(number) : BatchJobId();
}

/// Slurm revises its estimates all the time.
bool movedNoticeably(Time before, Time now, Time start) {
    if (before == never || start == never) {
        return before != start;
    }
    return std::chrono::abs(start - before) > std::max<Duration>(std::chrono::seconds(10), (start - now) / 10);
}

} // namespace

void SlurmBackend::noteWaiting(Tracked& tracked, const slurm::QueueRow& row) {
    // Behind jobs without a time limit, Slurm's estimate is a year away.
    constexpr std::chrono::days farthestEstimate(60);
    if (slurm::groupOfState(row.state) != slurm::StateGroup::Waiting) {
        reportPending(tracked, row.state == "CONFIGURING" ? "its nodes are starting" : "");
        return;
    }
    const bool estimated =
        row.start && listedAt_ && *row.start > *listedAt_ && *row.start < *listedAt_ + farthestEstimate;
    reportPending(tracked, row.reason == "None" ? "" : row.reason,
                  estimated ? context_.now() + (*row.start - *listedAt_) : never);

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
    const BatchJobId job = batchJobIdIn(tracked.slurmId);
    // While no job starts, only a repeated report makes the forecasts run again. The pause between two grows.
    const bool stale = job && lastStart_ <= tracked.reportedAt &&
                       now - tracked.reportedAt > (tracked.reportedAt - tracked.launchedAt) / 2;
    if (job != last.job || reason != last.reason || movedNoticeably(last.start, now, start) || stale) {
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
    if (tracked.pending.job != batchJobIdIn(tracked.slurmId)) {
        reportPending(tracked, {});
    }
    context_.listener.report(WarmthChanged{context_.id, Warmth::Warm});
    context_.listener.started(tracked.job.id);
}

} // namespace signalbox
