#include "core/forecast/rollout.h"

#include "core/engine/exchange.h"
#include "core/simulate/simulator.h"

namespace signalbox {
namespace {

Launch launchOf(const TaskState& task, const AttemptState& attempt) {
    return {
        attempt.id,      attempt.endpoint,   attempt.allocation, task.task, task.checkpointed && !attempt.id.isProbe(),
        attempt.startup, attempt.probeLength};
}

double shareDone(const Expectation& expected) {
    return expected.seconds > 0 ? std::min(1.0, expected.worked / expected.seconds) : 0;
}

/// What it costs to copy the scheduler, and to tell the simulator what is running.
double effortOfCopy(const State& state) {
    constexpr double fixed = 8;
    std::size_t running = 0;
    for (const EndpointState& endpoint : state.endpoints) {
        running += endpoint.active.size();
    }
    const std::size_t halves = state.tasks.size() + running + state.endpoints.size() / 2 +
                               state.catalog->nodeCount() / 16 + 4 * state.catalog->partitions().size();
    return fixed + static_cast<double>(halves) / 2;
}

void copyPilots(Simulator& simulator, const State& state, EndpointId id) {
    const EndpointInfo& endpoint = (*state.catalog)[id];
    for (const BerthId index : state.endpoints[id].berths.ids()) {
        const Berth& berth = state.endpoints[id].berths[index];
        if (berth.ending) {
            simulator.addReport(PilotChanged{.endpoint = id, .berth = index, .phase = PilotPhase::Ended});
        } else if (berth.phase == PilotPhase::Running) {
            const Time until = state.room.lease(endpoint.nodesOf(index).front()).until;
            simulator.adoptPilot(id, index, state.now, std::max(until, state.now), true);
        } else if (berth.phase == PilotPhase::Pending) {
            // Without the batch system's estimate: the usual wait, or as long again as it has waited beyond that.
            const Duration waited = state.now - std::min(berth.asked, state.now);
            const Time start = berth.expectedStart != never && berth.expectedStart > state.now
                                   ? berth.expectedStart
                                   : state.now + std::chrono::abs(state.models->launchTime(id) - waited);
            simulator.adoptPilot(id, index, start, after(start, endpoint.access.pilot->timeOrUsual()), false);
        }
    }
}

/// Gives the simulator the endpoints and attempts that the real executor has.
void copyExecutorState(Simulator& simulator, const State& state, const Expectations& expectations) {
    simulator.reserve(state.tasks.size());
    for (const EndpointId id : state.endpoints.ids()) {
        const EndpointState& endpoint = state.endpoints[id];
        const Time warmAt = endpoint.warmth == Warmth::Warm ? Time::min() : after(state.now, launchLeft(state, id));
        simulator.addEndpoint(endpoint.warmth == Warmth::Cold ? never : warmAt, endpoint.loaded);
        if (endpoint.health == Health::Unknown) {
            simulator.addReport(Heard{id});
        }
        copyPilots(simulator, state, id);
    }
    state.tasks.forEach([&](const TaskState& task) {
        if (task.checkpointed && task.phase != SchedulingPhase::Ended) {
            simulator.setCheckpoint(task.task.id, shareDone(expectations.at(task.task.id)));
        }
        for (const AttemptState& attempt : task.attempts) {
            if (attempt.phase == AttemptPhase::Stopping) {
                simulator.addReport(Exited{attempt.id, attempt.stopAs});
            } else if (task.phase == SchedulingPhase::Unknown) {
                continue;
            } else if (attempt.phase == AttemptPhase::Sent && state.isBatch(attempt.endpoint)) {
                simulator.adoptPending(launchOf(task, attempt), expectedStart(state, attempt));
            } else if (attempt.phase == AttemptPhase::Sent) {
                simulator.execute(state.now, launchOf(task, attempt));
            } else if (attempt.phase == AttemptPhase::Running && attempt.id.isProbe()) {
                simulator.adopt(launchOf(task, attempt), attempt.since, 0, attempt.since);
            } else if (attempt.phase == AttemptPhase::Running) {
                const Expectation& expected = expectations.at(task.task.id);
                simulator.adopt(launchOf(task, attempt), attempt.since, shareDone(expected), expected.asOf);
            }
        }
    });
}

void applyWhatIf(Scheduler& scheduler, Simulator& simulator, const WhatIfChanges& changes) {
    if (changes.strategy != nullptr) {
        scheduler.setStrategy(*changes.strategy, changes.settings);
    }
    for (const auto& [endpoint, service] : changes.services) {
        scheduler.setService(endpoint, service);
    }
    for (const auto& [endpoint, length] : changes.outages) {
        simulator.addOutage(endpoint, scheduler.state().now, length);
    }
    for (const Task& task : changes.tasks) {
        Admission admission;
        for (const TaskId earlier : task.details().after) {
            if (scheduler.state().tasks.find(earlier) != nullptr &&
                std::ranges::count(admission.unfinishedAfter, earlier) == 0) {
                admission.unfinishedAfter.push_back(earlier);
            }
        }
        scheduler.submit(task, admission);
    }
    for (const TaskId task : changes.cancelled) {
        scheduler.cancel(task);
    }
}

} // namespace

Rollout::Rollout(const Scheduler& scheduler, Expectations expectations)
    : scheduler_(scheduler), expectations_(std::move(expectations)) {
    scheduler_.events().clear();
    scheduler_.commands().clear();
    scheduler_.becomeForecastCopy();
}

void Rollout::run(std::span<const TaskId> targets, const ForecastCancelled& cancelled) {
    for (const TaskId id : targets) {
        times_[id];
    }
    simulate(cancelled);
}

void Rollout::runToEnd(const ForecastCancelled& cancelled) {
    times_.reserve(expectations_.size());
    scheduler_.state().tasks.forEach([&](const TaskState& task) {
        if (task.phase != SchedulingPhase::Ended) {
            times_[task.task.id];
        }
    });
    for (const Task& task : changes_ ? changes_->tasks : std::vector<Task>()) {
        times_[task.id];
    }
    simulate(cancelled);
}

void Rollout::simulate(const ForecastCancelled& cancelled) {
    if (changes_ && changes_->catalog) {
        scheduler_.setCatalog(changes_->catalog);
    }
    const State& state = scheduler_.state();
    const BeliefWorld world(state, expectations_);
    Simulator simulator(world);
    copyExecutorState(simulator, state, expectations_);
    if (changes_) {
        applyWhatIf(scheduler_, simulator, *changes_);
        // A strategy that is defined on known durations has to make do with the predicted ones.
        if (changes_->strategy != nullptr && changes_->strategy->knowsDurations) {
            for (const TaskId id : state.tasks.ids()) {
                scheduler_.disclose(id, fromSeconds(expectations_[id].seconds));
            }
            scheduler_.setStrategy(*changes_->strategy, changes_->settings);
        }
    }

    effort_ = effortOfCopy(state);
    const bool startSettles = !reallocates(scheduler_) && !changes_ && !state.room.hasLeases();
    std::size_t unsettled = times_.size();
    Exchange exchange;
    constexpr double effortBetweenChecks = 2000;
    double checkAt = effortBetweenChecks;
    std::size_t quietWakes = 0;
    // A strategy that keeps waking to no effect is left asleep until something else happens, if anything ever does.
    constexpr std::size_t mostQuietWakes = 10'000;
    for (Time now = state.now; unsettled > 0 && now != never;
         now = std::max(now,
                        std::min(simulator.nextDue(), quietWakes < mostQuietWakes ? scheduler_.nextWake() : never))) {
        if (effort_ >= checkAt && cancelled) {
            checkAt = effort_ + effortBetweenChecks;
            if (cancelled()) {
                throw ForecastAbandoned();
            }
        }
        scheduler_.advance(now);
        exchange.settle(scheduler_, simulator);
        exchange.pass(scheduler_, simulator);
        constexpr double visitsPerUnit = 80;
        effort_ += effortOfInstant(scheduler_) + static_cast<double>(state.visits) / visitsPerUnit +
                   static_cast<double>(scheduler_.events().size()) / 2;
        quietWakes = scheduler_.events().empty() ? quietWakes + 1 : 0;
        for (const Event& event : scheduler_.events()) {
            if (const auto* started = std::get_if<AttemptStarted>(&event.what)) {
                const auto target = times_.find(started->attempt.task);
                if (target == times_.end() || target->second.start != never || started->attempt.isProbe()) {
                    continue;
                }
                target->second.start = now;
                const TaskState* task = state.tasks.find(started->attempt.task);
                if (startSettles && task != nullptr && task->current() != nullptr && !task->checkpointed) {
                    target->second.finish =
                        after(after(now, started->startup), world.work(launchOf(*task, *task->current())).alone);
                    --unsettled;
                }
            } else if (const auto* ended = std::get_if<TaskEnded>(&event.what)) {
                const auto target = times_.find(ended->task);
                if (target != times_.end() && target->second.finish == never) {
                    target->second.finish = ended->outcome == Outcome::Completed ? now : never;
                    --unsettled;
                }
            }
        }
        scheduler_.events().clear();
    }
}

} // namespace signalbox
