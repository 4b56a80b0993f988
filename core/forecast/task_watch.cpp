#include "core/forecast/task_watch.h"

#include "core/model/interleave.h"
#include "core/model/overloaded.h"
#include "core/model/random.h"
#include "core/simulate/rates.h"

namespace signalbox {
namespace {

/// Where the task is, else the first group in which its function has been measured.
GroupId likelyGroup(const State& state, const Task& task, const AttemptState* attempt) {
    if (attempt != nullptr) {
        return (*state.catalog)[attempt->endpoint].groupId;
    }
    for (const GroupId group : state.catalog->groups().all().ids()) {
        if (state.models->runTimeModel(task.function, group).measured()) {
            return group;
        }
    }
    return GroupId(0);
}

/// For tasks whose length follows from what they declare, rather than from their precedents.
std::optional<double> declaredSeconds(const State& state, const Function& function, const Task& task) {
    if (function.far) {
        return function.far->secondsAt(1);
    }
    if (function.training && task.function.index() < state.catalog->functions().size()) {
        if (const std::optional<double> step = believedStepSeconds(*state.models, task.function, 1, 1)) {
            return state.models->expectedSteps(task) * *step;
        }
    }
    return std::nullopt;
}

double stretchIn(const State& state, const Task& task, const Allocation& allocation, std::span<const TaskId> team) {
    static const Expectations none;
    absl::InlinedVector<const StageProfile*, 4> profiles;
    for (const TaskId id : team) {
        if (const TaskState* member = state.tasks.find(id)) {
            const StageProfile* stages = stagesOf(member->task, state.functionOf(member->task));
            if (stages != nullptr && profiles.size() < cycleSlots) {
                profiles.push_back(stages);
            }
        }
    }
    const double iteration = profiles.size() > 1 ? interleave(profiles).iteration : 0;
    return stretchOf({BeliefWorld(state, none), task, allocation, iteration});
}

template <typename Expect>
Expectations forEveryTask(const State& state, Expect expect) {
    Expectations all;
    all.reserve(state.tasks.size());
    state.tasks.forEach([&](const TaskState& task) { all.emplace(task.task.id, expect(task)); });
    return all;
}

} // namespace

void TaskWatch::observe(const State& state, const Event& event) {
    std::visit(Overloaded{
                   [&](const TaskArrived& e) {
                       if (const TaskState* task = state.tasks.find(e.task)) {
                           arrived(state, *task);
                       }
                   },
                   [&](const AttemptSent& e) {
                       if (e.allocation.team) {
                           if (std::exchange(teamsSent_, event.at) != event.at) {
                               teams_.clear();
                           }
                           teams_[e.allocation.team].push_back(e.attempt.task);
                       }
                   },
                   [&](const AttemptStarted& e) { started(state, e, event.at); },
                   [&](const AttemptResized& e) {
                       const auto found = watched_.find(e.attempt.task);
                       if (found != watched_.end() && found->second.attempt == e.attempt.number) {
                           Watched& watched = found->second;
                           watched.worked = watched.workedBy(event.at);
                           watched.since = std::max(watched.since, event.at);
                           watched.stretch = stretchIn(state, watched.task, e.allocation, {});
                       }
                   },
                   [&](const AttemptEnded& e) { ended(e, event.at); },
                   [&](const TaskEnded& e) {
                       if (const auto entry = watched_.extract(e.task); entry && learning_) {
                           durations_.finished(entry.mapped().task, entry.mapped().group, event.at, std::nullopt);
                       }
                   },
                   [](const auto&) {},
               },
               event.what);
}

void TaskWatch::believe(const State& state, const TaskState& task, Watched& watched, bool learnFromIt) {
    const Function& function = state.functionOf(task.task);
    watched.group = likelyGroup(state, task.task, task.current());
    // Each revision waits for more evidence than the last, or a long batch would cost its length squared.
    watched.staleAt = durations_.evidenceOn(task.task) + (1U << std::min(watched.revisions++ / 2, 20U));
    if (task.known != forever) {
        watched.belief = DurationBelief::exactly(toSeconds(task.known));
    } else if (const std::optional<double> seconds = declaredSeconds(state, function, task.task)) {
        watched.belief = DurationBelief::exactly(*seconds);
    } else if (learning_ && !function.training) {
        watched.belief = learnFromIt ? durations_.expect(task.task, watched.group, state.now, *state.models)
                                     : durations_.predict(task.task, watched.group, state.now, *state.models);
    } else if (const std::optional<Duration> modelled = state.models->runTime(task.task, watched.group)) {
        watched.belief = DurationBelief::exactly(toSeconds(*modelled));
    }
}

void TaskWatch::arrived(const State& state, const TaskState& task) {
    Watched& watched = watched_[task.task.id] = {.task = task.task};
    believe(state, task, watched, true);
}

void TaskWatch::started(const State& state, const AttemptStarted& event, Time now) {
    const TaskState* task = state.tasks.find(event.attempt.task);
    const AttemptState* attempt = task == nullptr ? nullptr : task->attempt(event.attempt.number);
    if (attempt == nullptr || task->phase == SchedulingPhase::Ended) {
        return;
    }
    const auto [entry, isNew] = watched_.try_emplace(task->task.id, Watched{.task = task->task});
    Watched& watched = entry->second;
    if (watched.attempt != 0) {
        return; // It is a backup.
    }
    if (!task->checkpointed) {
        watched.worked = 0;
        if (isNew || now != task->task.arrival) {
            believe(state, *task, watched, false);
        }
        if (learning_ && watched.belief) {
            durations_.started(task->task, watched.group, now, *watched.belief);
        }
    }
    const auto team = attempt->allocation.team ? teams_.find(attempt->allocation.team) : teams_.end();
    watched.attempt = event.attempt.number;
    watched.since = after(now, event.startup);
    watched.stretch =
        stretchIn(state, task->task, attempt->allocation,
                  team == teams_.end() ? std::span<const TaskId>() : std::span<const TaskId>(team->second));
}

void TaskWatch::ended(const AttemptEnded& event, Time now) {
    const auto found = watched_.find(event.attempt.task);
    if (found == watched_.end() || found->second.attempt != event.attempt.number) {
        return;
    }
    Watched& watched = found->second;
    const bool plain = watched.worked == 0 && watched.stretch == 1;
    watched.worked = watched.workedBy(now);
    watched.attempt = 0;
    if (event.exit == Exit::Succeeded || event.exit == Exit::TimedOut) {
        const double seconds = plain ? toSeconds(event.runTime) : watched.worked;
        typical_ += (seconds - typical_) / 8;
        if (learning_) {
            durations_.finished(watched.task, watched.group, now, seconds);
        }
    }
    if (event.exit != Exit::Preempted) {
        watched.worked = 0;
    }
}

std::size_t TaskWatch::reconsider(const State& state) {
    std::size_t count = 0;
    state.tasks.forEach([&](const TaskState& task) {
        if (task.phase == SchedulingPhase::Ended) {
            return;
        }
        auto found = watched_.find(task.task.id);
        if (found == watched_.end()) {
            // It arrived before a resume, or with ETAs off.
            found = watched_.emplace(task.task.id, Watched{.task = task.task}).first;
            if (const AttemptState* attempt = task.current();
                attempt != nullptr && attempt->phase == AttemptPhase::Running) {
                found->second.attempt = attempt->id.number;
                found->second.since = attempt->since;
            }
        }
        Watched& watched = found->second;
        if (!learning_ || state.functionOf(task.task).training || durations_.evidenceOn(task.task) >= watched.staleAt) {
            believe(state, task, watched, false);
            ++count;
        }
    });
    return count;
}

double TaskWatch::standIn(const Task& task) const {
    return std::min(typical_, toSeconds(task.timeLimit));
}

std::optional<Quantiles> TaskWatch::spread(const State& state, const TaskState& task) const {
    const auto found = watched_.find(task.task.id);
    if (found == watched_.end() || !found->second.belief) {
        return std::nullopt;
    }
    Quantiles result;
    for (std::size_t i = 0; i < Quantiles::size; ++i) {
        result.values[i] = found->second.belief->quantileGiven(Quantiles::level(i), found->second.workedBy(state.now));
    }
    return result;
}

Expectation TaskWatch::expect(const State& state, const TaskState& task, double level) const {
    const auto found = watched_.find(task.task.id);
    if (found == watched_.end()) {
        return {.seconds = standIn(task.task), .asOf = state.now};
    }
    const Watched& watched = found->second;
    const double worked = watched.workedBy(state.now);
    return {.seconds = watched.belief ? watched.belief->quantileGiven(level, worked)
                                      : std::max(standIn(task.task), 2 * worked),
            .group = task.known == forever && !task.task.user ? watched.group : GroupId(),
            .worked = watched.worked,
            .asOf = watched.attempt != 0 ? watched.since : state.now};
}

Expectations TaskWatch::expectations(const State& state) const {
    return forEveryTask(state, [&](const TaskState& task) { return expect(state, task, 0.5); });
}

Expectations TaskWatch::sample(const State& state, std::uint32_t draw, std::uint32_t draws) const {
    return forEveryTask(state, [&](const TaskState& task) {
        const auto instant = static_cast<std::uint64_t>(state.now.time_since_epoch().count());
        const std::uint64_t stratum =
            (Random(state.seed, Purpose::Forecast, task.task.id.index(), instant).below(draws) + draw) % draws;
        return expect(state, task, (static_cast<double>(stratum) + 0.5) / draws);
    });
}

Expectations TaskWatch::limits(const State& state) const {
    return forEveryTask(state, [&](const TaskState& task) {
        Expectation expected = expect(state, task, 0.5);
        if (task.task.timeLimit != forever) {
            expected.seconds = toSeconds(task.task.timeLimit);
            expected.group = {};
        }
        return expected;
    });
}

Expectation TaskWatch::expectation(const State& state, const Catalog& catalog, const Task& task) const {
    Expectation expected{.seconds = standIn(task), .asOf = state.now};
    if (const std::optional<double> seconds = declaredSeconds(state, catalog[task.function], task)) {
        expected.seconds = *seconds;
    } else if (task.function.index() < state.catalog->functions().size()) {
        const GroupId group = likelyGroup(state, task, nullptr);
        if (const std::optional<DurationBelief> believed = durations_.predict(task, group, state.now, *state.models)) {
            expected = {.seconds = believed->median(), .group = group, .asOf = state.now};
        }
    }
    return expected;
}

} // namespace signalbox
