#pragma once

// The functions and jobs that the tests of these strategies share.

#include "core/formats/load.h"
#include "core/model/training_curves.h"
#include "tests/support/scenarios.h"

namespace signalbox::test {

const FunctionEntry& builtin(std::string_view name);

EndpointEntry& addNodes(ScenarioBuilder& builder, std::string name, std::uint32_t nodes, double cpus, double mebibytes,
                        double gpus = 0);

/// One step an epoch; a server takes 3 CPUs and 9 GiB, a worker 2, 8 and a GPU.
FunctionEntry& addModel(ScenarioBuilder& builder, std::string name, const StepCurve::Terms& stepTime);
Job trainingJob(std::string model, double epochs, double arrival = 0);

/// From milliseconds.
StageProfile profileOf(double iteration, const std::vector<double>& stages);

Job gpuJob(double arrival, double duration, double gpus, std::optional<StageProfile> stages = {});

struct Outturn {
    double makespan = 0;
    double meanJct = 0;
    std::size_t unfinished = 0;
};

/// Simulates files without ETAs, and keeps no events.
Outturn simulateFiles(LoadRequest request, const std::string& strategy);

} // namespace signalbox::test
