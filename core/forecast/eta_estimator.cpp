#include "core/forecast/eta_estimator.h"

namespace signalbox {
namespace {

/// A prediction for each task and a copy of the scheduler would treble the memory of a live run's queue.
bool isTooLongToRunAhead(const State& state) {
    constexpr std::size_t longest = 50'000;
    return state.live && state.tasks.size() > longest;
}

/// Nothing if the task was not asked about, or would not complete.
std::optional<Rollout::Times> timesIn(const Rollout& rollout, const EtaRequest& request) {
    const auto found = rollout.times().find(request.task);
    if (found == rollout.times().end() || found->second.finish == never) {
        return std::nullopt;
    }
    return Rollout::Times{std::min({request.start, found->second.start, found->second.finish}), found->second.finish};
}

double secondsFrom(Time at, Time until) {
    return std::max(0.0, toSeconds(until - at));
}

/// Without its run time.
RawEta rawEtaOf(const EtaRequest& request, Time at, double delay) {
    return {.delay = delay,
            .share = request.share,
            .evidence = request.evidence,
            .doubtAhead = request.doubtAhead,
            .longest = request.limit == forever ? forever : request.limit - (at - std::min(request.start, at))};
}

/// The task's distribution, moved so that its median is what a rollout found.
Quantiles runTimeLeft(const EtaRequest& request, Time at, double left) {
    // If it has yet to run, the difference is that of the hardware on which the rollout put it.
    const bool scaled = request.start >= at && request.run->median() > 0;
    Quantiles result;
    std::ranges::transform(request.run->values, result.values.begin(), [&](double run) {
        return scaled ? run * (left / request.run->median()) : std::max(0.0, left + run - request.run->median());
    });
    return result;
}

/// One rollout can turn on which of two tasks happens to end first. The median of several does not.
double smoothedWait(const RolloutBatch& batch, const EtaRequest& request, double wait) {
    constexpr double weightOfMedian = 0.6; // Not 1, as so few samples have noise of their own.
    absl::InlinedVector<double, 8> waits{wait};
    for (const Rollout& sample : batch.sampled) {
        if (const std::optional<Rollout::Times> times = timesIn(sample, request)) {
            waits.push_back(secondsFrom(batch.at, times->start));
        }
    }
    std::ranges::sort(waits);
    return std::lerp(wait, waits[waits.size() / 2], weightOfMedian);
}

} // namespace

void EtaEstimator::observe(const Scheduler& scheduler, std::vector<Event>& events, std::size_t first) {
    const State& state = scheduler.state();
    if (!std::exchange(begun_, true)) {
        loadCalibration(state.models->savedCalibration());
    }
    reallocates_ = reallocates(scheduler);
    arrived_.clear();
    const bool tooLong = isTooLongToRunAhead(state);
    std::size_t endings = 0;
    for (const Event& event : std::span(events).subspan(first)) {
        if (tooLong && std::holds_alternative<TaskArrived>(event.what)) {
            continue; // It is tracked from when it starts, or when the queue is shorter.
        }
        tracker_.observe(state, event);
        formula_.observe(event);
        if (const auto* arrived = std::get_if<TaskArrived>(&event.what)) {
            arrived_.push_back(arrived->task);
        } else if (const auto* started = std::get_if<AttemptStarted>(&event.what);
                   started != nullptr && !started->attempt.isProbe()) {
            // Some back ends report a start only together with the end, whose run time then dates it.
            const auto* end = &event == &events.back() ? nullptr : std::get_if<AttemptEnded>(&std::next(&event)->what);
            const bool late = state.live && end != nullptr && end->attempt == started->attempt;
            const Time start = late ? event.at - end->runTime : event.at;
            calibration_.started(started->attempt.task, start);
            if (!reallocates_) {
                calibration_.delayEnded(started->attempt.task, start);
            }
        } else if (const auto* ended = std::get_if<TaskEnded>(&event.what)) {
            calibration_.ended(ended->task, event.at, ended->outcome == Outcome::Completed);
            lastSent_.erase(ended->task);
            ++endings;
        }
    }
    const bool queuesChanged = batchForecasts_ != state.batchForecasts;
    if (queuesChanged) {
        batchForecasts_ = state.batchForecasts;
        budget_.refreshSoon();
    }
    if (events.size() > first || queuesChanged) {
        const double effort = effortOfInstant(scheduler) + static_cast<double>(arrived_.size());
        budget_.earn(effort, arrived_.size());
        extrasBudget_.earn(effort, arrived_.size());
    }
    const EventSink out{events, state.now};
    for (const TaskId id : arrived_) {
        if (const TaskState* task = state.tasks.find(id); task != nullptr && task->phase != SchedulingPhase::Ended) {
            predictOnArrival(state, *task, out);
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

std::vector<double> EtaEstimator::savedCalibration() const {
    std::vector<double> numbers;
    if (begun_ && source_ == EtaSource::Forecast) {
        tracker_.limitUse().save(numbers);
        calibration_.save(numbers);
    }
    return numbers;
}

void EtaEstimator::loadCalibration(std::span<const double> numbers) {
    if (numbers.size() > LimitUse::savedSize && calibration_.load(numbers.subspan(LimitUse::savedSize))) {
        tracker_.limitUse().load(numbers.first<LimitUse::savedSize>());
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

EtaRequest EtaEstimator::requestFor(const State& state, const TaskState& task) const {
    EtaRequest request{.task = task.task.id,
                       .share = dominantShare(*state.catalog, task.task.request),
                       .run = tracker_.runTime(state, task),
                       .evidence = tracker_.evidence(task.task.id),
                       .doubtAhead = tracker_.doubtInQueue(),
                       .limit = task.task.timeLimit};
    if (reallocates_ && state.functionOf(task.task).training) {
        // All of its time counts as its delay, which is no surer than its own length.
        request.doubtAhead = std::max(request.doubtAhead, request.evidence.doubt);
    }
    if (const AttemptState* attempt = task.current();
        attempt != nullptr && attempt->phase == AttemptPhase::Running && !attempt->id.isProbe()) {
        request.start = attempt->since;
    }
    return request;
}

void EtaEstimator::predictOnArrival(const State& state, const TaskState& task, const EventSink& out) {
    const FormulaEtas::Times formula = formula_.onArrival(state, task);
    if (formula.finish != never) {
        send({task.task.id, EtaSource::Formula, true, false, {formula.start}, {formula.finish}}, out);
    }
    EtaRequest request = requestFor(state, task);
    if (source_ == EtaSource::Formula || (source_ == EtaSource::Forecast ? !request.run : request.limit == forever)) {
        return;
    }
    request.onArrival = true;
    request.roughStart = formula.start;
    if (task.phase == SchedulingPhase::Placed && task.probesMade == 0) {
        // An endpoint's queue is served in order, so the formula has all that a rollout would find.
        request.start = formula.start;
    } else {
        waits_.admit(request.share *
                     (source_ == EtaSource::Forecast ? request.run->median() : toSeconds(request.limit)));
    }
    if ((request.start == never || reallocates_) && budget_.allows() &&
        (reallocates_ || !waits_.hasTwin(out.now, request))) {
        pending_.push_back(request);
    } else {
        predictWithoutRollout(request, out);
    }
}

void EtaEstimator::predictWithoutRollout(const EtaRequest& request, const EventSink& out) {
    const bool settled = request.start != never;
    const double wait = settled ? secondsFrom(out.now, request.start)
                                : waits_.wait(out.now, request).value_or(secondsFrom(out.now, request.roughStart));
    if (source_ == EtaSource::Requested) {
        sendByLimit(request, out.now, wait, out);
        return;
    }
    RawEta raw = rawEtaOf(request, out.now, wait);
    raw.shared = !settled || reallocates_;
    if (reallocates_) {
        raw.delay += request.run->median() * waits_.stretch(request);
    } else {
        raw.run = *request.run;
    }
    sendLearned(request, out.now, wait, raw, out);
    sendByLimit(request, out.now, settled ? wait : wait * limitWaits_ / learnedWaits_, out);
}

std::unique_ptr<RolloutBatch> EtaEstimator::prepare(const Scheduler& scheduler) {
    // Predicting a task's run time costs about as much as simulating five starts.
    constexpr double effortOfPrediction = 5;
    constexpr std::uint32_t samples = 4;
    constexpr std::size_t fewTasks = 64;
    const State& state = scheduler.state();
    const double wholeCost = static_cast<double>(state.tasks.size()) * effortOfInstant(scheduler) +
                             static_cast<double>(state.endpoints.size()) / 4;
    const bool whole = source_ != EtaSource::Formula && state.tasks.size() > 0 && budget_.refreshIsDue(wholeCost);
    if (isTooLongToRunAhead(state) || (!whole && pending_.empty())) {
        return nullptr;
    }
    auto batch = std::make_unique<RolloutBatch>();
    batch->at = state.now;
    batch->whole = whole;
    batch->requests = std::exchange(pending_, {});
    budget_.spend(effortOfPrediction * static_cast<double>(tracker_.updatePredictions(state)));
    const bool extras = source_ == EtaSource::Forecast && !batch->requests.empty() && extrasBudget_.allows();
    if (source_ == EtaSource::Requested ||
        (extras && std::ranges::any_of(batch->requests, [](const EtaRequest& q) { return q.limit != forever; }))) {
        batch->byLimits.emplace(scheduler, tracker_.limits(state));
    }
    if (extras && !reallocates_ && state.tasks.size() < fewTasks && extrasBudget_.isAmple()) {
        for (std::uint32_t sample = 0; sample < samples; ++sample) {
            batch->sampled.emplace_back(scheduler, tracker_.sample(state, sample, samples));
        }
    }
    if (whole) {
        budget_.refreshed();
        state.tasks.forEach([&](const TaskState& task) {
            if (task.phase != SchedulingPhase::Ended) {
                batch->requests.push_back(requestFor(state, task));
            }
        });
    }
    if (source_ == EtaSource::Forecast &&
        std::ranges::any_of(batch->requests, [](const EtaRequest& q) { return q.run.has_value(); })) {
        batch->learned.emplace(scheduler, tracker_.expectations(state));
    }
    return batch;
}

void EtaEstimator::publish(const RolloutBatch& batch, Time now, std::vector<Event>& events) {
    for (const Rollout& sample : batch.sampled) {
        extrasBudget_.spend(sample.effort());
    }
    if (batch.learned) {
        budget_.spend(batch.learned->effort());
        publishLearned(batch, {events, now});
    }
    if (batch.byLimits) {
        (source_ == EtaSource::Requested ? budget_ : extrasBudget_).spend(batch.byLimits->effort());
        publishByLimits(batch, {events, now});
    }
}

void EtaEstimator::publishLearned(const RolloutBatch& batch, const EventSink& out) {
    Estimate end{Time::min(), Time::min(), Time::min()};
    for (const EtaRequest& request : batch.requests) {
        const std::optional<Rollout::Times> times = timesIn(*batch.learned, request);
        if (!request.run || !times || !tracker_.isUnfinished(request.task)) {
            continue;
        }
        double wait = secondsFrom(batch.at, times->start);
        const double left = secondsFrom(batch.at, times->finish) - wait;
        RawEta raw = rawEtaOf(request, batch.at, wait + left);
        if (!reallocates_) {
            raw.delay = wait = request.onArrival ? smoothedWait(batch, request, wait) : wait;
            raw.run = runTimeLeft(request, batch.at, left);
        }
        const Estimate finish = sendLearned(request, batch.at, wait, raw, out);
        end = {std::max(end.expected, finish.expected), std::max(end.low, finish.low), std::max(end.high, finish.high)};
        if (!request.onArrival) {
            continue;
        }
        waits_.record(batch.at, request, wait, request.run->median() > 0 ? left / request.run->median() : 1);
        if (!batch.byLimits) {
            sendByLimit(request, batch.at, wait * limitWaits_ / learnedWaits_, out);
        } else if (const std::optional<Rollout::Times> byLimit = timesIn(*batch.byLimits, request)) {
            constexpr double kept = 0.98;
            limitWaits_ = kept * limitWaits_ + secondsFrom(batch.at, byLimit->start) + 1e-6;
            learnedWaits_ = kept * learnedWaits_ + wait + 1e-6;
        }
    }
    if (batch.whole && end.expected != Time::min()) {
        out.events.emplace_back(out.now, RunPredicted{end});
    }
}

void EtaEstimator::publishByLimits(const RolloutBatch& batch, const EventSink& out) {
    Time end = Time::min();
    for (const EtaRequest& request : batch.requests) {
        const std::optional<Rollout::Times> times = timesIn(*batch.byLimits, request);
        if (request.limit == forever || !times || !tracker_.isUnfinished(request.task)) {
            continue;
        }
        if (request.onArrival && source_ == EtaSource::Requested) {
            waits_.record(batch.at, request, secondsFrom(batch.at, times->start), 1);
        }
        send({request.task, EtaSource::Requested, request.onArrival, false, {times->start}, {times->finish}}, out);
        end = std::max(end, times->finish);
    }
    if (batch.whole && source_ == EtaSource::Requested && end != Time::min()) {
        out.events.emplace_back(out.now, RunPredicted{{end}});
    }
}

void EtaEstimator::refreshByFormula(const State& state, const EventSink& out) {
    budget_.refreshed();
    Time end = Time::min();
    for (const EndpointId endpoint : state.endpoints.ids()) {
        const GroupId group = state.groupOf(endpoint);
        projectEndpoint(state, endpoint, [&](const TaskState& task, Time start, Time finish) {
            if (state.models->deltaPredictor(task.task.function, group).measured()) {
                send({task.task.id, EtaSource::Formula, false, false, {start}, {finish}}, out);
                end = std::max(end, finish);
            }
        });
    }
    if (end != Time::min()) {
        out.events.emplace_back(out.now, RunPredicted{{end}});
    }
}

Estimate EtaEstimator::sendLearned(const EtaRequest& request, Time at, double wait, const RawEta& raw,
                                   const EventSink& out) {
    const Estimate finish =
        request.onArrival ? calibration_.finishOnArrival(request.task, at, raw) : calibration_.finish(at, raw);
    const Time atOnce = std::min(request.start, at);
    Estimate start{atOnce, atOnce, atOnce};
    if (wait > 0) {
        const double corrected = reallocates_ ? wait : calibration_.correctedDelay(raw);
        start = request.onArrival ? calibration_.startOnArrival(request.task, at, corrected, raw)
                                  : calibration_.start(at, corrected, raw);
    }
    send({request.task, EtaSource::Forecast, request.onArrival, false, start, finish}, out);
    return finish;
}

void EtaEstimator::sendByLimit(const EtaRequest& request, Time at, double wait, const EventSink& out) {
    if (request.limit != forever) {
        const Time start = after(at, fromSeconds(wait));
        send({request.task, EtaSource::Requested, true, false, {start}, {after(start, request.limit)}}, out);
    }
}

void EtaEstimator::send(TaskPredicted eta, const EventSink& out) {
    // A refresh is sent only if it moves the ETA by more than one part in this many of the time left.
    constexpr int noticeable = 20;
    eta.baseline = eta.source != source_;
    if (eta.baseline && !eta.onArrival) {
        return;
    }
    if (!eta.baseline) {
        Time& lastSent = lastSent_[eta.task];
        if (!eta.onArrival &&
            std::chrono::abs(eta.finish.expected - lastSent) <= (eta.finish.expected - out.now) / noticeable) {
            return;
        }
        lastSent = eta.finish.expected;
    }
    out.events.emplace_back(out.now, eta);
}

} // namespace signalbox
