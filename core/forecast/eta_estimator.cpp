#include "core/forecast/eta_estimator.h"

namespace signalbox {
namespace {

/// Beliefs about each task and a copy of the scheduler would treble the memory of a live run's queue.
bool isTooLongToRunAhead(const State& state) {
    constexpr std::size_t longest = 50'000;
    return state.live && state.tasks.size() > longest;
}

/// Nothing if the task was not asked about, or would not complete.
std::optional<Rollout::Times> timesIn(const Rollout& rollout, const EtaRequest& question) {
    const auto found = rollout.times().find(question.task);
    if (found == rollout.times().end() || found->second.finish == never) {
        return std::nullopt;
    }
    return Rollout::Times{std::min({question.start, found->second.start, found->second.finish}), found->second.finish};
}

double secondsFrom(Time at, Time until) {
    return std::max(0.0, toSeconds(until - at));
}

/// One rollout can turn on which of two tasks happens to end first. The median of several does not.
double steadiedWait(const RolloutBatch& ahead, const EtaRequest& question, double wait) {
    constexpr double trust = 0.6; // So few samples have noise of their own.
    absl::InlinedVector<double, 8> waits{wait};
    for (const Rollout& future : ahead.sampled) {
        if (const std::optional<Rollout::Times> times = timesIn(future, question)) {
            waits.push_back(secondsFrom(ahead.at, times->start));
        }
    }
    std::ranges::sort(waits);
    return std::lerp(wait, waits[waits.size() / 2], trust);
}

} // namespace

void EtaEstimator::observe(const Scheduler& scheduler, std::vector<Event>& events, std::size_t first) {
    const State& state = scheduler.state();
    reshapes_ = reshapes(scheduler);
    arrived_.clear();
    const bool tooLong = isTooLongToRunAhead(state);
    std::size_t endings = 0;
    for (const Event& event : std::span(events).subspan(first)) {
        if (tooLong && std::holds_alternative<TaskArrived>(event.what)) {
            continue; // It is taken up when it starts, or when the queue is shorter.
        }
        tracker_.observe(state, event);
        formula_.observe(event);
        if (const auto* arrived = std::get_if<TaskArrived>(&event.what)) {
            arrived_.push_back(arrived->task);
        } else if (const auto* started = std::get_if<AttemptStarted>(&event.what); started != nullptr && !reshapes_) {
            // A start that is learned only with the end is followed by it.
            const auto* end = &event == &events.back() ? nullptr : std::get_if<AttemptEnded>(&std::next(&event)->what);
            const bool late = state.live && end != nullptr && end->attempt == started->attempt;
            calibration_.delayEnded(started->attempt.task, late ? event.at - end->runTime : event.at);
        } else if (const auto* ended = std::get_if<TaskEnded>(&event.what)) {
            calibration_.ended(ended->task, event.at, ended->outcome == Outcome::Completed);
            told_.erase(ended->task);
            ++endings;
        }
    }
    if (events.size() > first) {
        const double effort = effortOfInstant(scheduler) + static_cast<double>(arrived_.size());
        budget_.earn(effort, arrived_.size());
        extrasBudget_.earn(effort, arrived_.size());
    }
    const Outbox out{events, state.now};
    for (const TaskId id : arrived_) {
        if (const TaskState* task = state.tasks.find(id); task != nullptr && task->phase != SchedulingPhase::Ended) {
            greet(state, *task, out);
        }
    }
    formula_.endStep();
    if (tooLong) {
        predictByThroughput(state, endings, events);
        return;
    }
    throughput_.reset();
    if (source_ == EtaSource::Formula &&
        budget_.refreshIsDue(static_cast<double>(state.tasks.size() + state.endpoints.size()))) {
        refreshByFormula(state, out);
    }
}

void EtaEstimator::predictByThroughput(const State& state, std::size_t ended, std::vector<Event>& events) {
    if (!throughput_) {
        throughput_.emplace();
        pending_.clear();
    }
    if (const std::optional<Time> end = throughput_->predictEnd(state.now, ended, state.tasks.size())) {
        events.emplace_back(state.now, RunPredicted{{*end}});
    }
}

EtaRequest EtaEstimator::ask(const State& state, const TaskState& task) const {
    EtaRequest question{.task = task.task.id,
                        .share = dominantShare(*state.catalog, task.task.request),
                        .run = tracker_.runTime(state, task),
                        .limit = task.task.timeLimit};
    if (const AttemptState* attempt = task.current(); attempt != nullptr && attempt->phase == AttemptPhase::Running) {
        question.start = attempt->since;
    }
    return question;
}

void EtaEstimator::greet(const State& state, const TaskState& task, const Outbox& out) {
    const FormulaEtas::Times formula = formula_.onArrival(state, task);
    if (formula.finish != never) {
        tell({task.task.id, EtaSource::Formula, true, false, formula.start, {formula.finish}}, out);
    }
    EtaRequest question = ask(state, task);
    if (source_ == EtaSource::Formula || (source_ == EtaSource::Forecast ? !question.run : question.limit == forever)) {
        return;
    }
    question.onArrival = true;
    question.roughStart = formula.start;
    if (task.phase == SchedulingPhase::Placed) {
        // An endpoint's queue is served in order, so the formula has all that a rollout would find.
        question.start = formula.start;
    } else {
        waits_.admit(question.share *
                     (source_ == EtaSource::Forecast ? question.run->median() : toSeconds(question.limit)));
    }
    if ((question.start == never || reshapes_) && budget_.allows()) {
        pending_.push_back(question);
    } else {
        answerFromOthers(question, out);
    }
}

void EtaEstimator::answerFromOthers(const EtaRequest& question, const Outbox& out) {
    const bool settled = question.start != never;
    const double wait = settled
                            ? secondsFrom(out.now, question.start)
                            : waits_.wait(out.now, question.share).value_or(secondsFrom(out.now, question.roughStart));
    if (source_ == EtaSource::Requested) {
        tellByLimit(question, out.now, wait, out);
        return;
    }
    RawEta raw{.delay = wait, .run = *question.run, .share = question.share, .shared = !settled};
    if (reshapes_) {
        raw = {.delay = wait + raw.run.median() * waits_.stretch(question.share), .share = raw.share, .shared = true};
    }
    tellLearned(question, out.now, wait, raw, out);
    tellByLimit(question, out.now, settled ? wait : wait * limitWaits_ / learnedWaits_, out);
}

std::unique_ptr<RolloutBatch> EtaEstimator::prepare(const Scheduler& scheduler) {
    // Predicting a task's run time costs about as much as simulating five starts.
    constexpr double effortOfBelief = 5;
    constexpr std::uint32_t futures = 4;
    constexpr std::size_t fewTasks = 64;
    const State& state = scheduler.state();
    const double wholeCost = static_cast<double>(state.tasks.size()) * effortOfInstant(scheduler) +
                             static_cast<double>(state.endpoints.size()) / 4;
    const bool whole = source_ != EtaSource::Formula && state.tasks.size() > 0 && budget_.refreshIsDue(wholeCost);
    if (isTooLongToRunAhead(state) || (!whole && pending_.empty())) {
        return nullptr;
    }
    auto ahead = std::make_unique<RolloutBatch>();
    ahead->at = state.now;
    ahead->whole = whole;
    ahead->questions = std::exchange(pending_, {});
    budget_.spend(effortOfBelief * static_cast<double>(tracker_.updatePredictions(state)));
    const bool extras = source_ == EtaSource::Forecast && !ahead->questions.empty() && extrasBudget_.allows();
    if (source_ == EtaSource::Requested ||
        (extras && std::ranges::any_of(ahead->questions, [](const EtaRequest& q) { return q.limit != forever; }))) {
        ahead->byLimits.emplace(scheduler, tracker_.limits(state));
    }
    if (extras && !reshapes_ && state.tasks.size() < fewTasks && extrasBudget_.isAmple()) {
        for (std::uint32_t future = 0; future < futures; ++future) {
            ahead->sampled.emplace_back(scheduler, tracker_.sample(state, future, futures));
        }
    }
    if (whole) {
        budget_.refreshed();
        state.tasks.forEach([&](const TaskState& task) {
            if (task.phase != SchedulingPhase::Ended) {
                ahead->questions.push_back(ask(state, task));
            }
        });
    }
    if (source_ == EtaSource::Forecast &&
        std::ranges::any_of(ahead->questions, [](const EtaRequest& q) { return q.run.has_value(); })) {
        ahead->learned.emplace(scheduler, tracker_.expectations(state));
    }
    return ahead;
}

void EtaEstimator::publish(const RolloutBatch& ahead, Time now, std::vector<Event>& events) {
    for (const Rollout& future : ahead.sampled) {
        extrasBudget_.spend(future.effort());
    }
    if (ahead.learned) {
        budget_.spend(ahead.learned->effort());
        answerLearned(ahead, {events, now});
    }
    if (ahead.byLimits) {
        (source_ == EtaSource::Requested ? budget_ : extrasBudget_).spend(ahead.byLimits->effort());
        answerByLimits(ahead, {events, now});
    }
}

void EtaEstimator::answerLearned(const RolloutBatch& ahead, const Outbox& out) {
    Estimate end{Time::min(), Time::min(), Time::min()};
    for (const EtaRequest& question : ahead.questions) {
        const std::optional<Rollout::Times> times = timesIn(*ahead.learned, question);
        if (!question.run || !times || !tracker_.isUnfinished(question.task)) {
            continue;
        }
        double wait = secondsFrom(ahead.at, times->start);
        const double left = secondsFrom(ahead.at, times->finish) - wait;
        RawEta raw{.delay = wait + left, .share = question.share};
        if (!reshapes_) {
            raw.delay = wait = question.onArrival ? steadiedWait(ahead, question, wait) : wait;
            std::ranges::transform(question.run->values, raw.run.values.begin(),
                                   [&](double run) { return std::max(0.0, left + run - question.run->median()); });
        }
        const Estimate finish = tellLearned(question, ahead.at, wait, raw, out);
        end = {std::max(end.expected, finish.expected), std::max(end.low, finish.low), std::max(end.high, finish.high)};
        if (!question.onArrival) {
            continue;
        }
        waits_.record(ahead.at, question.share, wait, question.run->median() > 0 ? left / question.run->median() : 1);
        if (!ahead.byLimits) {
            tellByLimit(question, ahead.at, wait * limitWaits_ / learnedWaits_, out);
        } else if (const std::optional<Rollout::Times> byLimit = timesIn(*ahead.byLimits, question)) {
            constexpr double kept = 0.98;
            limitWaits_ = kept * limitWaits_ + secondsFrom(ahead.at, byLimit->start) + 1e-6;
            learnedWaits_ = kept * learnedWaits_ + wait + 1e-6;
        }
    }
    if (ahead.whole && end.expected != Time::min()) {
        out.events.emplace_back(out.now, RunPredicted{end});
    }
}

void EtaEstimator::answerByLimits(const RolloutBatch& ahead, const Outbox& out) {
    Time end = Time::min();
    for (const EtaRequest& question : ahead.questions) {
        const std::optional<Rollout::Times> times = timesIn(*ahead.byLimits, question);
        if (question.limit == forever || !times || !tracker_.isUnfinished(question.task)) {
            continue;
        }
        if (question.onArrival && source_ == EtaSource::Requested) {
            waits_.record(ahead.at, question.share, secondsFrom(ahead.at, times->start), 1);
        }
        tell({question.task, EtaSource::Requested, question.onArrival, false, times->start, {times->finish}}, out);
        end = std::max(end, times->finish);
    }
    if (ahead.whole && source_ == EtaSource::Requested && end != Time::min()) {
        out.events.emplace_back(out.now, RunPredicted{{end}});
    }
}

void EtaEstimator::refreshByFormula(const State& state, const Outbox& out) {
    budget_.refreshed();
    Time end = Time::min();
    for (const EndpointId endpoint : state.endpoints.ids()) {
        const GroupId group = (*state.catalog)[endpoint].groupId;
        projectEndpoint(state, endpoint, [&](const TaskState& task, Time start, Time finish) {
            if (state.models->deltaPredictor(task.task.function, group).measured()) {
                tell({task.task.id, EtaSource::Formula, false, false, start, {finish}}, out);
                end = std::max(end, finish);
            }
        });
    }
    if (end != Time::min()) {
        out.events.emplace_back(out.now, RunPredicted{{end}});
    }
}

Estimate EtaEstimator::tellLearned(const EtaRequest& question, Time at, double wait, const RawEta& raw,
                                   const Outbox& out) {
    const Estimate finish = calibration_.finish(at, raw);
    if (question.onArrival) {
        calibration_.promise(question.task, at, raw, finish);
    }
    const Time start =
        wait > 0 && !reshapes_ ? calibration_.start(at, raw) : std::min(question.start, after(at, fromSeconds(wait)));
    tell({question.task, EtaSource::Forecast, question.onArrival, false, start, finish}, out);
    return finish;
}

void EtaEstimator::tellByLimit(const EtaRequest& question, Time at, double wait, const Outbox& out) {
    if (question.limit != forever) {
        const Time start = after(at, fromSeconds(wait));
        tell({question.task, EtaSource::Requested, true, false, start, {after(start, question.limit)}}, out);
    }
}

void EtaEstimator::tell(TaskPredicted eta, const Outbox& out) {
    // A refresh is sent only if it moves the ETA by more than one part in this many of the time left.
    constexpr int noticeable = 20;
    eta.baseline = eta.source != source_;
    if (eta.baseline && !eta.onArrival) {
        return;
    }
    if (!eta.baseline) {
        Time& told = told_[eta.task];
        if (!eta.onArrival &&
            std::chrono::abs(eta.finish.expected - told) <= (eta.finish.expected - out.now) / noticeable) {
            return;
        }
        told = eta.finish.expected;
    }
    out.events.emplace_back(out.now, eta);
}

} // namespace signalbox
