// One round of Optimus: 4,000 jobs sized and placed on 16,000 nodes, from the strategy's plan to the engine's launches.
// The target is 0.25 s.

#include "core/engine/scheduler.h"
#include "core/formats/load.h"
#include "core/strategy/strategies.h"

#include <benchmark/benchmark.h>

namespace signalbox {
namespace {

constexpr std::string_view largeCluster = R"yaml(
endpoints: [{name: node, nodes: 16000, cpus: 16, memory: 64GiB, gpus: 4}]
generate:
  count: 4000
  arrivals: at-once
  mix:
    - {function: resnet-50, epochs: "integer(20, 100)"}
    - {function: inception-bn, epochs: "integer(20, 100)"}
    - {function: seq2seq, epochs: "integer(20, 100)"}
    - {function: cnn-text, epochs: "integer(20, 100)"}
    - {function: dssm, epochs: "integer(20, 100)"}
)yaml";

/// With every job waiting, and every function's speed measured.
Scheduler schedulerBeforeRound(const RunInputs& inputs) {
    Models models(inputs.sharedCatalog(), {}, {});
    for (const FunctionId function : inputs.catalog().functions().ids()) {
        const StepCurve truth{inputs.truth(function).training->stepTime};
        for (const JobSize size : {JobSize{2, 7}, {9, 3}, {5, 5}, {3, 1}, {8, 10}}) {
            models.training().learnSpeed(function, size, truth.seconds(size.servers, size.workers));
        }
    }
    Scheduler scheduler(inputs.sharedCatalog(), findStrategy("optimus"), {}, {.learned = models.save()}, 1, Time());
    for (std::size_t task = 0; task < inputs.taskCount(); ++task) {
        scheduler.submit(inputs.task(TaskId(task)));
    }
    return scheduler;
}

void optimusRound(benchmark::State& state) {
    const RunInputs inputs(loadScenario({.scenario = "large.yaml", .scenarioText = std::string(largeCluster)}).scenario,
                           Mode::Simulated);
    const Scheduler before = schedulerBeforeRound(inputs);
    while (state.KeepRunning()) {
        state.PauseTiming();
        Scheduler scheduler = before;
        state.ResumeTiming();
        scheduler.pass();
        state.PauseTiming();
        int placed = 0;
        for (const Command& command : scheduler.commands()) {
            const Allocation& allocation = std::get<Launch>(command).allocation;
            placed += allocation.servers() + allocation.workers();
        }
        state.counters["jobs"] = static_cast<double>(scheduler.commands().size());
        state.counters["servers_and_workers"] = placed;
        state.ResumeTiming();
    }
}

BENCHMARK(optimusRound)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace signalbox

BENCHMARK_MAIN();
