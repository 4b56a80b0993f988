// Attempts that are pending in a batch system.
//
// One that is submitted ahead is launched while it is still in its endpoint's queue. It has no allocation until its
// turn comes here, or until the batch system starts it, whichever is first.

#include "core/engine/scheduler.h"

namespace signalbox {

void Scheduler::submitAhead(EndpointId id) {
    EndpointState& endpoint = state_.endpoints[id];
    const std::size_t most = (*state_.catalog)[id].access.maxSubmitted;
    for (std::size_t i = 0; i < endpoint.queue.size() && endpoint.active.size() + i < most;) {
        TaskState* task = state_.tasks.find(endpoint.queue[i].task);
        AttemptState* attempt = task == nullptr ? nullptr : task->attempt(endpoint.queue[i].number);
        if (attempt == nullptr || attempt->phase != AttemptPhase::Queued) {
            endpoint.queue.erase(i);
            continue;
        }
        ++i;
        // A backup, or an attempt whose predecessor is still being stopped, waits for its turn.
        if (!attempt->launched && attempt->transfers == 0 && task->attempts.size() == 1) {
            launch(*task, *attempt, placeOn(state_, *state_.vacant, task->task, id).value());
        }
    }
}

std::vector<AttemptId> Scheduler::submittedAhead() const {
    std::vector<AttemptId> found;
    for (const EndpointId endpoint : state_.slurmEndpoints) {
        std::ranges::copy_if(state_.endpoints[endpoint].queue, std::back_inserter(found), [&](AttemptId id) {
            const AttemptState* attempt = state_.tasks.find(id);
            return attempt != nullptr && attempt->phase == AttemptPhase::Queued && attempt->launched;
        });
    }
    return found;
}

void Scheduler::setPaused(bool paused) {
    paused_ = paused;
    for (const AttemptId id : paused ? submittedAhead() : std::vector<AttemptId>()) {
        TaskState& task = state_.tasks[id.task];
        if (task.phase == SchedulingPhase::Placed) {
            stopAttempt(task, *task.attempt(id.number), Exit::Withdrawn);
            requeue(task, AttemptKind::Moved);
        }
    }
}

void Scheduler::grantRoom(AttemptState& attempt, Allocation allocation) {
    state_.reserve(attempt, std::move(allocation));
    occupied_.charge(attempt.allocation);
    attempt.phase = AttemptPhase::Sent;
    attempt.since = state_.now;
    emitEvent(AttemptResized{attempt.id, attempt.allocation});
}

/// The batch system starts jobs in an order of its own, so one may start in room that was promised to others.
void Scheduler::makeRoomForStart(const TaskState& task, AttemptState& attempt) {
    const auto overdrawn = [&](const Share& share) { return state_.room.overdrawn(share.node); };
    if (!attempt.allocation.shares.empty() && std::ranges::none_of(attempt.allocation.shares, overdrawn)) {
        return;
    }
    const Time since = attempt.phase == AttemptPhase::Queued ? state_.now : attempt.since;
    state_.release(attempt);
    occupied_.refund(attempt.allocation);
    std::optional<Allocation> allocation = placeOn(state_, state_.room, task.task, attempt.endpoint);
    if (!allocation) {
        Capacity unused = state_.room;
        for (const AttemptId id : state_.endpoints[attempt.endpoint].active) {
            if (const AttemptState& other = *state_.tasks.find(id); other.phase != AttemptPhase::Running) {
                unused.refund(other.allocation);
            }
        }
        allocation = placeOn(state_, unused, task.task, attempt.endpoint);
    }
    if (!allocation) {
        // Its nodes hold more than the endpoint was thought to have, or the end of another job is yet to be reported.
        allocation = placeOn(state_, *state_.vacant, task.task, attempt.endpoint);
    }
    grantRoom(attempt, allocation.value_or(attempt.allocation));
    attempt.since = since;
}

void Scheduler::handle(const AttemptPending& report) {
    const AttemptState* attempt = state_.tasks.find(report.attempt);
    if (attempt == nullptr) {
        return;
    }
    AttemptPending event = report;
    // The batch system takes each job ahead to use its whole time limit. Of our own jobs, a forecast knows better.
    if (attempt->phase != AttemptPhase::Sent || event.start == never) {
        event.start = never;
        state_.batchStarts.erase(report.attempt);
    } else {
        state_.batchStarts[report.attempt] = report.start;
    }
    state_.endpoints[attempt->endpoint].projectionValid = false;
    emitEvent(std::move(event));
}

} // namespace signalbox
