#include "core/engine/scheduler.h"

#include "core/model/overloaded.h"

namespace signalbox {

Scheduler::Scheduler(std::shared_ptr<const Catalog> catalog, const StrategyRow& strategy, const Settings& settings,
                     const Priors& priors, std::uint64_t seed, Time start)
    : options_(settings), state_{.now = start,
                                 .seed = seed,
                                 .syncLevel = options_.syncLevelFor(false),
                                 .restartCost = options_.restartCost,
                                 .models = CopyOnWrite(Models(catalog, options_.predictor, priors))},
      needs_(strategy.needs) {
    strategy_ = strategy.make(settings);
    setCatalog(std::move(catalog));
}

void Scheduler::setStrategy(const StrategyRow& strategy, const Settings& settings) {
    strategy_ = strategy.make(settings);
    const std::optional<EtaSource> eta = options_.eta; // A simulation's forecaster keeps the one that it began with.
    options_ = EngineOptions(settings);
    options_.eta = eta;
    state_.syncLevel = options_.syncLevelFor(state_.live);
    state_.restartCost = options_.restartCost;
    state_.models.edit().setOptions(options_.predictor);
    needs_ = strategy.needs;
    usesEndpointQueues_ = false;
    outbox_.publish(state_, StrategyChanged{strategy.name});
    for (const TaskId id : state_.tasks.ids()) {
        TaskState& task = state_.tasks[id];
        const bool wasWaiting = task.phase == SchedulingPhase::Waiting;
        for (std::size_t i = task.attempts.size(); i-- > 0;) {
            if (AttemptState& attempt = task.attempts[i];
                attempt.phase == AttemptPhase::Queued && task.phase != SchedulingPhase::Unknown) {
                state_.release(attempt);
                attempt.stopAs = Exit::Withdrawn;
                carryOutStop(task, attempt);
            } else if (attempt.holdsRoom() && attempt.id.isProbe()) {
                state_.release(attempt);
                attempt.stopAs = attempt.launched ? Exit::Cancelled : Exit::Withdrawn;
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

void Scheduler::setPaused(bool paused) {
    paused_ = paused;
    for (const AttemptId id : paused ? submittedAhead(state_) : std::vector<AttemptId>()) {
        TaskState& task = state_.tasks[id.task];
        if (task.phase == SchedulingPhase::Placed) {
            stopAttempt(task, *task.attempt(id.number), Exit::Withdrawn);
            requeue(task, AttemptKind::Moved);
        }
    }
}

void Scheduler::setBatchForecast(EndpointId endpoint, std::shared_ptr<const BatchForecast> forecast) {
    state_.batchForecasts.resize(state_.endpoints.size());
    state_.batchForecasts[endpoint] = std::move(forecast);
    state_.endpoints[endpoint].projectionValid = false;
    changed_ = true;
}

void Scheduler::becomeForecastCopy() {
    paused_ = false;
    state_.forecasting = true;
    state_.replicas = CopyOnWrite(Replicas(state_.replicas));
    for (const AttemptId id : submittedAhead(state_)) {
        state_.tasks[id.task].attempt(id.number)->launched = false;
    }
    staging_.resend(outbox_);
}

void Scheduler::report(const Report& report) {
    std::visit(
        Overloaded{
            [&](const Imported& imported) {
                if (!state_.forecasting) {
                    state_.models.edit().learnImport(imported.package, state_.groupOf(imported.endpoint),
                                                     imported.time);
                }
            },
            [&](const Progress& progress) {
                const auto [task, attempt] = state_.tasks.findWithTask(progress.attempt);
                if (attempt != nullptr && attempt->launched) {
                    task->steps = stepsIn(*task, progress);
                    if (!state_.forecasting && state_.functionOf(task->task).training) {
                        state_.models.edit().training().learn(task->task, attempt->allocation, progress);
                    }
                    strategy_->progressed(state_, *task, progress);
                }
            },
            [&](const Silent& silent) { health_.silent(silent.endpoint, silent.lastHeard, options_.heartbeatTimeout); },
            [&](const WarmthChanged& changed) { setWarmth(state_, outbox_, changed.endpoint, changed.warmth); },
            [&](const NodeMeasured& measured) { outbox_.publish(state_, measured); },
            [&](const Note& note) { outbox_.publish(state_, note); },
            [&](const auto& other) { handle(other); },
        },
        report);
}

bool Scheduler::planIsDue() const {
    return !paused_ && (changed_ || (state_.tasks.size() > dormant_ && strategy_->nextWake() <= state_.now));
}

Time Scheduler::nextWake() const {
    const Time forPilots = std::min(pilots_.nextWake(), nextCheckpoint_);
    if (paused_) {
        return forPilots;
    }
    if (changed_ || dispatcher_.hasWokenQueues()) {
        return state_.now;
    }
    return std::min({forPilots, health_.nextTimer(), lateTimers_.next(),
                     state_.tasks.size() > dormant_ ? strategy_->nextWake() : never});
}

void Scheduler::pass() {
    if (!paused_) {
        startWhatCanStart();
    }
    if (!pilots_.empty()) {
        reviewPilots();
    }
}

void Scheduler::startWhatCanStart() {
    fireTimers();
    if (options_.haltAfter > 0 && failedTasks_ >= options_.haltAfter && changed_) {
        cancelUnstarted();
    }
    if (std::exchange(reviewDue_, false)) {
        reviewWaiting();
    }
    dispatcher_.dispatch(state_, outbox_);
    if (planIsDue()) {
        changed_ = false;
        Plan plan(state_, steps_);
        strategy_->plan(state_, plan);
        commit(plan);
    }
}

void Scheduler::fireTimers() {
    const auto isDue = [&](Time at) { return at != never && at <= state_.now; };
    while (isDue(std::min(health_.nextTimer(), lateTimers_.next()))) {
        if (lateTimers_.next() < health_.nextTimer()) {
            const auto [at, id] = lateTimers_.pop();
            if (const AttemptState* attempt = state_.tasks.find(id); attempt != nullptr && attempt->lateAt == at) {
                backUp(id);
            }
        } else if (const std::optional<EndpointHealth::Expiry> expiry = health_.popTimer()) {
            if (expiry->first == EndpointHealth::Timeout::Silence) {
                declareDead(expiry->second);
            } else {
                endQuarantine(expiry->second);
            }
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
                dispatcher_.occupied().refund(resized.previous);
                dispatcher_.occupied().charge(resized.allocation);
                outbox_.commands.emplace_back(Resize{resized.attempt, resized.allocation});
                outbox_.publish(state_, AttemptResized{resized.attempt, resized.allocation});
            }
        }
    }
    for (const Plan::Bound& bound : steps_.bindings) {
        commitBinding(bound);
    }
    for (const AttemptId id : steps_.stops) {
        TaskState& task = state_.tasks[id.task];
        dispatcher_.wakeQueues(state_, *task.attempt(id.number));
        carryOutStop(task, *task.attempt(id.number));
    }
    for (const TaskWaiting& waiting : steps_.waits) {
        if (state_.tasks[waiting.task].phase == SchedulingPhase::Waiting) {
            outbox_.publish(state_, waiting);
        }
    }
    for (const auto& [task, other] : steps_.cancellations) {
        endTask(state_.tasks[task], Outcome::Cancelled, 0, {.cause = EndCause::Preempted, .other = other});
    }
    for (PolicySample& sample : steps_.samples) {
        outbox_.publish(state_, std::move(sample));
    }
    for (Note& warning : steps_.warnings) {
        outbox_.publish(state_, std::move(warning));
    }
    dispatcher_.dispatch(state_, outbox_);
    if (!state_.forecasting) {
        for (const Plan::Bound& bound : steps_.bindings) {
            explainQueued(bound.attempt);
        }
    }
    steps_.clear();
}

void Scheduler::commitBinding(const Plan::Bound& bound) {
    TaskState& task = state_.tasks[bound.attempt.task];
    AttemptState& attempt = *task.attempt(bound.attempt.number);
    usesEndpointQueues_ = usesEndpointQueues_ || attempt.phase == AttemptPhase::Queued;
    dispatcher_.consider(attempt);
    if (!state_.forecasting) {
        // One that began as a trainer goes on as one, whatever the strategy has become.
        attempt.mayTrain = state_.live && task.task.request.gpus > Gpus{} &&
                           (needs().gpus || task.checkpointed || task.measured || task.inheritsStages);
        const GroupId group = state_.groupOf(attempt.endpoint);
        const bool reliable = bound.eta != never && state_.models->deltaPredictor(task.task.function, group).learned();
        outbox_.publish(state_,
                        AttemptBound{attempt.id, attempt.endpoint, attempt.kind, reliable, bound.eta, bound.choice});
        if (reliable && mayBackUp(task)) {
            watchLateness(attempt, state_.now, bound.eta);
        }
    }
    if (!task.task.details().files.empty() && attempt.phase != AttemptPhase::Stopping) {
        staging_.start(state_, outbox_, task.task, attempt);
    }
}

void Scheduler::explainQueued(AttemptId id) {
    const AttemptState* attempt = state_.tasks.find(id);
    if (attempt != nullptr && attempt->kind != AttemptKind::Backup) {
        if (attempt->transfers > 0) {
            setWait(state_.tasks[id.task],
                    {.cause = WaitCause::Files, .endpoint = attempt->endpoint, .until = attempt->filesDue});
        } else if (id.isProbe()) {
            setWait(state_.tasks[id.task], {.cause = WaitCause::Exploring});
        } else if (attempt->phase == AttemptPhase::Queued && !attempt->launched) {
            setWait(state_.tasks[id.task], {.cause = WaitCause::EndpointQueue, .endpoint = attempt->endpoint});
        }
    }
}

bool Scheduler::mayBackUp(const TaskState& task) const {
    return task.backups < options_.maxBackups && task.task.repeatable && !state_.forecasting &&
           std::ranges::none_of(task.attempts, &AttemptId::isProbe, &AttemptState::id);
}

void Scheduler::watchLateness(AttemptState& attempt, Time from, Time eta) {
    // A prediction of next to nothing must not make every task late.
    constexpr Duration leastExpected = std::chrono::milliseconds(100);
    const Duration expected = std::max(eta - from, leastExpected);
    attempt.lateAt = after(from, fromSeconds(options_.backupDelay * toSeconds(expected)) + Duration(1));
    lateTimers_.add(attempt.lateAt, attempt.id);
}

void Scheduler::backUp(AttemptId late) {
    TaskState& task = state_.tasks[late.task];
    // Only the newest attempt counts: an older one already has a backup.
    if (task.phase != SchedulingPhase::Placed || task.current()->id != late || !mayBackUp(task)) {
        return;
    }
    Plan plan(state_, steps_);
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
        lateTimers_.add(attempt.lateAt, late);
    }
    commit(plan);
}

} // namespace signalbox
