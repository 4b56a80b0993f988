#pragma once

// Each of these throws InputError, before anything starts or is saved, if the scenario cannot run. A scenario without
// a strategy gets the default.

#include "core/run/recorder.h"
#include "core/run/run_handle.h"

namespace signalbox {

struct SimulationOptions {
    RecordOptions record;
    double speed = request::SetSpeed::fastest;
    bool paused = false;
};

/// Starts a simulation on a thread of its own. Its results do not depend on speed or pauses.
RunHandlePtr startSimulation(Scenario scenario, SimulationOptions options = {});

struct RunResult {
    RunInfo info;
    SnapshotPtr snapshot;
};

/// Called about ten times a second. Returning false stops the run.
using KeepGoing = std::function<bool(const TaskCounts&)>;

/// Simulates to the end on the calling thread.
RunResult simulateToEnd(Scenario scenario, RecordOptions options = {}, const KeepGoing& keepGoing = {});

/// A speed at which the scenario takes about `length` to watch, from its arrivals and total work.
double watchableSpeed(const Scenario& scenario, std::chrono::seconds length = std::chrono::seconds(40));

} // namespace signalbox
