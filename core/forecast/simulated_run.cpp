#include "core/forecast/simulated_run.h"

#include "core/forecast/rollout_batch.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"

namespace signalbox {
namespace {

const StrategyRow& checkedStrategy(const RunInputs& inputs) {
    const StrategyRow& strategy = findStrategy(inputs.scenario().strategy);
    checkRunnable(strategy, inputs);
    return strategy;
}

} // namespace

SimulatedRun::SimulatedRun(const RunInputs& inputs)
    : simulation_(inputs, checkedStrategy(inputs)), forecaster_(inputs.scenario().settings) {}

Simulation& SimulatedRun::simulation() {
    if (std::exchange(eventsGiven_, false)) {
        simulation_.driver().scheduler().events().clear();
    }
    return simulation_;
}

std::span<const Event> SimulatedRun::step() {
    stepAndKeep();
    kept_ = 0;
    eventsGiven_ = true;
    return simulation_.driver().events();
}

std::size_t SimulatedRun::stepAndKeep() {
    simulation().step();
    started_ = true;
    Scheduler& scheduler = simulation_.driver().scheduler();
    std::vector<Event>& events = scheduler.events();
    forecaster_.observe(scheduler, events, kept_);
    // A forecast copies the scheduler, and must not pay for its events.
    std::vector<Event> aside = std::exchange(events, {});
    const std::unique_ptr<RolloutBatch> forecast = forecaster_.prepare(scheduler);
    events = std::move(aside);
    try {
        if (forecast) {
            forecast->run();
            forecaster_.publish(*forecast, now(), events);
        }
    } catch (const ForecastAbandoned&) {
        return kept_ = events.size();
    }
    return kept_ = events.size();
}

void SimulatedRun::takeEvents(std::vector<Event>& empty) {
    simulation().driver().events().swap(empty);
    kept_ = 0;
}

} // namespace signalbox
