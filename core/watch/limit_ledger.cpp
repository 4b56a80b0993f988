#include "core/watch/limit_ledger.h"

#include "core/analysis/queue_reasons.h"
#include "core/analysis/recorded_states.h"
#include "core/model/usage_limit.h"
#include "core/run/recorded_nodes.h"

namespace signalbox {

LimitLedger::LimitLedger(const RunInputs& inputs) : inputs_(inputs) {
    RecordedHosts hosts(inputs.catalog());
    const IdVector<TaskId, Recording>& recordings = inputs.scenario().workload->recordings;
    for (const TaskId id : recordings.ids()) {
        if (recordings[id].start == never || !isUnfinished(recordings[id])) {
            continue;
        }
        const Task job = inputs.task(id);
        for (const auto& [use, held] : entriesOf(job)) {
            if (use.limit.scope == UsageLimit::Scope::PerJob) {
                continue;
            }
            if (use.limit.counted != UsageLimit::Counted::Nodes || hosts.nodesOf(recordings[id]).empty()) {
                held->amount += countedAmount(use.limit.counted, job.request, job.nodes);
                continue;
            }
            for (const NodeId node : hosts.nodesOf(recordings[id])) {
                held->amount += held->nodes.insert(node).second ? 1 : 0;
            }
        }
    }
}

const std::vector<LimitLedger::Entry>& LimitLedger::entriesOf(const Task& job) {
    const auto [entries, added] = entries_.try_emplace({job.jobClass, job.user, job.partition});
    if (added) {
        for (const JobLimit& found : limitsBinding(inputs_.catalog(), job)) {
            entries->second.push_back(
                {{*found.limit, found.ofQos, std::string(found.owner)}, &held_[{found.limit, found.subject}]});
        }
    }
    return entries->second;
}

std::vector<LimitInUse> LimitLedger::limitsOf(const Task& job) {
    std::vector<LimitInUse> limits;
    for (const Entry& entry : entriesOf(job)) {
        limits.emplace_back(entry.use).used = entry.held->amount;
    }
    std::ranges::stable_sort(limits, std::greater(), [&](const LimitInUse& use) {
        return excessOver(use, job) / std::max(use.limit.most, 1.0);
    });
    return limits;
}

double excessOver(const LimitInUse& use, const Task& job) {
    return use.used + countedAmount(use.limit.counted, job.request, job.nodes) - use.limit.most;
}

void noteBindingLimits(const RunInputs& inputs, std::span<QueueEntry> queue) {
    std::optional<LimitLedger> ledger;
    for (QueueEntry& entry : queue) {
        entry.limit.reset();
        const std::optional<LimitReason> reason = limitNamedBy(entry.reason);
        if (!reason || !reason->counted) {
            continue;
        }
        const Task job = inputs.task(entry.job);
        // Slurm's "GRES" need not be GPUs.
        if (reason->counted == UsageLimit::Counted::Gpus && job.request.gpus == Gpus()) {
            continue;
        }
        for (LimitInUse& use : (ledger ? *ledger : ledger.emplace(inputs)).limitsOf(job)) {
            if (use.ofQos == reason->ofQos && use.limit.scope == reason->scope &&
                use.limit.counted == reason->counted) {
                entry.limit = std::move(use);
                break;
            }
        }
    }
}

} // namespace signalbox
