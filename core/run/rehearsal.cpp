#include "core/engine/options.h"
#include "core/model/errors.h"
#include "core/model/run_inputs.h"
#include "core/predict/models.h"
#include "core/run/sessions.h"

#include <fmt/format.h>

#include <thread>

namespace signalbox {
namespace {

/// Where a function was measured: the group that stands for speed 1, and the others' speeds beside it.
struct MeasuredPace {
    GroupId base;
    std::map<std::string, double> speeds;
};

MeasuredPace measuredPace(const Models& models, const Catalog& catalog, const Task& task) {
    constexpr Duration shortest = std::chrono::milliseconds(1);
    MeasuredPace pace;
    const auto& groups = catalog.groups().all();
    for (const GroupId group : groups.ids()) {
        const std::optional<Duration> time = models.runTime(task, group);
        if (time && !pace.base) {
            pace.base = group;
        }
        pace.speeds[groups[group]] = time ? toSeconds(std::max(*models.runTime(task, pace.base), shortest)) /
                                                toSeconds(std::max(*time, shortest))
                                          : 1;
    }
    return pace;
}

/// Gives the function what its trainers have been measured to do, in place of what was typed for a simulation.
void takeTrainerTimes(const Models& models, FunctionId id, FunctionEntry& function) {
    Function& declared = function.declared;
    if (const std::optional<Duration> resuming = models.startupTime(id, true)) {
        declared.restart = *resuming + models.checkpointTime(id).value_or(Duration{});
        // A learned run time includes the first start. A training job's time comes from its steps.
        declared.startup = {declared.training ? *models.startupTime(id, false) : Duration{}};
    }
    if (const StageProfile* stages = models.stages(id)) {
        declared.stages = *stages;
    }
    if (const SpeedModel& speed = models.training().speed(id); declared.training && !speed.points().empty()) {
        const auto typedLoss = function.truth.training ? function.truth.training->loss : std::nullopt;
        function.truth.training = {.stepTime = speed.curve().weights, .loss = typedLoss};
    }
}

} // namespace

Scenario rehearsalScenario(Scenario scenario, std::string learned) {
    scenario.priors.learned = std::move(learned);
    const RunInputs inputs(scenario, Mode::Live);
    const Catalog& catalog = inputs.catalog();
    const Models models(inputs.sharedCatalog(), EngineOptions(scenario.settings).predictor, scenario.priors);

    auto tasks = std::make_shared<Workload>(*scenario.workload);
    IdVector<FunctionId, std::optional<MeasuredPace>> paces(catalog.functions().size());
    for (const TaskId id : tasks->rows().ids()) {
        const Task task = inputs.task(id);
        std::optional<MeasuredPace>& pace = paces[task.function];
        if (!pace) {
            pace = measuredPace(models, catalog, task);
        }
        TaskRow& row = tasks->row(id);
        row.repeatable = task.repeatable;
        if (pace->base) {
            row.truth = {.duration = *models.runTime(task, pace->base)};
        } else if (inputs.truth(id).duration == forever && !inputs.truth(task.function).training &&
                   models.training().speed(task.function).points().empty()) {
            throw InputError(fmt::format("no live run has measured the function '{}' on these endpoints",
                                         catalog[task.function].name),
                             "Launch a few of its tasks first, or give the function a duration.");
        }
    }
    scenario.workload = std::move(tasks);

    scenario.functions.clear();
    for (const FunctionId id : catalog.functions().ids()) {
        FunctionEntry& function = scenario.functions.emplace_back(catalog[id], inputs.truth(id));
        takeTrainerTimes(models, id, function);
        if (paces[id] && paces[id]->base) {
            function.truth.speedInGroup = paces[id]->speeds;
        }
    }
    for (const EndpointId id : catalog.endpoints().ids()) {
        auto& [declared, truth] = scenario.endpoints[id.index()];
        truth.latency = models.latency(id);
        declared.launchTime = declared.access.pilot ? models.launchTime(id) : declared.launchTime;
        if (declared.access.kind().reach == Reach::ThisComputer && !declared.cpusGiven) {
            declared.perNode.cpus = Cpus::of(std::max(1U, std::thread::hardware_concurrency()));
        }
    }
    return scenario;
}

} // namespace signalbox
