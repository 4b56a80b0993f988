#include "core/forecast/simulated_run.h"

#include "core/forecast/strategies.h"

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
    simulation().step();
    started_ = eventsGiven_ = true;
    const Scheduler& scheduler = simulation_.driver().scheduler();
    std::vector<Event>& events = simulation_.driver().events();
    forecaster_.observe(scheduler, events);
    if (const std::unique_ptr<Forecast> forecast = forecaster_.prepare(scheduler)) {
        forecast->run();
        forecaster_.publish(*forecast, now(), events);
    }
    return events;
}

} // namespace signalbox
