// How the scheduler stops attempts, and what it does when the executor reports on one.

#include "core/engine/scheduler.h"

namespace signalbox {

void Scheduler::release(TaskState& task, AttemptState& attempt, Exit exit) {
    state_.release(attempt);
    dispatcher_.wakeQueues(state_, attempt);
    strategy_->released(state_, task, attempt, exit);
    changed_ = true;
}

void Scheduler::stopAttempt(TaskState& task, AttemptState& attempt, Exit as) {
    attempt.stopAs = as;
    release(task, attempt, as);
    carryOutStop(task, attempt);
}

void Scheduler::carryOutStop(TaskState& task, AttemptState& attempt) {
    if (attempt.launched) {
        outbox_.commands.emplace_back(Stop{attempt.id, attempt.stopAs});
    } else {
        dropAttempt(task, {attempt.id, attempt.stopAs});
    }
}

void Scheduler::abandon(TaskState& task, AttemptState& attempt, Exit as) {
    if (attempt.phase != AttemptPhase::Stopping) {
        release(task, attempt, as);
    }
    if (attempt.launched) {
        // Nobody waits for the answer, but the attempt must not go on if its endpoint comes back.
        outbox_.commands.emplace_back(Stop{attempt.id, Exit::Cancelled});
    }
    dropAttempt(task, {attempt.id, as});
}

void Scheduler::dropAttempt(TaskState& task, const Exited& end) {
    const AttemptState* attempt = task.attempt(end.attempt.number);
    if (attempt->launched) {
        dispatcher_.occupied().refund(attempt->allocation);
    }
    if (!state_.batchStarts.empty()) {
        state_.batchStarts.erase(end.attempt);
    }
    outbox_.publish(state_, AttemptEnded{end.attempt, end.exit, end.exitCode, end.runTime, end.message});
    task.attempts.erase(task.attempts.begin() + (attempt - task.attempts.data()));
}

void Scheduler::cancelRestart(TaskState& task) {
    if (task.phase == SchedulingPhase::Waiting) {
        strategy_->withdraw(state_, task);
    }
    while (AttemptState* replacement = task.current()) {
        stopAttempt(task, *replacement, Exit::Withdrawn);
    }
}

void Scheduler::handle(const FilesStaged& report) {
    for (const AttemptId id : staging_.finish(state_, report)) {
        const auto [task, attempt] = state_.tasks.findWithTask(id);
        if (attempt == nullptr) {
            continue;
        }
        if (!report.error.empty()) {
            const EndpointId endpoint = attempt->endpoint;
            const Exited failure{.attempt = id, .exit = Exit::TransferFailed, .message = report.error};
            if (id.isProbe()) {
                endProbe(*task, *attempt, failure);
                continue;
            }
            release(*task, *attempt, failure.exit);
            dropAttempt(*task, failure);
            handleFailure(*task, endpoint, failure);
        } else if (--attempt->transfers == 0) {
            attempt->filesDue = state_.now;
            outbox_.publish(state_, AttemptStaged{id});
            dispatcher_.consider(*attempt);
            explainQueued(id);
        }
    }
}

void Scheduler::handle(const AttemptPending& report) {
    const AttemptState* attempt = state_.tasks.find(report.attempt);
    if (attempt == nullptr) {
        return;
    }
    AttemptPending event = report;
    // The batch system's estimate assumes that every job ahead uses its whole time limit. For a job that waits behind
    // our own, a forecast is more accurate.
    if (attempt->phase != AttemptPhase::Sent || event.start == never) {
        event.start = never;
        state_.batchStarts.erase(report.attempt);
    } else {
        state_.batchStarts[report.attempt] = report.start;
    }
    state_.endpoints[attempt->endpoint].projectionValid = false;
    outbox_.publish(state_, std::move(event));
}

void Scheduler::handle(const Started& report) {
    auto [task, attempt] = state_.tasks.findWithTask(report.attempt);
    if (attempt == nullptr || !attempt->launched || attempt->phase == AttemptPhase::Running) {
        return;
    }
    if (attempt->phase == AttemptPhase::Stopping && attempt->stopAs == Exit::Withdrawn) {
        if (task->phase == SchedulingPhase::Ended) {
            outbox_.commands.emplace_back(Stop{attempt->id, attempt->stopAs = Exit::Cancelled});
        } else {
            // It started before the recall reached it, so it carries on in place of what was planned.
            cancelRestart(*task);
            attempt = task->attempt(report.attempt.number);
            state_.reserve(*attempt, attempt->allocation);
            attempt->phase = AttemptPhase::Sent;
            setPhase(*task, SchedulingPhase::Placed);
            strategy_->adopt(state_, *task, *attempt);
        }
    }
    if (state_.isBatch(attempt->endpoint) && attempt->phase != AttemptPhase::Stopping) {
        dispatcher_.makeRoomForStart(state_, outbox_, task->task, *attempt);
    }
    const bool real = state_.live && !state_.forecasting;
    outbox_.events.emplace_back(state_.now, AttemptStarted{attempt->id, real ? Duration{} : attempt->startup});
    if (attempt->phase != AttemptPhase::Sent) {
        return;
    }
    if (!state_.forecasting && !attempt->coldStart) {
        state_.models.edit().learnLatency(attempt->endpoint, state_.now - attempt->since);
    }
    attempt->phase = AttemptPhase::Running;
    attempt->since = state_.now;
    const GroupId group = state_.groupOf(attempt->endpoint);
    if (learnsRunTimes() && !task->checkpointed && !attempt->id.isProbe()) {
        state_.models.edit().runTimes().attemptStarted(task->task, group, state_.now, *state_.models);
    }
    if (mayBackUp(*task) && attempt->lateAt == never &&
        state_.models->deltaPredictor(task->task.function, group).learned()) {
        watchLateness(*attempt, state_.now, after(state_.now, *state_.models->runTime(task->task, group)));
    }
}

void Scheduler::handle(const Exited& report) {
    auto [task, attempt] = state_.tasks.findWithTask(report.attempt);
    if (attempt == nullptr || !attempt->launched) {
        return;
    }
    if (report.attempt.isProbe()) {
        endProbe(*task, *attempt, report);
        return;
    }
    const bool unstarted = attempt->phase == AttemptPhase::Sent ||
                           (attempt->phase == AttemptPhase::Stopping && attempt->stopAs == Exit::Withdrawn);
    if (state_.live && unstarted && report.runTime > Duration{}) {
        // It ran, and its endpoint could not say when it began. That time is no part of the endpoint's latency.
        attempt->since = std::min(state_.now, after(attempt->since, report.runTime));
        handle(Started{report.attempt});
        attempt = task->attempt(report.attempt.number);
    }
    const EndpointId endpoint = attempt->endpoint;
    const GroupId group = state_.groupOf(endpoint);
    const NodeId node = attempt->allocation.shares.empty() ? NodeId() : attempt->allocation.shares.front().node;
    const bool wasStopping = attempt->phase == AttemptPhase::Stopping;
    const bool endedBeforeCheckpoint =
        wasStopping && attempt->stopAs == Exit::Preempted && report.exit != Exit::Preempted && state_.live;
    if (learnsRunTimes() && task->phase != SchedulingPhase::Ended) {
        state_.models.edit().runTimes().attemptEnded(task->task, group, report.exit, attempt->workIn(report.runTime),
                                                     task->checkpointed, *state_.models);
    }
    if (report.exit == Exit::Succeeded) {
        health_.succeeded(endpoint);
        // A forecast's copy learns only the first run time in a group, which exploring strategies wait for.
        if (state_.forecasting ? usesEndpointQueues_ && !state_.models->runTime(task->task, group)
                               : !task->checkpointed) {
            state_.models.edit().learnRunTime(task->task, group, report.runTime);
        }
    }
    if (!wasStopping) {
        release(*task, *attempt, report.exit);
    }
    dropAttempt(*task, report);

    if (task->phase == SchedulingPhase::Ended) {
        if (task->attempts.empty()) {
            state_.tasks.remove(report.attempt.task);
        }
    } else if (report.exit == Exit::Succeeded) {
        endTask(*task, Outcome::Completed, report.attempt.number, {});
    } else if (endedBeforeCheckpoint) {
        // It ended by itself, with no checkpoint, so the restart that was planned would run it a second time.
        cancelRestart(*task);
        handleFailure(*task, endpoint, report, node);
    } else if (!wasStopping) {
        handleFailure(*task, endpoint, report, node);
    }
}

void Scheduler::handleFailure(TaskState& task, EndpointId endpoint, const Exited& report, NodeId node) {
    // An attempt that never ran may move without costing a retry, but not for ever.
    constexpr std::uint32_t mostLaunchFailures = 4;
    setPhase(task, SchedulingPhase::Placed);
    const bool blocked =
        blocksEndpoint(report.exit) && hasAlternative(endpoint, task) && block(endpoint, task.task.function);
    // One task that a batch system refuses again and again says nothing of the others.
    const bool refusedAgain =
        report.exit == Exit::LaunchFailed && state_.isBatch(endpoint) && report.attempt.number > 1;
    if (report.exit == Exit::Failed || report.exit == Exit::MissingOutput ||
        (report.exit == Exit::LaunchFailed && !refusedAgain)) {
        countFailure(endpoint);
    }
    if (task.current() != nullptr || task.phase != SchedulingPhase::Placed) {
        return; // Another attempt may yet succeed.
    }
    if (report.exit == Exit::Withdrawn || report.exit == Exit::Preempted) {
        task.checkpointed = task.checkpointed || report.exit == Exit::Preempted;
        requeue(task, task.checkpointed ? AttemptKind::Restart : AttemptKind::Moved);
    } else if (report.exit == Exit::Evicted) {
        handleEviction(task, node, report);
    } else if (report.exit == Exit::Lost) {
        if (task.task.repeatable) {
            requeue(task, AttemptKind::Moved);
        } else {
            endTask(task, Outcome::Lost, report.attempt.number, {.cause = EndCause::FateUnknown});
        }
    } else if (blocked || (report.exit == Exit::LaunchFailed && task.attemptsMade < mostLaunchFailures)) {
        requeue(task, AttemptKind::Retry);
    } else if (task.failures++ < options_.retries) {
        task.checkpointed = false;
        task.steps = 0;
        requeue(task, AttemptKind::Retry);
    } else {
        endTask(task, Outcome::Failed, report.attempt.number, {.cause = EndCause::AttemptFailed});
    }
}

void Scheduler::requeue(TaskState& task, AttemptKind kind) {
    if (task.phase == SchedulingPhase::Placed && task.current() == nullptr) {
        task.nextKind = task.attemptsMade > 0 ? kind : AttemptKind::First; // It may have had only probes.
        makeReady(task);
    }
}

} // namespace signalbox
