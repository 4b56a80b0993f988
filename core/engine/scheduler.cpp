#include "core/engine/scheduler.h"

#include "core/model/overloaded.h"

namespace signalbox {

Scheduler::Scheduler(std::shared_ptr<const Catalog> catalog, const StrategyRow& strategy, const Settings& settings,
                     const Priors& priors, std::uint64_t seed, Time start)
    : options_(settings), state_{.now = start,
                                 .seed = seed,
                                 .syncLevel = options_.syncLevelFor(false),
                                 .models = CopyOnWrite(Models(catalog, options_.predictor, priors))},
      needs_(strategy.needs) {
    strategy_ = strategy.make(settings);
    setCatalog(std::move(catalog));
}

void Scheduler::setStrategy(const StrategyRow& strategy, const Settings& settings) {
    strategy_ = strategy.make(settings);
    options_ = EngineOptions(settings);
    options_.maxBackups = state_.forecasting ? 0 : options_.maxBackups;
    state_.syncLevel = options_.syncLevelFor(state_.live);
    state_.models.edit().setOptions(options_.predictor);
    needs_ = strategy.needs;
    bindsEarly_ = false;
    emitEvent(StrategyChanged{strategy.name});
    for (const TaskId id : state_.tasks.ids()) {
        TaskState& task = state_.tasks[id];
        const bool wasWaiting = task.phase == SchedulingPhase::Waiting;
        for (std::size_t i = task.attempts.size(); i-- > 0;) {
            if (AttemptState& attempt = task.attempts[i];
                attempt.phase == AttemptPhase::Queued && task.phase != SchedulingPhase::Unknown) {
                state_.release(attempt);
                attempt.stopAs = Exit::Withdrawn;
                carryOutStop(task, attempt);
            } else if (attempt.holdsRoom()) {
                strategy_->adopt(state_, task, attempt);
            }
        }
        if (wasWaiting) {
            makeReady(task);
        } else if (task.phase == SchedulingPhase::Placed) {
            requeue(task, AttemptKind::Moved);
        }
    }
    topologyChanged();
}

void Scheduler::becomeForecastCopy() {
    explained_ = paused_ = false;
    state_.forecasting = true;
    options_.maxBackups = 0;
    for (const AttemptId id : submittedAhead()) {
        state_.tasks[id.task].attempt(id.number)->launched = false;
    }
    for (const auto& [ticket, transfer] : transfers_) {
        commands_.emplace_back(transfer.command);
    }
    commands_.insert(commands_.end(), probes_.begin(), probes_.end());
}

void Scheduler::report(const Report& report) {
    std::visit(Overloaded{
                   [&](const Imported& imported) {
                       if (explained_) {
                           const GroupId group = (*state_.catalog)[imported.endpoint].groupId;
                           state_.models.edit().learnImport(imported.package, group, imported.time);
                       }
                   },
                   [&](const Progress& progress) {
                       const AttemptState* attempt = state_.tasks.find(progress.attempt);
                       if (attempt != nullptr && attempt->launched) {
                           TaskState& task = state_.tasks[progress.attempt.task];
                           task.steps = progress.steps;
                           if (explained_ && state_.functionOf(task.task).training) {
                               state_.models.edit().training().learn(task.task, attempt->allocation, progress);
                           }
                           strategy_->progressed(state_, task, progress);
                       }
                   },
                   [&](const Probed& probed) {
                       const auto probe = std::ranges::find_if(probes_, [&](const Probe& sent) {
                           return sent.task.function == probed.function && sent.servers == probed.servers &&
                                  sent.workers == probed.workers;
                       });
                       if (probe != probes_.end()) {
                           probes_.erase(probe);
                       }
                       // A rollout learns this too, because the strategy waits for it.
                       state_.models.edit().training().learn(probed);
                       strategy_->probed(state_, probed);
                       changed_ = true;
                   },
                   [&](const NodeMeasured& measured) { emitEvent(measured); },
                   [&](const Note& note) { emitEvent(note); },
                   [&](const auto& other) { handle(other); },
               },
               report);
}

bool Scheduler::planIsDue() const {
    return !paused_ && (changed_ || (state_.tasks.size() > dormant_ && strategy_->nextWake() <= state_.now));
}

Time Scheduler::nextWake() const {
    if (paused_) {
        return never;
    }
    if (changed_ || !toDispatch_.empty()) {
        return state_.now;
    }
    return std::min(timers_.empty() ? never : timers_.top().at,
                    state_.tasks.size() > dormant_ ? strategy_->nextWake() : never);
}

void Scheduler::pass() {
    if (paused_) {
        return;
    }
    fireTimers();
    if (std::exchange(reviewDue_, false)) {
        reviewWaiting();
    }
    dispatchAll();
    if (planIsDue()) {
        changed_ = false;
        Plan plan(state_, steps_, explained_);
        strategy_->plan(state_, plan);
        commit(plan);
    }
}

void Scheduler::fireTimers() {
    while (!timers_.empty() && timers_.top().at <= state_.now) {
        const Timer timer = timers_.top();
        timers_.pop();
        // A timer is never removed, so each checks that it is still the one in force.
        if (timer.alarm == Alarm::Late) {
            const AttemptState* attempt = state_.tasks.find(timer.attempt);
            if (attempt != nullptr && attempt->lateAt == timer.at) {
                backUp(timer.attempt);
            }
        } else if (timer.alarm == Alarm::Silence && watches_[timer.endpoint].deadAt == timer.at) {
            declareDead(timer.endpoint);
        } else if (timer.alarm == Alarm::Probation && watches_[timer.endpoint].probationAt == timer.at) {
            endQuarantine(timer.endpoint);
        }
    }
}

void Scheduler::commit(const Plan& plan) {
    plan.validate();
    // Shrinking comes before growing, so that no node is over capacity between two events.
    for (const bool shrinking : {true, false}) {
        for (const Plan::Resized& resized : steps_.resizes) {
            if ((resized.allocation.held().memory < resized.previous.held().memory) == shrinking &&
                state_.tasks.find(resized.attempt)->launched) {
                occupied_.refund(resized.previous);
                occupied_.charge(resized.allocation);
                commands_.emplace_back(Resize{resized.attempt, resized.allocation});
                emitEvent(AttemptResized{resized.attempt, resized.allocation});
            }
        }
    }
    for (const Plan::Bound& bound : steps_.bindings) {
        commitBinding(bound);
    }
    for (const AttemptId id : steps_.stops) {
        TaskState& task = state_.tasks[id.task];
        wakeQueues(*task.attempt(id.number));
        carryOutStop(task, *task.attempt(id.number));
    }
    for (Probe& probe : steps_.probes) {
        commands_.emplace_back(probes_.emplace_back(std::move(probe)));
    }
    for (const TaskWaiting& waiting : steps_.waits) {
        if (state_.tasks[waiting.task].phase == SchedulingPhase::Waiting) {
            emitEvent(waiting);
        }
    }
    for (PolicySample& sample : steps_.samples) {
        emitEvent(std::move(sample));
    }
    dispatchAll();
    if (explained_) {
        for (const Plan::Bound& bound : steps_.bindings) {
            explainQueued(bound.attempt);
        }
    }
    steps_.clear();
}

void Scheduler::commitBinding(const Plan::Bound& bound) {
    TaskState& task = state_.tasks[bound.attempt.task];
    AttemptState& attempt = *task.attempt(bound.attempt.number);
    if (attempt.phase == AttemptPhase::Queued) {
        bindsEarly_ = true;
        toDispatch_.push_back(attempt.endpoint);
    } else {
        reserved_.push_back(attempt.id);
    }
    if (explained_) {
        const GroupId group = (*state_.catalog)[attempt.endpoint].groupId;
        const bool reliable = bound.eta != never && state_.models->runTimeModel(task.task.function, group).learned();
        emitEvent(AttemptBound{attempt.id, attempt.endpoint, attempt.kind, reliable, bound.eta, bound.choice});
        if (reliable) {
            watchLateness(task, attempt, state_.now, bound.eta);
        }
    }
    if (!task.task.details().files.empty() && attempt.phase != AttemptPhase::Stopping) {
        stageFiles(task, attempt);
    }
}

void Scheduler::explainQueued(AttemptId id) {
    const AttemptState* attempt = state_.tasks.find(id);
    if (attempt != nullptr && attempt->kind != AttemptKind::Backup) {
        if (attempt->transfers > 0) {
            setWait(state_.tasks[id.task],
                    {.cause = WaitCause::Files, .endpoint = attempt->endpoint, .until = attempt->filesDue});
        } else if (attempt->phase == AttemptPhase::Queued && !attempt->launched) {
            setWait(state_.tasks[id.task], {.cause = WaitCause::EndpointQueue, .endpoint = attempt->endpoint});
        }
    }
}

void Scheduler::watchLateness(const TaskState& task, AttemptState& attempt, Time from, Time eta) {
    // A prediction of next to nothing must not make every task late.
    constexpr Duration leastExpected = std::chrono::milliseconds(100);
    if (task.backups < options_.maxBackups && task.task.repeatable) {
        const Duration expected = std::max(eta - from, leastExpected);
        attempt.lateAt = after(from, fromSeconds(options_.backupDelay * toSeconds(expected)) + Duration(1));
        timers_.push({.at = attempt.lateAt, .alarm = Alarm::Late, .attempt = attempt.id});
    }
}

void Scheduler::backUp(AttemptId late) {
    TaskState& task = state_.tasks[late.task];
    // Only the newest copy is judged: an older one has had its backup.
    if (task.phase != SchedulingPhase::Placed || task.current()->id != late || task.backups >= options_.maxBackups) {
        return;
    }
    Plan plan(state_, steps_, explained_);
    plan.allowBackup(late.task);
    strategy_->backUp(state_, task, plan);
    if (task.current()->id != late) {
        ++task.backups;
        for (Plan::Bound& bound : steps_.bindings) {
            bound.choice.rule = Rule::Backup;
        }
    } else if (AttemptState& attempt = *task.current(); state_.endpoints.size() > 1) {
        // No endpoint could take one now. Look again when it is twice as late.
        attempt.lateAt = after(state_.now, state_.now - attempt.bound);
        timers_.push({.at = attempt.lateAt, .alarm = Alarm::Late, .attempt = late});
    }
    commit(plan);
}

} // namespace signalbox
