#include "core/simulate/simulation.h"

namespace signalbox {
namespace {

Time firstArrival(const RunInputs& inputs) {
    Time first = inputs.taskCount() == 0 ? Time() : never;
    for (std::size_t index = 0; index < inputs.taskCount(); ++index) {
        first = std::min(first, inputs.arrival(TaskId(index)));
    }
    return first;
}

} // namespace

Simulation::Simulation(const RunInputs& inputs, const StrategyRow& strategy)
    : world_(inputs), simulator_(world_), driver_(inputs, strategy, simulator_, firstArrival(inputs)) {
    for (const EndpointId endpoint : inputs.catalog().endpoints().ids()) {
        connect(endpoint);
    }
}

void Simulation::connect(EndpointId endpoint) {
    simulator_.addEndpoint(world_.catalog()[endpoint].startsCold() ? never : Time::min());
    simulator_.addReport(Heard{endpoint});
    for (const Outage& outage : driver_.inputs().truth(endpoint).outages) {
        simulator_.addOutage(endpoint, outage.at, outage.length);
    }
}

Time Simulation::nextDue() {
    if (done()) {
        return never;
    }
    const Time next =
        driver_.scheduler().commands().empty() ? std::min(simulator_.nextDue(), driver_.nextDue()) : now();
    // With nothing due, the next step ends the tasks that are left.
    return next == never ? now() : std::max(next, now());
}

void Simulation::step() {
    Time next = std::min(simulator_.nextDue(), driver_.nextDue());
    if (!driver_.scheduler().commands().empty()) {
        next = now();
    } else if (next == never) {
        driver_.stop(EndCause::NoEndpoint);
        next = now();
    }
    driver_.step(std::max(next, now()));
}

TaskId Simulation::addTasks(const std::shared_ptr<const Workload>& tasks, const std::vector<FunctionEntry>& functions) {
    RunInputs grown = driver_.inputs();
    const TaskId first = grown.addTasks(tasks, functions);
    TrueWorld::check(grown);
    world_.extend(grown);
    driver_.setInputs(std::move(grown));
    return first;
}

EndpointId Simulation::addEndpoint(const EndpointEntry& endpoint) {
    RunInputs grown = driver_.inputs();
    const EndpointId id = grown.addEndpoint(endpoint);
    world_.extend(grown);
    driver_.setInputs(std::move(grown));
    connect(id);
    return id;
}

} // namespace signalbox
