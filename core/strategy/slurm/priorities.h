#pragma once

#include "core/strategy/slurm/job.h"
#include "core/strategy/slurm/slurm_settings.h"

#include <absl/container/btree_map.h>

namespace signalbox::slurm_model {

/// Slurm's multifactor priority, and the usage that its fair-share factor rests on.
class Priorities {
public:
    Priorities(std::shared_ptr<const SlurmSettings> settings, const State& state);

    /// All but its counters.
    JobKind kindOf(const State& state, const Task& task);
    [[nodiscard]] double fixedPriorityOf(const State& state, const Job& job) const;
    /// With the fair share of the last calculation.
    [[nodiscard]] std::int64_t priorityOf(const Job& job, Time now) const;

    void started(const State& state, const Job& job, const AttemptState& attempt);
    void ended(const State& state, AttemptId attempt);

    /// `never` if no priority ever changes.
    [[nodiscard]] Time nextCalculation() const { return next_; }
    /// A queue of more than some thousand jobs is ranked that much less often, so that cost stays linear.
    void calculate(const State& state, std::size_t waiting);

private:
    struct Charge {
        AssociationId association;
        double rate = 0; ///< Usage a second.
        Time since;
    };

    [[nodiscard]] double sizeFactor(const State& state, const Job& job) const;
    [[nodiscard]] double billingOf(const Job& job, const Allocation& allocation) const;
    void accrue(Charge& charge, Time now);

    std::shared_ptr<const SlurmSettings> settings_;
    FairShare fairShare_;
    CopyOnWrite<absl::flat_hash_map<std::tuple<JobClassId, UserId, PartitionId>, JobKind>> kinds_;
    absl::btree_map<AttemptId, Charge> charges_;
    Time calculated_;
    Time next_;
};

} // namespace signalbox::slurm_model
