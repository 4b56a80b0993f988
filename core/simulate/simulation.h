#pragma once

#include "core/engine/driver.h"
#include "core/simulate/simulator.h"
#include "core/simulate/true_world.h"

namespace signalbox {

/// A run against the truth, on a virtual clock. It begins at the first arrival.
class Simulation {
public:
    Simulation(const RunInputs& inputs, const StrategyRow& strategy);

    /// The time of the next instant; `never` once the run is over.
    [[nodiscard]] Time nextDue();
    /// Handles the next instant. Its events are added to driver().events().
    void step();
    [[nodiscard]] bool done() const { return driver_.done(); }
    [[nodiscard]] Time now() const { return driver_.scheduler().state().now; }

    TaskId addTasks(const std::shared_ptr<const Workload>& tasks, const std::vector<FunctionEntry>& functions = {});
    EndpointId addEndpoint(const EndpointEntry& endpoint);
    /// Starts an outage now.
    void breakEndpoint(EndpointId endpoint, Duration length) { simulator_.addOutage(endpoint, now(), length); }

    /// For the other requests. They take effect at now(), in the next step().
    [[nodiscard]] Driver& driver() { return driver_; }
    [[nodiscard]] const Driver& driver() const { return driver_; }

private:
    void connect(EndpointId endpoint);

    TrueWorld world_;
    Simulator simulator_;
    Driver driver_;
};

} // namespace signalbox
