#include "core/watch/slurm/job_ledger.h"

#include "core/analysis/recorded_states.h"
#include "core/formats/log_parts.h"

namespace signalbox::polling {
namespace {

// An array may have millions of tasks. The later ones join the log as the earlier ones start.
constexpr std::size_t mostOfArray = 50'000;
constexpr std::size_t mostWaiting = 100'000;
constexpr std::size_t leastOfArray = 100;

/// sacct and squeue may spell the same range differently.
std::string lifeKey(std::string_view id) {
    return std::string(id.substr(0, id.find('[')));
}

/// To accounting, a job that is resized ends and is submitted again, whereas squeue shows it from its beginning.
SlurmJob continuedAt(SlurmJob job, Time resized) {
    job.row.arrival = resized;
    job.recording.held = {};
    if (Recording& recording = job.recording; recording.start != never) {
        recording.start = std::max(recording.start, resized);
        recording.finish = std::max(recording.finish, recording.start);
        job.row.truth.duration = std::min(job.row.truth.duration, recording.finish - recording.start);
    }
    return job;
}

} // namespace

JobLedger::JobLedger(Workload& log, const PollTimes& times) : log_(log), times_(times) {
    latest_.reserve(log.size());
    absl::flat_hash_set<const TaskDetail*> known{nullptr};
    for (const TaskId task : log.rows().ids()) {
        index(task);
        if (const TaskRow& row = log.rows()[task]; known.insert(row.detail.get()).second) {
            shared(row.detail);
        }
    }
}

std::vector<WaitingTask> JobLedger::take(std::span<const SlurmJob> accounted, const QueueListing& listing) {
    for (const SlurmJob& job : accounted) {
        takeAccounted(job);
    }
    std::vector<WaitingTask> waiting;
    for (const ListedJob& listed : listing.jobs) {
        for (const TaskId task : takeListed(listed.job)) {
            if (isWaiting(log_.recordings[task])) {
                waiting.push_back({task, &listed});
            }
        }
    }
    for (const std::string& id : listing.unclear) {
        takeUnclear(id);
    }
    settleUnlisted();
    return waiting;
}

void JobLedger::toLogClock(SlurmJob& job) const {
    for (Time* time : {&job.row.arrival, &job.recording.start, &job.recording.finish}) {
        *time = *time == never ? never : *time - log_.origin->since1970;
    }
    // Only a job that the first poll could not see can be older than the log.
    moveArrival(job.row, job.recording, std::max(job.row.arrival, Time()));
}

TaskId JobLedger::latestLife(const std::string& id) const {
    const auto found = latest_.find(lifeKey(id));
    return found == latest_.end() ? TaskId() : found->second;
}

TaskId JobLedger::lifeSubmittedAt(const std::string& id, Time submit) const {
    TaskId life = latestLife(id);
    while (life && submitOf(log_, life) != submit) {
        life = earlier_[life];
    }
    return life;
}

void JobLedger::index(TaskId task) {
    earlier_.emplace_back();
    listed_.push_back(false);
    waiting_ += isWaiting(log_.recordings[task]) ? 1 : 0;
    TaskId* later = &latest_[lifeKey(log_.name(task))];
    while (*later && submitOf(log_, *later) > submitOf(log_, task)) {
        later = &earlier_[*later];
    }
    earlier_[task] = std::exchange(*later, task);
}

void JobLedger::takeAccounted(SlurmJob job) {
    toLogClock(job);
    if (const std::optional<ArrayRange> range = ArrayRange::of(job.id); range && endRange(*range, job, true)) {
        return;
    }
    if (const TaskId life = lifeSubmittedAt(job.id, job.submit())) {
        write(life, job);
    } else {
        add(job.id, job);
    }
}

std::vector<TaskId> JobLedger::takeListed(SlurmJob job) {
    toLogClock(job);
    if (isArrayTask(job.id)) {
        listedArrays_.emplace(wholeJobOf(job.id));
    }
    const std::optional<ArrayRange> range = ArrayRange::of(job.id);
    if (range && isWaiting(job.recording)) {
        return takeWaitingRange(*range, job);
    }
    const TaskId life = range && endRange(*range, job, false) ? TaskId() : takeLife(job.id, job);
    return life ? std::vector{life} : std::vector<TaskId>();
}

TaskId JobLedger::takeLife(const std::string& id, const SlurmJob& job) {
    const TaskId last = latestLife(id);
    if (!last) {
        return add(id, job);
    }
    const Recording& known = log_.recordings[last];
    const Time submit = submitOf(log_, last);
    if (job.submit() > submit) {
        if (isUnfinished(known)) {
            endByRequeue(last, job.submit());
        }
        return add(id, job);
    }
    if (known.state == RecordedState::Resizing && known.finish != never) {
        return add(id, continuedAt(job, std::max(known.finish, submit + std::chrono::seconds(1))));
    }
    // Accounting knows an ending best, and is asked after squeue. But a job that is there has not ended earlier.
    if (!isUnfinished(known) && !isLost(known) && (!isUnfinished(job.recording) || known.finish >= times_.asked)) {
        return {};
    }
    if (job.submit() < submit) {
        write(last, continuedAt(job, submit));
    } else {
        write(last, job);
    }
    return last;
}

std::vector<TaskId> JobLedger::takeWaitingRange(const ArrayRange& range, const SlurmJob& job) {
    std::vector<TaskId> tasks;
    std::size_t taken = 0;
    range.forEach([&](const std::string& id) {
        const bool room = taken < leastOfArray || (taken < mostOfArray && waiting_ < mostWaiting);
        if (!room && (taken >= mostOfArray || !latestLife(id))) {
            return false;
        }
        ++taken;
        if (const TaskId life = takeLife(id, job)) {
            tasks.push_back(life);
        }
        return true;
    });
    leftOut_ += range.size() - taken;
    return tasks;
}

/// A range that was cancelled before the log knew its tasks counts as one job, as it does in an export.
bool JobLedger::endRange(const ArrayRange& range, const SlurmJob& job, bool accounted) {
    bool known = false;
    std::size_t tried = 0;
    range.forEach([&](const std::string& id) {
        const TaskId life = lifeSubmittedAt(id, job.submit());
        if (life && log_.recordings[life].start == never) {
            known = true;
            if (accounted || log_.recordings[life].finish == never) {
                write(life, job);
            }
        }
        return ++tried < mostOfArray;
    });
    return known;
}

void JobLedger::takeUnclear(const std::string& id) {
    listedArrays_.emplace(wholeJobOf(id));
    if (const TaskId life = latestLife(id); life && isUnfinished(log_.recordings[life])) {
        markSeen(life);
    }
}

TaskId JobLedger::add(const std::string& id, const SlurmJob& job) {
    if (!isUnfinished(job.recording) && job.latest() < log_.periodStart) {
        return {};
    }
    const TaskId task = log_.add(job.row, id);
    log_.recordings.push_back(job.recording);
    index(task);
    write(task, job);
    return task;
}

void JobLedger::write(TaskId task, const SlurmJob& job) {
    TaskRow row = job.row;
    row.function = log_.functions.intern(job.name);
    row.user = job.user.empty() ? UserId() : log_.users.intern(job.user);
    row.partition = job.partition.empty() ? PartitionId() : log_.partitions.intern(job.partition);
    row.detail = shared(row.detail);
    if (job.recording.start != never) {
        keepWhatOnlySqueueTells(row, log_.rows()[task]);
    }
    log_.row(task) = std::move(row);

    Recording& recording = log_.recordings[task];
    const Time estimate = recording.estimatedStart;
    recording = job.recording;
    recording.estimatedStart = estimate;
    if (isUnfinished(recording)) {
        markSeen(task);
    }
}

/// Accounting does not say that a job was exclusive, and at some sites not that it had GPUs.
void JobLedger::keepWhatOnlySqueueTells(TaskRow& row, const TaskRow& before) {
    row.gpus = row.gpus == Gpus(TaskRow::unset) ? before.gpus : row.gpus;
    if (row.detail == before.detail && row.cpus == before.cpus) {
        return;
    }
    const JobOptions earlier = jobOptionsOf(before.details());
    if (JobOptions options = jobOptionsOf(row.details()); earlier.exclusive && options.askedCpus == 0) {
        const bool enlarged = before.truth.withdrawn && before.cpus < row.cpus;
        options.exclusive = true;
        options.askedCpus = enlarged ? static_cast<std::uint32_t>(before.cpus.value()) : earlier.askedCpus;
        row.detail = shared(detailWith(options));
    }
}

std::shared_ptr<const TaskDetail> JobLedger::shared(std::shared_ptr<const TaskDetail> detail) {
    return detail ? details_.try_emplace(detail->columns, detail).first->second : detail;
}

/// An unfinished job reaches as far as it was seen.
void JobLedger::markSeen(TaskId task) {
    listed_[task] = true;
    TaskRow& row = log_.row(task);
    if (Recording& recording = log_.recordings[task]; recording.start == never) {
        row.truth.duration = std::max(times_.now - row.arrival, Duration{});
    } else {
        recording.finish = std::max(times_.now, recording.start);
    }
}

/// Slurm gives a job a new time of submission as it requeues it. After a break, that may not have been this life's end.
void JobLedger::endByRequeue(TaskId task, Time resubmitted) {
    Recording& recording = log_.recordings[task];
    if (recording.start == never || !times_.unbroken()) {
        return lose(task);
    }
    recording.state = RecordedState::Requeued;
    recording.finish = std::max(resubmitted, recording.start);
    log_.row(task).truth.duration = recording.finish - recording.start;
}

void JobLedger::lose(TaskId task) {
    log_.recordings[task].state = RecordedState::Unknown;
}

void JobLedger::settleUnlisted() {
    // A controller that has just started may list too few jobs for a while.
    const Duration grace = std::min<Duration>(times_.memory, std::chrono::minutes(5));
    for (const TaskId task : log_.rows().ids()) {
        Recording& recording = log_.recordings[task];
        if (listed_[task] || !isUnfinished(recording)) {
            continue;
        }
        const Time lastSeen = recordedEnd(log_, task);
        const std::string id = log_.name(task);
        if (isWaiting(recording) && isArrayTask(id) && times_.unbroken() && lastSeen >= times_.previous &&
            listedArrays_.contains(std::string(wholeJobOf(id)))) {
            // Had it started it would be listed. Slurm keeps no record of a task that is cancelled out of its range.
            recording.state = RecordedState::Cancelled;
            recording.finish = lastSeen;
        } else if (lastSeen < times_.previous && times_.now - lastSeen >= grace) {
            lose(task);
        }
    }
}

} // namespace signalbox::polling
