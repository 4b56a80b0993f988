// An attempt's life in the scheduler, from its endpoint's queue to its exit.

#include "core/engine/scheduler.h"

namespace signalbox {

void Scheduler::dispatchAll() {
    if (!reserved_.empty()) {
        sendReserved();
    }
    for (const EndpointId endpoint : toDispatch_) {
        dispatch(endpoint);
    }
    for (const EndpointId endpoint : state_.slurmEndpoints) {
        if (state_.submitsAhead(endpoint) && !state_.forecasting && !toDispatch_.empty()) {
            submitAhead(endpoint);
        }
    }
    toDispatch_.clear();
}

void Scheduler::dispatch(EndpointId id) {
    // How far past tasks that await files to look for one that can run meanwhile.
    constexpr std::size_t lookAhead = 64;
    EndpointState& endpoint = state_.endpoints[id];
    Resources keptForFiles;
    Time filesDue = never;
    for (std::size_t i = 0; endpoint.queued > 0 && i < std::min(endpoint.queue.size(), lookAhead);) {
        TaskState* task = state_.tasks.find(endpoint.queue[i].task);
        AttemptState* attempt = task == nullptr ? nullptr : task->attempt(endpoint.queue[i].number);
        if (attempt == nullptr || attempt->phase != AttemptPhase::Queued) {
            endpoint.queue.erase(i);
            continue;
        }
        if (attempt->transfers > 0) {
            keptForFiles += task->task.request;
            filesDue = std::min(filesDue, attempt->filesDue);
            ++i;
            continue;
        }
        if (filesDue != never && !(state_.room.free(id) - keptForFiles).covers(task->task.request)) {
            const std::optional<Duration> run = state_.models->runTime(task->task, (*state_.catalog)[id].groupId);
            if (!run || state_.now + launchLeft(state_, id) + state_.models->latency(id) + *run > filesDue) {
                ++i;
                continue;
            }
        }
        std::optional<Allocation> allocation = placeOn(state_, state_.room, task->task, id);
        if (!allocation) {
            return;
        }
        endpoint.queue.erase(i);
        --endpoint.queued;
        if (attempt->launched) {
            grantRoom(*attempt, std::move(*allocation));
            continue;
        }
        state_.reserve(*attempt, std::move(*allocation));
        if (!trySend(*task, *attempt)) {
            reserved_.push_back(attempt->id);
        }
    }
}

void Scheduler::sendReserved() {
    std::erase_if(reserved_, [&](AttemptId id) {
        TaskState* task = state_.tasks.find(id.task);
        AttemptState* attempt = task == nullptr ? nullptr : task->attempt(id.number);
        // One that awaits files is listed again when they come.
        return attempt == nullptr || attempt->phase != AttemptPhase::Reserved || attempt->transfers > 0 ||
               trySend(*task, *attempt);
    });
}

bool Scheduler::trySend(TaskState& task, AttemptState& attempt) {
    if (!occupied_.hasRoomFor(attempt.allocation) ||
        std::ranges::count(task.attempts, AttemptPhase::Stopping, &AttemptState::phase) > 0) {
        return false;
    }
    occupied_.charge(attempt.allocation);
    attempt.phase = AttemptPhase::Sent;
    launch(task, attempt, attempt.allocation);
    return true;
}

void Scheduler::launch(const TaskState& task, AttemptState& attempt, const Allocation& allocation) {
    for (const Share& share : allocation.shares) {
        const EndpointId id = state_.catalog->endpointOf(share.node);
        EndpointState& endpoint = state_.endpoints[id];
        attempt.coldStart = attempt.coldStart || endpoint.warmth != Warmth::Warm;
        if (endpoint.warmth == Warmth::Cold) {
            commands_.emplace_back(Warm{id});
            handle(WarmthChanged{id, Warmth::Warming});
        }
        for (const std::string& package : state_.functionOf(task.task).imports) {
            if (std::ranges::find(endpoint.loaded, package) == endpoint.loaded.end()) {
                endpoint.loaded.push_back(package);
                attempt.coldStart = true;
            }
        }
    }
    attempt.launched = true;
    attempt.since = state_.now;
    emitEvent(AttemptSent{attempt.id, allocation});
    if (state_.isBatch(attempt.endpoint)) {
        emitEvent(AttemptPending{attempt.id});
    }
    commands_.emplace_back(
        Launch{attempt.id, attempt.endpoint, allocation, task.task, task.checkpointed, attempt.startup});
}

void Scheduler::wakeQueues(const AttemptState& attempt) {
    const auto wake = [&](EndpointId endpoint) {
        if (state_.endpoints[endpoint].queued > 0) {
            toDispatch_.push_back(endpoint);
        }
    };
    wake(attempt.endpoint);
    for (std::size_t i = 1; i < attempt.allocation.shares.size(); ++i) {
        wake(state_.catalog->endpointOf(attempt.allocation.shares[i].node));
    }
}

void Scheduler::release(TaskState& task, AttemptState& attempt, Exit exit) {
    state_.release(attempt);
    wakeQueues(attempt);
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
        commands_.emplace_back(Stop{attempt.id, attempt.stopAs});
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
        commands_.emplace_back(Stop{attempt.id, Exit::Cancelled});
    }
    dropAttempt(task, {attempt.id, as});
}

