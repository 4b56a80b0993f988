// A task's life in the scheduler, from its arrival to its end.

#include "core/engine/oversize.h"
#include "core/engine/scheduler.h"
#include "core/model/policy_samples.h"
#include "core/strategy/leases.h"

namespace signalbox {
namespace {

constexpr bool isDormant(SchedulingPhase phase) {
    return phase == SchedulingPhase::Blocked || phase == SchedulingPhase::Parked || phase == SchedulingPhase::Unknown;
}

/// A strategy samples losses only in its passes, if at all. A replay needs them whole.
void sampleLosses(const State& state, Outbox& outbox, const Task& task) {
    const LossHistory* history = state.models->training().history(task.id);
    if (history == nullptr || history->losses.empty()) {
        return;
    }
    PolicySample losses{.name = std::string(samples::losses), .task = task.id};
    for (const auto& [epoch, loss] : history->losses) {
        losses.values.insert(losses.values.end(), {1.0 * epoch, loss});
    }
    outbox.publish(state, std::move(losses));
}

} // namespace

void Scheduler::submit(Task task, const Admission& admission) {
    TaskState& added = state_.tasks.add(std::move(task));
    ++dormant_;
    added.known = admission.known;
    added.wide = needsSeveralNodes(state_, added.task);
    if (!state_.forecasting && state_.functionOf(added.task).training) {
        state_.models.edit().training().expect(added.task);
    }
    inheritStages(added);
    anyCheckpoints_ = anyCheckpoints_ || canCheckpoint(state_, added.task);
    if (learnsRunTimes()) {
        state_.models.edit().runTimes().taskArrived(added.task, state_.now, *state_.models);
    }
    if (admission.past == nullptr) {
        outbox_.publish(state_, TaskArrived{added.task.id});
    } else {
        restore(added, *admission.past);
        if (!added.attempts.empty()) {
            return;
        }
    }
    if (admission.recordedNodes != nullptr && startAsRecorded(added, *admission.recordedNodes)) {
        return;
    }
    if (const std::optional<EndReason> reason = rejectionReason(state_, *strategy_, added)) {
        endTask(added, Outcome::Rejected, 0, *reason);
    } else if (admission.failedAfter) {
        endTask(added, Outcome::Cancelled, 0, {.cause = EndCause::DependencyFailed, .other = admission.failedAfter});
    } else if (!admission.unfinishedAfter.empty()) {
        for (const TaskId earlier : admission.unfinishedAfter) {
            dependencies_.add(added.task.id, earlier);
        }
        added.unfinishedDependencies = static_cast<std::uint32_t>(admission.unfinishedAfter.size());
        setWait(added, {.cause = WaitCause::Dependency, .other = admission.unfinishedAfter.back()});
    } else {
        makeReady(added);
    }
}

void Scheduler::restore(TaskState& task, const TaskHistory& past) {
    task.attemptsMade = past.attemptsMade;
    task.probesMade = past.probesMade;
    task.failures = past.failures;
    task.checkpointed = past.checkpointed;
    task.nextKind = past.checkpointed ? AttemptKind::Restart : past.nextKind;
    for (const InFlight& flight : past.inFlight) {
        AttemptState& attempt = task.attempts.emplace_back();
        attempt.id = {task.task.id, flight.number};
        attempt.endpoint = state_.catalog->endpointOf(flight.allocation.shares.front().node);
        attempt.kind = flight.kind;
        attempt.bound = attempt.filesDue = flight.sent;
        attempt.since = flight.started == never ? flight.sent : flight.started;
        attempt.launched = attempt.coldStart = true;
        if (flight.started == never && state_.submitsAhead(attempt.endpoint) && !needs_.preemption &&
            !dispatcher_.occupied().hasRoomFor(flight.allocation)) {
            EndpointState& endpoint = state_.endpoints[attempt.endpoint];
            endpoint.queue.push(attempt.id);
            ++endpoint.queued;
            dispatcher_.consider(attempt);
        } else {
            state_.reserve(attempt, flight.allocation);
            dispatcher_.occupied().charge(attempt.allocation);
            attempt.phase = flight.started == never ? AttemptPhase::Sent : AttemptPhase::Running;
        }
        for (const Share& share : flight.allocation.shares) {
            // Until its pilot is reported, the node keeps what it has and takes nothing new.
            if (state_.room.lease(share.node).isNone()) {
                state_.room.setLease(share.node, {.from = state_.now, .until = state_.now - Duration(1)});
            }
        }
        if (flight.allocation.team) {
            state_.teamsFormed = std::max(state_.teamsFormed, flight.allocation.team.index() + 1);
        }
        std::uint32_t& made = attempt.id.isProbe() ? task.probesMade : task.attemptsMade;
        made = std::max(made, attempt.id.ordinal());
        setPhase(task, SchedulingPhase::Placed);
        strategy_->adopt(state_, task, attempt);
    }
}

bool Scheduler::startAsRecorded(TaskState& task, const std::vector<NodeId>& nodes) {
    std::vector<NodeRoom> rooms;
    std::ranges::transform(nodes, std::back_inserter(rooms),
                           [&](NodeId node) { return NodeRoom{node, state_.room.free(node)}; });
    const auto accepts = [&](NodeId node) { return state_.accepts(state_.catalog->endpointOf(node), task.task); };
    std::optional<Allocation> allocation =
        !nodes.empty() && std::ranges::all_of(nodes, accepts) ? divideAmong(task.task.request, rooms) : std::nullopt;
    if (allocation = allocation ? allocation : place(state_, state_.room, task); !allocation) {
        return false;
    }
    setPhase(task, SchedulingPhase::Waiting);
    Plan plan(state_, steps_);
    plan.start(task.task.id, std::move(*allocation), {.rule = Rule::Recorded});
    strategy_->adopt(state_, task, task.attempts.back());
    commit(plan);
    changed_ = true;
    return true;
}

std::optional<EndReason> Scheduler::refusal(const Task& task) const {
    return rejectionReason(state_, *strategy_, {.task = task, .wide = needsSeveralNodes(state_, task)});
}

void Scheduler::setPhase(TaskState& task, SchedulingPhase phase) {
    dormant_ = dormant_ + (isDormant(phase) ? 1 : 0) - (isDormant(task.phase) ? 1 : 0);
    task.phase = phase;
}

void Scheduler::setWait(TaskState& task, const WaitReason& reason) {
    if (!state_.forecasting && task.wait != reason) {
        task.wait = reason;
        outbox_.publish(state_, TaskWaiting{task.task.id, reason});
    }
}

void Scheduler::makeReady(TaskState& task) {
    if (allInService_ || strategy_->couldRun(state_, task, {})) {
        setPhase(task, SchedulingPhase::Waiting);
        strategy_->admit(state_, task);
        changed_ = true;
    } else {
        setPhase(task, SchedulingPhase::Parked);
        setWait(task, {.cause = WaitCause::NoEndpoint});
    }
}

void Scheduler::reviewWaiting() {
    for (const TaskId id : state_.tasks.ids()) {
        TaskState& task = state_.tasks[id];
        if (task.phase == SchedulingPhase::Parked) {
            makeReady(task);
        } else if (task.phase == SchedulingPhase::Waiting && !strategy_->couldRun(state_, task, {})) {
            strategy_->withdraw(state_, task);
            setPhase(task, SchedulingPhase::Parked);
            setWait(task, {.cause = WaitCause::NoEndpoint});
        }
    }
}

void Scheduler::cancelUnstarted() {
    for (const TaskId id : state_.tasks.ids()) {
        TaskState* task = state_.tasks.find(id);
        if (task == nullptr || task->phase == SchedulingPhase::Ended || task->checkpointed) {
            continue;
        }
        const auto underWay = [&](const AttemptState& attempt) {
            return attempt.phase == AttemptPhase::Running || (attempt.launched && !state_.isBatch(attempt.endpoint));
        };
        if (std::ranges::none_of(task->attempts, underWay)) {
            endTask(*task, Outcome::Cancelled, 0, {.cause = EndCause::Halted});
        }
    }
}

void Scheduler::closeTask(TaskState& task, Outcome outcome, std::uint32_t attempt, const EndReason& reason) {
    if (task.phase == SchedulingPhase::Waiting) {
        strategy_->withdraw(state_, task);
    }
    const bool fateUnknown = task.phase == SchedulingPhase::Unknown;
    setPhase(task, SchedulingPhase::Ended);
    for (AttemptState& preempted : task.attempts) {
        // A live attempt that was preempted runs on until it can checkpoint, which may be never.
        if (state_.live && preempted.phase == AttemptPhase::Stopping && preempted.stopAs == Exit::Preempted) {
            outbox_.commands.emplace_back(Stop{preempted.id, preempted.stopAs = Exit::Cancelled});
        }
    }
    while (AttemptState* other = task.current()) {
        if (fateUnknown) {
            abandon(task, *other, Exit::Lost);
        } else {
            stopAttempt(task, *other, outcome == Outcome::Completed ? Exit::Superseded : Exit::Cancelled);
        }
    }
    if (!state_.forecasting && state_.functionOf(task.task).training) {
        if (state_.live) {
            sampleLosses(state_, outbox_, task.task);
        }
        state_.models.edit().training().forget(task.task, outcome == Outcome::Completed);
    }
    if (learnsRunTimes()) {
        state_.models.edit().runTimes().taskEnded(task.task, state_.now);
    }
    failedTasks_ += outcome == Outcome::Failed ? 1 : 0;
    if (!state_.evictions.empty()) {
        state_.evictions.erase(task.task.id);
    }
    outbox_.events.emplace_back(state_.now, TaskEnded{task.task.id, outcome, attempt, reason});
    changed_ = true;
    if (task.attempts.empty()) {
        state_.tasks.remove(task.task.id);
    }
}

void Scheduler::endTask(TaskState& task, Outcome outcome, std::uint32_t attempt, const EndReason& reason) {
    const TaskId id = task.task.id;
    closeTask(task, outcome, attempt, reason);
    if (dependencies_.empty()) {
        return;
    }
    // A list rather than recursion: a chain of dependencies may be a million long.
    for (std::vector<TaskId> ended{id}; !ended.empty();) {
        const TaskId earlier = ended.back();
        ended.pop_back();
        for (const TaskId later : dependencies_.takeDependents(earlier)) {
            TaskState* dependent = state_.tasks.find(later);
            if (dependent == nullptr || dependent->phase != SchedulingPhase::Blocked) {
                continue;
            }
            if (outcome != Outcome::Completed) {
                closeTask(*dependent, Outcome::Cancelled, 0, {.cause = EndCause::DependencyFailed, .other = earlier});
                ended.push_back(later);
            } else if (--dependent->unfinishedDependencies == 0) {
                makeReady(*dependent);
            } else if (dependent->wait && dependent->wait->other == earlier) {
                if (const TaskId next = dependencies_.lastUnfinished(dependent->task)) {
                    setWait(*dependent, {.cause = WaitCause::Dependency, .other = next});
                }
            }
        }
    }
}

bool Scheduler::cancel(TaskId id, EndCause cause) {
    TaskState* task = state_.tasks.find(id);
    if (task == nullptr || task->phase == SchedulingPhase::Ended) {
        return false;
    }
    endTask(*task, Outcome::Cancelled, 0, {.cause = cause});
    return true;
}

bool Scheduler::retry(TaskId id) {
    TaskState* task = state_.tasks.find(id);
    if (task == nullptr || task->phase != SchedulingPhase::Unknown) {
        return false;
    }
    setPhase(*task, SchedulingPhase::Placed);
    abandon(*task, *task->current(), Exit::Lost);
    requeue(*task, AttemptKind::Retry);
    return true;
}

void Scheduler::endAll(EndCause cause) {
    // Blocked tasks go last, so that most end with the dependency that held them as their reason.
    for (const bool blockedToo : {false, true}) {
        for (const TaskId id : state_.tasks.ids()) {
            TaskState* task = state_.tasks.find(id);
            if (task == nullptr || task->phase == SchedulingPhase::Ended ||
                (task->phase == SchedulingPhase::Blocked && !blockedToo)) {
                continue;
            }
            if (task->phase == SchedulingPhase::Unknown) {
                endTask(*task, Outcome::Lost, task->current()->id.number, {.cause = EndCause::FateUnknown});
            } else if (cause == EndCause::NoEndpoint && task->wait && task->wait->cause == WaitCause::NodesClosed) {
                endTask(*task, Outcome::Rejected, 0, {.cause = EndCause::NodesClosed});
            } else {
                endTask(*task, cause == EndCause::NoEndpoint ? Outcome::Failed : Outcome::Cancelled, 0,
                        {.cause = cause});
            }
        }
    }
}

} // namespace signalbox
