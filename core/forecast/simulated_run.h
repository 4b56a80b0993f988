#pragma once

#include "core/forecast/forecaster.h"
#include "core/simulate/simulation.h"

namespace signalbox {

/// A simulation with its forecasts, which are part of the run: the same inputs give the same events, however it is
/// stepped.
class SimulatedRun {
public:
    /// Under the scenario's strategy. Throws InputError if checkRunnable() does.
    explicit SimulatedRun(const RunInputs& inputs);

    [[nodiscard]] bool done() const { return simulation_.done() && started_; }
    /// The time of the next instant; `never` once it is done.
    [[nodiscard]] Time nextDue() { return started_ ? simulation_.nextDue() : simulation_.now(); }
    /// Handles the next instant. The events, those of requests since the last step included, are good until the next
    /// call of any other function. After a request, step() once even if done().
    std::span<const Event> step();
    /// As step(), but its events join those of earlier instants until takeEvents(). Returns how many there are.
    std::size_t stepAndKeep();
    /// Swaps the kept events with an empty vector.
    void takeEvents(std::vector<Event>& empty);

    /// A step whose forecast is cancelled goes on without it. See Forecaster::cancelWhen().
    void cancelForecastsWhen(ForecastCancelled cancelled) { forecaster_.cancelWhen(std::move(cancelled)); }

    /// For requests.
    [[nodiscard]] Simulation& simulation();
    [[nodiscard]] const RunInputs& inputs() const { return simulation_.driver().inputs(); }
    [[nodiscard]] Time now() const { return simulation_.now(); }

    /// See Forecaster::whatIf.
    [[nodiscard]] std::function<WhatIfOutcome()> whatIf(WhatIfChanges changes) const {
        return forecaster_.whatIf(simulation_.driver().scheduler(), std::move(changes));
    }

private:
    Simulation simulation_;
    Forecaster forecaster_;
    bool started_ = false;
    bool eventsGiven_ = false;
    std::size_t kept_ = 0;
};

} // namespace signalbox
