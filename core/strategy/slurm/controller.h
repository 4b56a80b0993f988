#pragma once

#include "core/strategy/batch/closures.h"
#include "core/strategy/plan.h"
#include "core/strategy/slurm/priorities.h"
#include "core/strategy/slurm/running_jobs.h"

namespace signalbox::slurm_model {

/// Slurm's order of waiting jobs. Smaller goes first, so most members are negated.
struct QueueKey {
    std::int32_t preempts = 0; ///< How many QOS it may preempt.
    std::int32_t reserved = 0;
    std::int64_t tier = 0;
    std::int64_t priority = 0;
    Time eligible;
    TaskId task;

    auto operator<=>(const QueueKey&) const = default;
};

/// What slurmctld holds and both of its passes work on: the queue, the running jobs and the limits.
class Controller {
public:
    using Queue = absl::btree_map<QueueKey, Job>;

    Controller(std::shared_ptr<const SlurmSettings> settings, const State& state);

    [[nodiscard]] const SlurmSettings& settings() const { return *settings_; }
    /// A pass may change what a job has been told, and nothing else.
    [[nodiscard]] Queue& queue() { return queue_; }
    [[nodiscard]] bool anyWaiting() const { return !queue_.empty(); }
    [[nodiscard]] const RunningJobs& running() const { return running_; }
    [[nodiscard]] const Closures& closures() const { return closures_; }
    [[nodiscard]] const Priorities& priorities() const { return priorities_; }
    [[nodiscard]] NodeChoice& choice() { return choice_; }
    /// When a job that was requeued becomes eligible.
    [[nodiscard]] Time nextEligible() const { return requeued_.empty() ? never : requeued_.front().first; }

    void submit(const State& state, const TaskState& task, Time eligible);
    void withdraw(TaskId task);
    void adopt(const State& state, const TaskState& task, const AttemptState& attempt);
    void release(const State& state, const AttemptState& attempt);
    /// Brings closures, requeued jobs and priorities up to now. True if any of them changed.
    bool advance(const State& state);

    /// Tells the job so if a limit holds it.
    bool isHeld(Job& job, Plan& plan) const;
    /// The nodes that the job may use and that are not closed to it now.
    void findOpenNodes(const State& state, const Job& job, NodeSet& nodes) const;
    [[nodiscard]] bool fitsIfIdle(const State& state, const Job& job, const NodeSet& nodes);
    [[nodiscard]] bool mayPreempt(const Job& job) const;

    enum class Start : std::uint8_t { Started, NoRoom, Held };
    /// Starts the job on some of these nodes, if need be by preempting others. It stays in the queue until endPass().
    Start start(const State& state, Job& job, const NodeSet& nodes, const Choice& choice, Plan& plan);
    void endPass();

private:
    // controller.cpp
    void noteNewNodes(const State& state);
    Job describe(const State& state, const TaskState& task, Time eligible);
    std::shared_ptr<const NodeSet> nodesFor(const State& state, const Task& task);
    void enqueue(const State& state, Job job);
    void track(const State& state, const Job& job, const AttemptState& attempt);
    std::optional<Allocation> chooseNodes(const State& state, const Capacity& room, const Job& job,
                                          const NodeSet& nodes);

    // preemption.cpp
    [[nodiscard]] PreemptMode preemptModeOf(const JobKind& victim) const;
    [[nodiscard]] bool preempts(const JobKind& job, const JobKind& victim) const;
    /// Leaves the room as it was, and gives the jobs that must go for the allocation.
    std::optional<Allocation> chooseByPreempting(const State& state, const Job& job, const NodeSet& nodes, Plan& plan,
                                                 std::vector<AttemptId>& victims);
    void preempt(const State& state, AttemptId victim, TaskId by, Plan& plan);

    std::shared_ptr<const SlurmSettings> settings_;
    Queue queue_;
    absl::flat_hash_map<TaskId, QueueKey> keys_;
    std::vector<TaskId> started_;                   ///< In this pass.
    std::vector<std::pair<Time, TaskId>> requeued_; ///< In order of time.
    Priorities priorities_;
    UsageLimits limits_;
    Closures closures_;
    RunningJobs running_;
    NodeChoice choice_;
    NodeSet candidates_; ///< Kept for its storage.
    /// By partition, constraint, whether it has files, and function if any is blocked.
    absl::flat_hash_map<std::tuple<PartitionId, JobClassId, bool, FunctionId>, std::shared_ptr<const NodeSet>>
        nodeSets_;
    std::uint32_t lowestTier_ = 1;
    std::uint64_t topology_ = 0;
    std::size_t nodeCount_ = 0;
};

/// Says why the job waits, unless it has been told that cause already.
inline void tell(Job& job, const WaitReason& reason, Plan& plan) {
    if (std::exchange(job.told, reason.cause) != reason.cause) {
        plan.wait(job.task.id, reason);
    }
}

/// Starts jobs in order. The first of a partition that lacks room closes that partition's nodes to those behind it.
/// It tries at most `depth` jobs.
void runMainPass(Controller& controller, const State& state, Plan& plan, std::size_t depth);

/// Plans whole nodes for each job in order, and starts those that delay none ahead of them.
void runBackfillPass(Controller& controller, const State& state, Plan& plan);

} // namespace signalbox::slurm_model
