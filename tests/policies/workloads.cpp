#include "tests/policies/workloads.h"

namespace signalbox::test {

const FunctionEntry& builtin(std::string_view name) {
    for (const FunctionEntry& entry : builtinFunctions()) {
        if (entry.declared.name == name) {
            return entry;
        }
    }
    throw std::logic_error("no such built-in function");
}

EndpointEntry& addNodes(ScenarioBuilder& builder, std::string name, std::uint32_t nodes, double cpus, double mebibytes,
                        double gpus) {
    EndpointEntry& entry = builder.endpoint(std::move(name), cpus);
    entry.declared.nodes = nodes;
    entry.declared.perNode.memory = signalbox::mebibytes(mebibytes);
    entry.declared.perNode.gpus = Gpus::of(gpus);
    return entry;
}

FunctionEntry& addModel(ScenarioBuilder& builder, std::string name, const StepCurve::Terms& stepTime) {
    FunctionEntry& entry = builder.function(std::move(name));
    entry.declared.training = {.server = {Cpus::of(3), mebibytes(9 * 1024)},
                               .worker = {Cpus::of(2), mebibytes(8 * 1024), Gpus::of(1)}};
    entry.truth.training = {.stepTime = stepTime};
    return entry;
}

Job trainingJob(std::string model, double epochs, double arrival) {
    return {.arrival = arrival, .function = std::move(model), .detail = {.epochs = epochs}};
}

StageProfile profileOf(double iteration, const std::vector<double>& stages) {
    StageProfile profile{.iteration = fromSeconds(iteration / 1000)};
    for (const double stage : stages) {
        profile.stages.push_back(fromSeconds(stage / 1000));
    }
    return profile;
}

Job gpuJob(double arrival, double duration, double gpus, std::optional<StageProfile> stages) {
    return {.arrival = arrival, .duration = duration, .gpus = gpus, .detail = {.stages = std::move(stages)}};
}

Outturn simulateFiles(LoadRequest request, const std::string& strategy) {
    request.overrides.emplace_back("eta=off");
    Scenario scenario = loadScenario(request).scenario;
    scenario.strategy = strategy;
    SimulatedRun run(RunInputs(std::move(scenario), Mode::Simulated));
    const std::size_t count = run.inputs().taskCount();
    const Time begin = run.now();
    Outturn outturn{.unfinished = count};
    while (!run.done()) {
        for (const Event& event : run.step()) {
            const auto* ended = std::get_if<TaskEnded>(&event.what);
            if (ended != nullptr && ended->outcome == Outcome::Completed) {
                --outturn.unfinished;
                outturn.makespan = toSeconds(event.at - begin);
                outturn.meanJct += toSeconds(event.at - run.inputs().arrival(ended->task)) / static_cast<double>(count);
            }
        }
    }
    return outturn;
}

} // namespace signalbox::test
