#pragma once

// What really happens in a simulation, which no strategy, predictor or forecast may know. In core/predict,
// core/strategy, core/engine and core/forecast, only the two classes that feed a run's inputs to a scheduler see these
// types, Driver and SimulatedRun, and a test holds them to that. Driver passes on one thing: true durations, to a
// strategy that declares StrategyRow::knowsDurations.

#include "core/model/units.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace signalbox {

struct Outage {
    Time at;
    Duration length = forever;

    bool operator==(const Outage&) const = default;
};

struct EndpointTruth {
    double speed = 1;
    Duration latency{}; ///< From sending a task to its start.
    std::vector<Outage> outages;
    std::map<std::string, Duration> importTimes; ///< By package; others take the import model's time.
    std::vector<std::string> missingImports;     ///< A task that imports one of these fails here.

    bool operator==(const EndpointTruth&) const = default;
};

struct TrainingTruth {
    /// Seconds a step = a/w + b + c*w/p + d*w + e*p, with p servers and w workers. In asynchronous mode each worker
    /// makes steps at that pace.
    std::array<double, 5> stepTime{};
    /// loss(epoch) = 1/(b0*epoch + b1) + b2.
    std::optional<std::array<double, 3>> loss;
    /// With a size, `stepTime` is that on one node, and traffic between nodes adds to it; see crossingSeconds().
    Bytes modelSize;
    std::optional<BitRate> networkRate; ///< At which a process exchanges parameters with other nodes.
    std::optional<BitRate> localRate;   ///< The same within its node.

    bool operator==(const TrainingTruth&) const = default;
};

struct FunctionTruth {
    std::optional<Duration> duration;           ///< At speed 1.
    std::map<std::string, double> speedInGroup; ///< Replaces the endpoint's speed.
    std::optional<TrainingTruth> training;

    bool operator==(const FunctionTruth&) const = default;
};

struct TaskTruth {
    Duration duration = forever; ///< At speed 1; `forever` takes the function's.
    std::uint8_t exitCode = 0;   ///< Other than 0, every attempt fails at its end.
    /// From a log: it takes its time and completes, whatever its limit. A training job without `epochs` has as many
    /// steps as one server and one worker make in that time.
    bool recorded = false;
    /// It never started in its log, and left the queue after `duration`. It is cancelled then, or as soon as it starts.
    bool withdrawn = false;

    bool operator==(const TaskTruth&) const = default;
};

} // namespace signalbox
