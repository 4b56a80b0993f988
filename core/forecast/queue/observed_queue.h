#pragma once

#include "core/forecast/queue/applied_rules.h"
#include "core/forecast/queue/queue_history.h"

#include <set>

namespace signalbox::queue_model {

/// A job's number for as long as it is unfinished. Numbers grow in order of arrival.
using JobKey = TaskId;

struct ObservedJob {
    JobRequest request;
    slurm_model::Job ruled;
    Charges charges;
    const Demand* demand = nullptr; ///< Jobs that are alike share one.
    JobSize size;
    std::uint32_t queue = 0; ///< Stands for its partition and QOS.
    PeersOfJob peers{};
    std::optional<RunTimeDistribution> runTime;
    double work = 0;                ///< The CPU seconds that were expected on arrival.
    double priorityOffset = 0;      ///< From what the rules give to what Slurm has said.
    Duration fitted{};              ///< For how long it has been seen to fit, and not started.
    std::optional<double> runAhead; ///< The seconds that running ahead gave on arrival.
    Time start = never;
    Allocation allocation;
    Holding holding;

    [[nodiscard]] const Task& task() const { return ruled.task; }
    /// Seconds: its time limit, or what stands in for one, and its expected run time.
    [[nodiscard]] double limit() const;
    [[nodiscard]] double expected() const;
};

/// A QueueMoment with the job that each of its waiting entries stands for.
struct OrderedQueue : QueueMoment {
    using OwnEnd = std::pair<UserId, double>;

    std::vector<const ObservedJob*> jobs;
    std::vector<OwnEnd> ownEnds; ///< When each running job is expected to end, in order of user.

    [[nodiscard]] std::size_t positionOf(const ObservedJob& job) const {
        return static_cast<std::size_t>(std::ranges::find(jobs, &job) - jobs.begin());
    }
};

/// The unfinished jobs of a real queue, and what has been learned of run times and of each job's peers.
class ObservedQueue {
public:
    ObservedQueue();

    /// If the nodes have changed, each running job must then be placed again.
    void describe(const ClusterDescription& cluster);
    /// The clock never goes back: news that comes late counts from when it came.
    void advanceTo(Time now);

    /// `name` tells jobs of one user apart for the run-time model.
    ObservedJob& arrive(const JobRequest& request, std::string_view name, Time at);
    void start(JobKey key, Time at, Allocation allocation);
    /// Whether or not it started. `at` is `never` if nobody saw it end.
    void end(JobKey key, Time at);
    /// After a job was changed, or the nodes were. The allocation counts only if it runs.
    void revise(JobKey key, const JobRequest& request, Allocation allocation);
    void setPriority(JobKey key, double priority);
    /// What jobs that cannot be seen hold on each node.
    void setHiddenLoad(Allocation load) { hiddenLoad_ = std::move(load); }

    /// As it would be if it were submitted now. It is good until the queue changes.
    ObservedJob imagine(const JobRequest& request);
    /// Adds closures to those of the description.
    void imagineClosures(const std::vector<NodeClosure>& closures);
    /// Undoes what imagining did to the pools.
    void stopImagining();

    /// With the jobs of `imagined` among the waiting. It is good until the queue changes.
    OrderedQueue ordered(std::span<const ObservedJob> imagined = {});
    /// Credits the jobs that fit now with the time since the last call.
    void noteFitting(const OrderedQueue& queue);

    [[nodiscard]] Time now() const { return now_; }
    [[nodiscard]] const ObservedJob& operator[](JobKey key) const { return jobs_.at(key); }
    [[nodiscard]] const std::map<JobKey, ObservedJob>& jobs() const { return jobs_; }
    [[nodiscard]] const AppliedRules& rules() const { return *rules_; }
    /// False if the cluster's nodes are only a guess.
    [[nodiscard]] bool knowsNodes() const { return !pools_->guessed(); }

private:
    using Kind = std::tuple<UserId, PartitionId, JobClassId>;

    void applyRules(ObservedJob& job, const Task& identity);
    void assignPools(ObservedJob& job);
    void makePools();
    void addHiddenLoad(OrderedQueue& queue);
    void foresee(ObservedJob& job);

    ClusterDescription cluster_;
    std::optional<AppliedRules> rules_;
    // These two only resolve closures: those of the description, and the imagined ones.
    Catalog logged_;
    Catalog planned_;
    std::optional<NodePools> pools_;
    std::set<Demand> demands_;
    std::map<PartitionId, Amounts> inUse_;
    std::map<PartitionId, Amounts> mostInUse_;
    Allocation hiddenLoad_;
    Holding hiddenPart_;
    bool poolsImagined_ = false;

    Time now_{-forever};
    Time fittingNoted_ = never;
    std::map<JobKey, ObservedJob> jobs_;
    std::size_t arrivals_ = 0;
    Models runTimes_;
    QueueHistory history_;
    std::map<Kind, double> priorityOffsets_;
    double lastPriorityOffset_ = 0;
};

} // namespace signalbox::queue_model
