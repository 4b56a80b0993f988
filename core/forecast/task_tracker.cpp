#include "core/forecast/task_tracker.h"

#include "core/model/overloaded.h"
#include "core/model/random.h"
#include "core/simulate/world.h"
#include "core/strategy/startup.h"

namespace signalbox {
namespace {

/// For tasks whose length follows from what they declare, rather than from their precedents.
std::optional<double> declaredSeconds(const State& state, const Function& function, const Task& task) {
    if (function.far) {
        return function.far->secondsAt(1);
    }
    if (function.training && task.function.index() < state.catalog->functions().size()) {
        if (const std::optional<double> step = believedStepSeconds(*state.models, task.function, 1, 1)) {
            return state.models->training().expectedSteps(task) * *step;
        }
    }
    return std::nullopt;
}

/// A training job's length is as sure as a run time with so many precedents.
Evidence evidenceOfLength(LengthSource source) {
    return Evidence::ofResults(source == LengthSource::Guess ? 0 : (source == LengthSource::Siblings ? 2 : 4));
}

/// Apart from any team.
double stretchIn(const State& state, const Task& task, const Allocation& allocation) {
    static const Expectations none;
    return stretchOf(BeliefWorld(state, none), task, allocation);
}

template <typename Expect>
Expectations forEveryTask(const State& state, Expect expect) {
    Expectations all;
    all.reserve(state.tasks.size());
    state.tasks.forEach([&](const TaskState& task) { all.emplace(task.task.id, expect(task)); });
    return all;
}

} // namespace

void TaskTracker::observe(const State& state, const Event& event) {
    std::visit(Overloaded{
                   [&](const TaskArrived& e) {
                       if (const TaskState* task = state.tasks.find(e.task)) {
                           forget(e.task);
                           predict(state, *task, tracked_[e.task]);
                       }
                   },
                   [&](const AttemptStarted& e) { started(state, e, event.at); },
                   [&](const AttemptResized& e) { resized(state, e, event.at); },
                   [&](const AttemptEnded& e) { ended(e, event.at); },
                   [&](const TaskEnded& e) { forget(e.task); },
                   [](const auto&) {},
               },
               event.what);
}

void TaskTracker::predict(const State& state, const TaskState& task, Tracked& tracked) {
    const Function& function = state.functionOf(task.task);
    const Models& models = *state.models;
    const AttemptState* attempt = task.current();
    tracked.group = attempt != nullptr ? state.groupOf(attempt->endpoint) : models.likelyGroup(task.task.function);
    // Each revision waits for more results than the last, or a long batch would cost its length squared.
    tracked.staleAt = models.runTimes().resultsFor(task.task) + (1U << std::min(tracked.revisions++ / 2, 20U));
    tracked.owner = {task.task.user, task.task.user ? FunctionId() : task.task.function};
    tracked.limit = task.task.timeLimit;
    const std::uint32_t results = models.runTimes().resultsFor(task.task);
    tracked.evidence = Evidence::ofResults(results);
    if (task.known != forever) {
        tracked.evidence = {};
        tracked.predicted = RunTimeDistribution::exactly(toSeconds(task.known));
    } else if (const std::optional<double> seconds = declaredSeconds(state, function, task.task)) {
        tracked.evidence =
            function.training ? evidenceOfLength(models.training().expectedLength(task.task).source) : Evidence();
        tracked.predicted = RunTimeDistribution::exactly(*seconds);
    } else if (usesModel_ && !function.training && results == 0 && tracked.limit != forever &&
               !models.runTime(task.task, models.likelyGroup(task.task.function))) {
        tracked.evidence = {Basis::Limit};
        tracked.predicted = limitUse_.predict(tracked.limit);
    } else if (usesModel_ && !function.training) {
        tracked.predicted = models.predictRunTime(task.task, tracked.group, state.now);
    } else if (const std::optional<Duration> modelled = models.runTime(task.task, tracked.group)) {
        tracked.predicted = RunTimeDistribution::exactly(toSeconds(*modelled));
    }
    const double seconds = tracked.predicted ? tracked.predicted->median() : fallbackSeconds(task.task);
    const double doubt = tracked.evidence.basis == Basis::Limit ? limitUse_.doubt() : tracked.evidence.doubt;
    setInQueue(tracked, {seconds, seconds * doubt});
}

void TaskTracker::setInQueue(Tracked& tracked, DoubtedTime time) {
    queue_.seconds += time.seconds - tracked.inQueue.seconds;
    queue_.doubted += time.doubted - tracked.inQueue.doubted;
    tracked.inQueue = time;
}

void TaskTracker::forget(TaskId task) {
    if (const auto found = tracked_.find(task); found != tracked_.end()) {
        setInQueue(found->second, {});
        tracked_.erase(found);
    }
    if (tracked_.empty()) {
        queue_ = {}; // Drops the errors of rounding.
    }
}

Evidence TaskTracker::evidence(TaskId task) const {
    const auto found = tracked_.find(task);
    return found == tracked_.end() ? Evidence() : found->second.evidence;
}

double TaskTracker::doubtInQueue() const {
    constexpr double negligibleSeconds = 1e-3;
    return std::max(0.0, queue_.doubted) / std::max(queue_.seconds, negligibleSeconds);
}

void TaskTracker::started(const State& state, const AttemptStarted& event, Time now) {
    const TaskState* task = state.tasks.find(event.attempt.task);
    const AttemptState* attempt = task == nullptr ? nullptr : task->attempt(event.attempt.number);
    if (attempt == nullptr || task->phase == SchedulingPhase::Ended || event.attempt.isProbe()) {
        return;
    }
    const auto [entry, isNew] = tracked_.try_emplace(task->task.id, Tracked{});
    Tracked& tracked = entry->second;
    if (tracked.attempt != 0) {
        return; // It is a backup.
    }
    if (!task->checkpointed) {
        tracked.worked = 0;
        if (isNew || now != task->task.arrival) {
            predict(state, *task, tracked);
        }
    }
    tracked.attempt = event.attempt.number;
    tracked.since = after(now, attempt->startup);
    tracked.stretch = stretchIn(state, task->task, attempt->allocation) * attempt->teamStretch;
}

void TaskTracker::resized(const State& state, const AttemptResized& event, Time now) {
    const auto found = tracked_.find(event.attempt.task);
    const TaskState* task = state.tasks.find(event.attempt.task);
    if (task != nullptr && found != tracked_.end() && found->second.attempt == event.attempt.number) {
        Tracked& tracked = found->second;
        tracked.worked = tracked.workedBy(now);
        tracked.since = std::max(tracked.since, now);
        tracked.stretch = stretchIn(state, task->task, event.allocation);
    }
}

void TaskTracker::ended(const AttemptEnded& event, Time now) {
    const auto found = tracked_.find(event.attempt.task);
    if (found == tracked_.end() || found->second.attempt != event.attempt.number) {
        return;
    }
    Tracked& tracked = found->second;
    if (event.exit == Exit::Succeeded || event.exit == Exit::TimedOut) {
        const bool atFullSpeed = tracked.worked == 0 && tracked.stretch == 1;
        const double seconds = atFullSpeed ? toSeconds(event.runTime) : tracked.workedBy(now);
        typical_ += (seconds - typical_) / 8;
        limitUse_.learn(seconds, tracked.limit, tracked.owner);
    }
    tracked.worked = event.exit == Exit::Preempted ? tracked.workedBy(now) : 0;
    tracked.attempt = 0;
}

std::size_t TaskTracker::updatePredictions(const State& state) {
    std::size_t count = 0;
    state.tasks.forEach([&](const TaskState& task) {
        if (task.phase == SchedulingPhase::Ended) {
            return;
        }
        auto found = tracked_.find(task.task.id);
        if (found == tracked_.end()) {
            // It arrived before a resume, or with ETAs off.
            found = tracked_.emplace(task.task.id, Tracked{}).first;
            if (const AttemptState* attempt = task.current();
                attempt != nullptr && attempt->phase == AttemptPhase::Running && !attempt->id.isProbe()) {
                found->second.attempt = attempt->id.number;
                found->second.since = attempt->since;
            }
        }
        Tracked& tracked = found->second;
        if (!usesModel_ || state.functionOf(task.task).training ||
            state.models->runTimes().resultsFor(task.task) >= tracked.staleAt) {
            predict(state, task, tracked);
            ++count;
        }
    });
    return count;
}

double TaskTracker::fallbackSeconds(const Task& task) const {
    return std::min(typical_, toSeconds(task.timeLimit));
}

std::optional<Quantiles> TaskTracker::runTime(const State& state, const TaskState& task) const {
    const auto found = tracked_.find(task.task.id);
    if (found == tracked_.end() || !found->second.predicted) {
        return std::nullopt;
    }
    const double startup = toSeconds(simulatedStartup(state, task));
    Quantiles result;
    for (std::size_t i = 0; i < Quantiles::size; ++i) {
        result.values[i] =
            startup + found->second.predicted->quantileGiven(Quantiles::level(i), found->second.workedBy(state.now));
    }
    return result;
}

Expectation TaskTracker::expect(const State& state, const TaskState& task, double level) const {
    const auto found = tracked_.find(task.task.id);
    if (found == tracked_.end()) {
        return {.seconds = fallbackSeconds(task.task), .asOf = state.now};
    }
    const Tracked& tracked = found->second;
    const double worked = tracked.workedBy(state.now);
    return {.seconds = tracked.predicted ? tracked.predicted->quantileGiven(level, worked)
                                         : std::max(fallbackSeconds(task.task), 2 * worked),
            .group = task.known == forever ? tracked.group : GroupId(),
            .worked = tracked.worked,
            .asOf = tracked.attempt != 0 ? tracked.since : state.now};
}

Expectations TaskTracker::expectations(const State& state) const {
    return forEveryTask(state, [&](const TaskState& task) { return expect(state, task, 0.5); });
}

Expectations TaskTracker::sample(const State& state, std::uint32_t draw, std::uint32_t draws) const {
    return forEveryTask(state, [&](const TaskState& task) {
        if (evidence(task.task.id).basis == Basis::FewResults) {
            // Its upper tail is shares of its limit, and a queue of such draws would be several times too long.
            return expect(state, task, 0.5);
        }
        const auto instant = static_cast<std::uint64_t>(state.now.time_since_epoch().count());
        const std::uint64_t stratum =
            (Random(state.seed, Purpose::Forecast, task.task.id.index(), instant).below(draws) + draw) % draws;
        return expect(state, task, (static_cast<double>(stratum) + 0.5) / draws);
    });
}

Expectations TaskTracker::limits(const State& state) const {
    return forEveryTask(state, [&](const TaskState& task) {
        Expectation expected = expect(state, task, 0.5);
        if (task.task.timeLimit != forever) {
            expected.seconds = toSeconds(task.task.timeLimit);
            expected.group = {};
        }
        return expected;
    });
}

Expectation TaskTracker::expectation(const State& state, const Catalog& catalog, const Task& task) const {
    Expectation expected{.seconds = fallbackSeconds(task), .asOf = state.now};
    if (const std::optional<double> seconds = declaredSeconds(state, catalog[task.function], task)) {
        expected.seconds = *seconds;
    } else if (task.function.index() < state.catalog->functions().size()) {
        const GroupId group = state.models->likelyGroup(task.function);
        if (const std::optional<RunTimeDistribution> predicted = state.models->predictRunTime(task, group, state.now)) {
            expected = {.seconds = predicted->median(), .group = group, .asOf = state.now};
        }
    }
    return expected;
}

} // namespace signalbox
