#pragma once

#include "core/model/usage_limit.h"
#include "core/strategy/state.h"

#include <map>

namespace signalbox {

using LimitCounterId = Id<struct LimitCounterTag>;

/// Counts what running jobs hold against the limits of their QOS and associations, by Slurm's order of precedence: a
/// partition's QOS, then the job's QOS, then its association and the accounts above that.
class UsageLimits {
public:
    /// The counters that one job is charged to.
    using Counters = absl::InlinedVector<LimitCounterId, 4>;

    /// True if a simulation on this cluster has any limit. In a live run, the real batch system keeps them.
    static bool applyIn(const State& state);
    /// True if the task alone is more than a limit allows.
    [[nodiscard]] bool neverAllow(const State& state, const Task& task) const;

    Counters countersOf(const State& state, const Task& task);

    /// The counter that starting the task would take past its limit, or none. Jobs that share a node count it once, so
    /// limits on nodes are checked only if an allocation is given.
    [[nodiscard]] LimitCounterId exceeded(const Counters& counters, const Task& task,
                                          const Allocation* allocation = nullptr) const;
    [[nodiscard]] const UsageLimit& limitOf(LimitCounterId counter) const { return counters_[counter].limit; }
    [[nodiscard]] WaitCause causeOf(LimitCounterId counter) const { return counters_[counter].cause; }
    /// Grows whenever a job under the counter ends.
    [[nodiscard]] std::uint64_t refunds(LimitCounterId counter) const { return counters_[counter].refunds; }

    void charge(const Counters& counters, const AttemptState& attempt) { adjust(counters, attempt.allocation, 1); }
    void refund(const Counters& counters, const AttemptState& attempt) { adjust(counters, attempt.allocation, -1); }

private:
    struct BindingLimit {
        const UsageLimit* limit;
        WaitCause cause;
        std::string subject; ///< The user or account that it is counted for.
    };
    struct Counter {
        UsageLimit limit;
        WaitCause cause = WaitCause::QosLimit;
        double used = 0;
        std::uint64_t refunds = 0;
        absl::flat_hash_map<NodeId, int> jobsOnNode; ///< Only for a limit on nodes.
    };

    [[nodiscard]] const std::vector<BindingLimit>& limitsOf(const State& state, const Task& task) const;
    void adjust(const Counters& counters, const Allocation& allocation, int sign);

    IdVector<LimitCounterId, Counter> counters_;
    /// By limit, and by the user or account that it is counted for.
    CopyOnWrite<std::map<std::pair<const UsageLimit*, std::string>, LimitCounterId>> counterIds_;
    /// Kept, as finding them means a search of the rules by name.
    mutable CopyOnWrite<absl::flat_hash_map<std::tuple<JobClassId, UserId, PartitionId>, std::vector<BindingLimit>>>
        limits_;
};

} // namespace signalbox
