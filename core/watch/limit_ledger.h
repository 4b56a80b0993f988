#pragma once

#include "core/model/run_inputs.h"
#include "core/model/watch_log.h"
#include "core/strategy/batch/binding_limits.h"

#include <set>

namespace signalbox {

/// What the running jobs of a log hold against the limits of their QOS and associations.
class LimitLedger {
public:
    /// `inputs` must outlive it, and may gain tasks meanwhile.
    explicit LimitLedger(const RunInputs& inputs);

    /// Each limit that the job falls under, that with the least room left for it first.
    std::vector<LimitInUse> limitsOf(const Task& job);

private:
    struct Held {
        double amount = 0;
        std::set<NodeId> nodes; ///< Jobs that share a node count it once.
    };
    struct Entry {
        LimitInUse use;
        Held* held = nullptr;
    };

    const std::vector<Entry>& entriesOf(const Task& job);

    const RunInputs& inputs_;
    std::map<std::pair<const UsageLimit*, std::string>, Held> held_; ///< By limit and JobLimit::subject.
    std::map<std::tuple<JobClassId, UserId, PartitionId>, std::vector<Entry>> entries_;
};

/// How far the job would take the limit past its most; at most 0 if it is within it.
double excessOver(const LimitInUse& use, const Task& job);

/// Sets QueueEntry::limit for each job that a limit holds.
void noteBindingLimits(const RunInputs& inputs, std::span<QueueEntry> queue);

} // namespace signalbox
