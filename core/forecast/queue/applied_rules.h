#pragma once

#include "core/forecast/queue/queue_moment.h"
#include "core/model/batch_queue.h"
#include "core/strategy/slurm/priorities.h"

namespace signalbox::queue_model {

/// All that is known of a cluster, apart from its jobs.
struct ClusterDescription {
    std::vector<Endpoint> endpoints;
    ClusterRules rules;
    Settings settings; ///< Those of the `slurm` strategy count.

    bool operator==(const ClusterDescription&) const = default;
};

/// What a cluster's rules make of a job: its priority and its limits, as the `slurm` strategy works them out.
class AppliedRules {
public:
    /// It leaves the closures out. The users and partitions of `earlier`, if there is one, keep their ids.
    AppliedRules(const ClusterDescription& cluster, const Catalog* earlier, Time now);

    [[nodiscard]] const Catalog& catalog() const { return *catalog_; }

    /// The task has no id, function or arrival.
    Task taskOf(const JobRequest& request);
    slurm_model::Job jobOf(Task task);
    Charges chargesOf(const slurm_model::Job& job);
    /// True if the job alone is more than a limit allows.
    [[nodiscard]] bool forbids(const Task& task) const { return limits_.neverAllow(state_, task); }
    /// With nothing running.
    [[nodiscard]] const IdVector<LimitCounterId, QueueMoment::Counter>& counters() const { return counters_; }

    /// Brings fair shares up to date.
    void advanceTo(Time now, std::size_t waiting);
    [[nodiscard]] double priorityOf(const slurm_model::Job& job) const {
        return static_cast<double>(priorities_.priorityOf(job, state_.now));
    }
    void started(const slurm_model::Job& job, const Allocation& allocation);
    void ended(const slurm_model::Job& job) { priorities_.ended(state_, {job.task.id}); }

private:
    std::shared_ptr<Catalog> catalog_;
    State state_; ///< It has no tasks.
    slurm_model::Priorities priorities_;
    UsageLimits limits_;
    IdVector<LimitCounterId, QueueMoment::Counter> counters_;
};

} // namespace signalbox::queue_model
