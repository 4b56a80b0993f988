#pragma once

#include "core/model/job_options.h"
#include "core/watch/slurm/array_range.h"
#include "core/watch/slurm/queue_listing.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <map>

namespace signalbox::polling {

/// On the log's clock.
struct PollTimes {
    Time previous = never; ///< Of the poll before; `never` for the first.
    Time asked;            ///< Just before squeue was.
    Time now;
    Duration memory{}; ///< For how long the controller remembers a job that has ended.

    /// The controller has forgotten no job since the previous poll that was not over by then.
    [[nodiscard]] bool unbroken() const { return previous == never || now - previous < memory; }
};

/// A waiting task, and its row of squeue.
struct WaitingTask {
    TaskId task;
    const ListedJob* listed = nullptr;
};

/// Writes what one poll says of jobs into a log. Each life of a job is a task, known by its id and its submission.
/// Tasks are changed and added, and never removed.
class JobLedger {
public:
    /// The log must have its origin and its period.
    JobLedger(Workload& log, const PollTimes& times);

    /// Takes the ended jobs that accounting gave, and the queue. Gives the waiting tasks that the latter lists.
    std::vector<WaitingTask> take(std::span<const SlurmJob> accounted, const QueueListing& listing);

    /// How many waiting tasks of huge arrays the log lacks.
    [[nodiscard]] std::size_t leftOut() const { return leftOut_; }

private:
    void takeAccounted(SlurmJob job);
    /// Gives the tasks that stand for it now.
    std::vector<TaskId> takeListed(SlurmJob job);
    /// The controller still has this job, which stays as it was.
    void takeUnclear(const std::string& id);
    void settleUnlisted();

    void toLogClock(SlurmJob& job) const;
    [[nodiscard]] TaskId latestLife(const std::string& id) const;
    [[nodiscard]] TaskId lifeSubmittedAt(const std::string& id, Time submit) const;
    void index(TaskId task);

    /// None if the log knows better.
    TaskId takeLife(const std::string& id, const SlurmJob& job);
    std::vector<TaskId> takeWaitingRange(const ArrayRange& range, const SlurmJob& job);
    /// False if the log has none of its tasks.
    bool endRange(const ArrayRange& range, const SlurmJob& job, bool accounted);

    /// None for a job that ended before the log's period.
    TaskId add(const std::string& id, const SlurmJob& job);
    void write(TaskId task, const SlurmJob& job);
    void keepWhatOnlySqueueTells(TaskRow& row, const TaskRow& before);
    std::shared_ptr<const TaskDetail> shared(std::shared_ptr<const TaskDetail> detail);
    void markSeen(TaskId task);
    void endByRequeue(TaskId task, Time resubmitted);
    void lose(TaskId task);

    Workload& log_;
    PollTimes times_;
    absl::flat_hash_map<std::string, TaskId> latest_;
    IdVector<TaskId, TaskId> earlier_; ///< The life before each.
    IdVector<TaskId, bool> listed_;
    absl::flat_hash_set<std::string> listedArrays_;
    std::map<decltype(TaskDetail::columns), std::shared_ptr<const TaskDetail>> details_;
    std::size_t waiting_ = 0; ///< About as many as wait.
    std::size_t leftOut_ = 0;
};

} // namespace signalbox::polling
