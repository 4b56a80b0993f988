#include "core/simulate/run_checks.h"

#include "core/engine/scheduler.h"
#include "core/model/advice.h"
#include "core/model/errors.h"
#include "core/simulate/true_world.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

std::optional<std::string> whyTaskUnsuited(const StrategyRow& strategy, const RunInputs& inputs, TaskId id) {
    const Task task = inputs.task(id);
    const Function& function = inputs.catalog()[task.function];
    const auto lacks = [&](std::string_view need, std::string_view lack) {
        return fmt::format("it needs {}, and task '{}' {}", need, inputs.taskName(id), lack);
    };
    if (strategy.needs.training && !function.training) {
        return lacks("training jobs", "is not one");
    }
    if (strategy.needs.gpus && (task.request.gpus == Gpus{} || function.training)) {
        return lacks("jobs with a fixed number of GPUs", function.training ? "is elastic" : "asks for none");
    }
    if (strategy.needs.stages && inputs.mode() != Mode::Live && stagesOf(task, function) == nullptr) {
        return lacks("each job's stage times", "has none");
    }
    if (strategy.knowsDurations && inputs.truth(id).duration == forever) {
        return lacks("each task's duration", "has none");
    }
    return std::nullopt;
}

} // namespace

const std::vector<SettingSpec>& generalSettings() {
    static const std::vector<SettingSpec> all = [] {
        std::vector<SettingSpec> specs = EngineOptions::specs();
        std::ranges::move(TrueWorld::specs(), std::back_inserter(specs));
        return specs;
    }();
    return all;
}

const std::vector<SettingSpec>& allSettings() {
    static const std::vector<SettingSpec> all = [] {
        std::vector<SettingSpec> specs = generalSettings();
        for (const StrategyRow& row : allStrategies()) {
            for (const SettingSpec& spec : row.settings) {
                if (std::ranges::count(specs, spec.name, &SettingSpec::name) == 0) {
                    specs.push_back(spec);
                }
            }
        }
        return specs;
    }();
    return all;
}

std::optional<std::string> whyUnsuited(const StrategyRow& strategy, const RunInputs& inputs) {
    const Needs& needs = strategy.needs;
    const auto isFar = [](const Function& function) { return function.far.has_value(); };
    if (needs.farMemory && std::ranges::none_of(inputs.catalog().functions(), isFar)) {
        return "it needs functions with a far-memory profile, and there are none";
    }
    if (needs.training || needs.gpus || needs.stages || strategy.knowsDurations) {
        for (std::size_t index = 0; index < inputs.taskCount(); ++index) {
            if (std::optional<std::string> why = whyTaskUnsuited(strategy, inputs, TaskId(index))) {
                return why;
            }
        }
    }
    return std::nullopt;
}

void checkRunnable(const StrategyRow& strategy, const RunInputs& inputs) {
    if (inputs.catalog().endpoints().empty()) {
        throw InputError("there are no endpoints to run on", advise(Advice::GiveEndpoints));
    }
    if (const std::optional<std::string> why = whyUnsuited(strategy, inputs)) {
        std::vector<std::string> suited;
        for (const StrategyRow& other : allStrategies()) {
            if (!whyUnsuited(other, inputs)) {
                suited.push_back(other.name);
            }
        }
        throw InputError(fmt::format("{} cannot run this workload: {}", strategy.name, *why),
                         fmt::format("These strategies can: {}.", fmt::join(suited, ", ")));
    }
    if (inputs.mode() == Mode::Simulated) {
        TrueWorld::check(inputs);
    }
}

std::vector<std::pair<TaskId, EndReason>> tasksThatNeverRun(const StrategyRow& strategy, const RunInputs& inputs) {
    const Scheduler scheduler(inputs.sharedCatalog(), strategy, inputs.scenario().settings, {}, 0, Time());
    std::vector<std::pair<TaskId, EndReason>> refused;
    for (std::size_t index = 0; index < inputs.taskCount(); ++index) {
        if (const std::optional<EndReason> reason = scheduler.refusal(inputs.task(TaskId(index)))) {
            refused.emplace_back(index, *reason);
        }
    }
    return refused;
}

} // namespace signalbox
