// Which running jobs a waiting one may preempt, and which of those it must.

#include "core/strategy/slurm/controller.h"

namespace signalbox::slurm_model {
namespace {

std::uint32_t tierOf(const JobKind& kind) {
    return kind.partition != nullptr ? kind.partition->tier : 1;
}

} // namespace

bool Controller::mayPreempt(const Job& job) const {
    return settings_->preemptType == PreemptType::Qos
               ? job.kind.qos != nullptr && !job.kind.qos->preempts.empty()
               : settings_->preemptType == PreemptType::Partition && tierOf(job.kind) > lowestTier_;
}

PreemptMode Controller::preemptModeOf(const JobKind& victim) const {
    PreemptMode own = PreemptMode::Inherit;
    if (settings_->preemptType == PreemptType::Qos && victim.qos != nullptr) {
        own = victim.qos->preemptMode;
    } else if (settings_->preemptType == PreemptType::Partition && victim.partition != nullptr) {
        own = victim.partition->preemptMode;
    }
    return own == PreemptMode::Inherit ? settings_->preemptMode : own;
}

bool Controller::preempts(const JobKind& job, const JobKind& victim) const {
    if (preemptModeOf(victim) == PreemptMode::Off) {
        return false;
    }
    if (settings_->preemptType == PreemptType::Partition) {
        return tierOf(job) > tierOf(victim);
    }
    // Two QOS that list each other, which Slurm refuses, would take turns for ever.
    return victim.qos != nullptr && std::ranges::count(job.qos->preempts, victim.qos->name) > 0 &&
           std::ranges::count(victim.qos->preempts, job.qos->name) == 0;
}

/// As in Slurm, the jobs of lowest rank go first, and of those the smallest.
std::optional<Allocation> Controller::chooseByPreempting(const State& state, const Job& job, const NodeSet& nodes,
                                                         Plan& plan, std::vector<AttemptId>& victims) {
    std::vector<std::tuple<double, std::size_t, AttemptId>> candidates;
    state.visits += running_.byEnd().size();
    for (const RunningJobs::Entry& other : std::views::values(running_.byEnd())) {
        if (preempts(job.kind, other.kind) && other.runsOnAny(nodes) &&
            state.tasks[other.attempt.task].attempts.size() == 1 &&
            state.tasks.find(other.attempt)->phase == AttemptPhase::Running) {
            candidates.emplace_back(settings_->preemptType == PreemptType::Qos ? other.kind.qos->priority
                                                                               : tierOf(other.kind),
                                    other.nodes.size(), other.attempt);
        }
    }
    std::ranges::sort(candidates);
    const auto heldBy = [&](std::size_t index) -> const Allocation& {
        return state.tasks.find(std::get<AttemptId>(candidates[index]))->allocation;
    };

    // The number that must go is found by doubling. Those that are not in the way after all stay.
    Capacity& room = plan.scratchRoom();
    std::optional<Allocation> allocation;
    std::size_t gone = 0;
    while (!allocation && gone < candidates.size()) {
        for (const std::size_t end = std::min(2 * gone + 1, candidates.size()); gone < end; ++gone) {
            room.refund(heldBy(gone));
        }
        allocation = chooseNodes(state, room, job, nodes);
    }
    if (allocation) {
        room.charge(*allocation);
    }
    while (gone-- > 0) {
        const Allocation& held = heldBy(gone);
        room.charge(held);
        if (std::ranges::any_of(held.shares, [&](const Share& share) { return room.overdrawn(share.node); })) {
            room.refund(held);
            victims.push_back(std::get<AttemptId>(candidates[gone]));
        }
    }
    if (allocation) {
        room.refund(*allocation);
    }
    for (const AttemptId victim : victims) {
        room.charge(state.tasks.find(victim)->allocation);
    }
    return allocation;
}

void Controller::preempt(const State& state, AttemptId victim, TaskId by, Plan& plan) {
    // Slurm lets a job's credentials expire before it starts again.
    constexpr Duration requeueDelay = std::chrono::seconds(121);
    const AttemptState& attempt = *state.tasks.find(victim);
    const bool requeues =
        preemptModeOf(priorities_.kindOf(state, state.tasks[victim.task].task)) == PreemptMode::Requeue;
    if (requeues) {
        plan.requeue(victim.task);
        plan.wait(victim.task, {.cause = WaitCause::Outranked, .other = by});
        requeued_.emplace_back(state.now + requeueDelay, victim.task);
    } else {
        plan.cancel(victim.task, by);
    }
    release(state, attempt);
}

} // namespace signalbox::slurm_model
