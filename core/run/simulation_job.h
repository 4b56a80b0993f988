#pragma once

#include "core/run/simulations.h"

#include <stop_token>

namespace signalbox {

class SimulatedRun;

/// A simulation joined to its recorder. One thread uses it.
class SimulationJob {
public:
    /// Takes the result of prepareRun().
    SimulationJob(const RunInputs& inputs, RecordOptions options);
    ~SimulationJob();

    [[nodiscard]] Recorder& recorder() { return recorder_; }
    [[nodiscard]] bool done() const;
    [[nodiscard]] Time now() const;
    [[nodiscard]] Time nextDue();

    /// Handles the next instant, and returns whether a task arrived, started or ended in it.
    bool step();
    /// Forecasts, what-ifs included, are abandoned once a stop is requested. Any thread may request it.
    void cancelForecastsOn(std::stop_token stop);
    /// Ends every task that is unfinished.
    void stop();
    RunResult runToEnd(const KeepGoing& keepGoing);
    RunResult finish();

    /// Carries out a request that changes the run, at a time from now() to before nextDue(). Throws InputError if it is
    /// refused.
    void apply(Time at, const RunRequest& request);
    [[nodiscard]] std::function<WhatIfAnswer()> whatIf(std::span<const RunRequest> changes) const;

private:
    std::unique_ptr<SimulatedRun> run_; ///< Before the recorder, so that a refused run leaves no trace in a session.
    Recorder recorder_;
    Settings settings_;
    bool stopped_ = false;
};

} // namespace signalbox