void Scheduler::dropAttempt(TaskState& task, const Exited& end) {
    const AttemptState* attempt = task.attempt(end.attempt.number);
    if (attempt->launched) {
        occupied_.refund(attempt->allocation);
    }
    if (!state_.batchStarts.empty()) {
        state_.batchStarts.erase(end.attempt);
    }
    emitEvent(AttemptEnded{end.attempt, end.exit, end.exitCode, end.runTime, end.message});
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

void Scheduler::reinstate(TaskState& task, std::uint32_t number) {
    cancelRestart(task);
    AttemptState& attempt = *task.attempt(number);
    state_.reserve(attempt, attempt.allocation);
    attempt.phase = AttemptPhase::Sent;
    setPhase(task, SchedulingPhase::Placed);
    strategy_->adopt(state_, task, attempt);
}

void Scheduler::handle(const Started& report) {
    TaskState* task = state_.tasks.find(report.attempt.task);
    AttemptState* attempt = task == nullptr ? nullptr : task->attempt(report.attempt.number);
    if (attempt == nullptr || !attempt->launched || attempt->phase == AttemptPhase::Running) {
        return;
    }
    if (attempt->phase == AttemptPhase::Stopping && attempt->stopAs == Exit::Withdrawn) {
        if (task->phase == SchedulingPhase::Ended) {
            commands_.emplace_back(Stop{attempt->id, attempt->stopAs = Exit::Cancelled});
        } else {
            reinstate(*task, report.attempt.number);
            attempt = task->attempt(report.attempt.number);
        }
    }
    if (state_.isBatch(attempt->endpoint) && attempt->phase != AttemptPhase::Stopping) {
        makeRoomForStart(*task, *attempt);
    }
    events_.emplace_back(state_.now, AttemptStarted{attempt->id, attempt->startup});
    if (attempt->phase != AttemptPhase::Sent) {
        return;
    }
    if (explained_ && !attempt->coldStart) {
        state_.models.edit().learnLatency(attempt->endpoint, state_.now - attempt->since);
    }
    attempt->phase = AttemptPhase::Running;
    attempt->since = state_.now;
    if (options_.maxBackups > 0 && attempt->lateAt == never) {
        const GroupId group = (*state_.catalog)[attempt->endpoint].groupId;
        if (state_.models->runTimeModel(task->task.function, group).learned()) {
            watchLateness(*task, *attempt, state_.now, after(state_.now, *state_.models->runTime(task->task, group)));
        }
    }
}

void Scheduler::handle(const Exited& report) {
    TaskState* task = state_.tasks.find(report.attempt.task);
    AttemptState* attempt = task == nullptr ? nullptr : task->attempt(report.attempt.number);
    if (attempt == nullptr || !attempt->launched) {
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
    const bool wasStopping = attempt->phase == AttemptPhase::Stopping;
    const bool preemptedInVain =
        wasStopping && attempt->stopAs == Exit::Preempted && report.exit != Exit::Preempted && state_.live;
    if (report.exit == Exit::Succeeded) {
        watches_[endpoint].failuresInARow = 0;
        const GroupId group = (*state_.catalog)[endpoint].groupId;
        // A rollout learns only what exploring strategies wait for.
        if (explained_ ? !task->checkpointed : bindsEarly_ && !state_.models->runTime(task->task, group)) {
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
    } else if (preemptedInVain) {
        // It ended by itself, with no checkpoint, so the restart that was planned would run it a second time.
        cancelRestart(*task);
        handleFailure(*task, endpoint, report);
    } else if (!wasStopping) {
        handleFailure(*task, endpoint, report);
    }
}

void Scheduler::handleFailure(TaskState& task, EndpointId endpoint, const Exited& report) {
    // An attempt that never ran may move without costing a retry, but not for ever.
    constexpr std::uint32_t mostFreeLaunches = 4;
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
    } else if (report.exit == Exit::Lost) {
        if (task.task.repeatable) {
            requeue(task, AttemptKind::Moved);
        } else {
            endTask(task, Outcome::Lost, report.attempt.number, {.cause = EndCause::FateUnknown});
        }
    } else if (blocked || (report.exit == Exit::LaunchFailed && task.attemptsMade < mostFreeLaunches)) {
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
        task.nextKind = kind;
        makeReady(task);
    }
}

} // namespace signalbox
