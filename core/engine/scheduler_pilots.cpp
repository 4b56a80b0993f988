// What the start and the end of a pilot mean for tasks.

#include "core/engine/scheduler.h"
#include "core/strategy/leases.h"

#include <set>

namespace signalbox {
namespace {

/// Calls `visit` with each attempt that holds room, and each lease of a pilot that it is in.
void forEachInPilots(const State& state, auto visit) {
    for (const EndpointState& endpoint : state.endpoints) {
        for (const AttemptId id : endpoint.active) {
            const TaskState& task = state.tasks[id.task];
            for (const Share& share : task.attempt(id.number)->allocation.shares) {
                if (const Lease lease = state.room.lease(share.node); lease.until != never) {
                    visit(task, *task.attempt(id.number), lease);
                }
            }
        }
    }
}

} // namespace

void Scheduler::handle(const PilotChanged& report) {
    pilots_.handle(state_, outbox_, report);
    if (report.phase == PilotPhase::Pending) {
        return;
    }
    std::set<AttemptId> stranded;
    forEachInPilots(state_, [&](const TaskState&, const AttemptState& attempt, const Lease& lease) {
        if (lease.isNone() && !attempt.launched) {
            stranded.insert(attempt.id);
        }
    });
    for (const AttemptId id : stranded) {
        TaskState& task = state_.tasks[id.task];
        stopAttempt(task, *task.attempt(id.number), Exit::Withdrawn);
        requeue(task, AttemptKind::Moved);
    }
    dispatcher_.wakeQueue(report.endpoint);
    ++state_.topology;
    changed_ = true;
}

void Scheduler::handleEviction(TaskState& task, NodeId node, const Exited& report) {
    // A task that brings down every pilot that it runs in must not go on for ever.
    constexpr std::uint32_t mostEvictions = 10;
    constexpr double nearlyAll = 0.8;
    const EndpointId endpoint = state_.catalog->endpointOf(node);
    const IdVector<BerthId, Berth>& berths = state_.endpoints[endpoint].berths;
    const Berth berth = berths.empty() ? Berth{} : berths[(*state_.catalog)[endpoint].berthOf(node)];
    const bool timeWasUp = berth.lastEnd == PilotEnd::TimeLimit;
    Evictions& evictions = state_.evictions[task.task.id];
    ++evictions.count;
    const bool timeWasUpAgain = timeWasUp && std::exchange(evictions.outlasted, true);
    if (timeWasUpAgain && toSeconds(report.runTime) >= nearlyAll * toSeconds(berth.lastLife)) {
        endTask(task, Outcome::Failed, report.attempt.number, {.cause = EndCause::OutlastsPilots});
    } else if (task.task.onceOnly || evictions.count >= mostEvictions) {
        endTask(task, Outcome::Failed, report.attempt.number, {.cause = EndCause::Evicted});
    } else {
        task.steps = task.checkpointed ? task.steps : 0;
        requeue(task, task.checkpointed ? AttemptKind::Restart : AttemptKind::Moved);
    }
}

void Scheduler::checkpointBeforePilotsEnd() {
    nextCheckpoint_ = never;
    std::set<TaskId> due;
    forEachInPilots(state_, [&](const TaskState& task, const AttemptState& attempt, const Lease& lease) {
        if (task.phase != SchedulingPhase::Placed || lease.isNone() || lease.until < lease.from ||
            !canCheckpoint(state_, task.task) || attempt.id.isProbe()) {
            return;
        }
        if (const Time at = checkpointTime(lease); at > state_.now) {
            nextCheckpoint_ = std::min(nextCheckpoint_, at);
        } else if (attempt.phase == AttemptPhase::Running) {
            due.insert(task.task.id);
        }
    });
    for (const TaskId id : due) {
        TaskState& task = state_.tasks[id];
        task.served = task.attained(state_.now);
        task.checkpointed = true;
        while (AttemptState* attempt = task.current()) {
            stopAttempt(task, *attempt, attempt->launched ? Exit::Preempted : Exit::Withdrawn);
        }
        requeue(task, AttemptKind::Restart);
    }
}

void Scheduler::reviewPilots() {
    std::size_t notReady = dormant_;
    for (const EndpointState& endpoint : state_.endpoints) {
        notReady += endpoint.active.size();
    }
    // A task with a backup is counted twice among the active.
    pilots_.review(state_, outbox_, !paused_ && (state_.tasks.size() > notReady || options_.maxBackups > 0));
    if (anyCheckpoints_) {
        checkpointBeforePilotsEnd();
    }
}

} // namespace signalbox
