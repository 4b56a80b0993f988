#include "core/run/preparation.h"

#include "core/formats/file_links.h"
#include "core/formats/load.h"
#include "core/model/errors.h"
#include "core/run/live_settings.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"

namespace signalbox {

const std::vector<SettingSpec>& knownSettings() {
    static const std::vector<SettingSpec> known = [] {
        std::vector<SettingSpec> specs = allSettings();
        std::ranges::copy(loadSettings(), std::back_inserter(specs));
        std::ranges::copy(liveSettings(), std::back_inserter(specs));
        return specs;
    }();
    return known;
}

RunInputs prepareRun(Scenario scenario, Mode mode) {
    const StrategyRow& strategy = findStrategy(scenario.strategy);
    scenario.strategy = strategy.name;
    validateSettings(scenario.settings, knownSettings());
    checkRunnable(scenario, mode);
    if (mode == Mode::Simulated && scenario.workload->size() == 0) {
        throw InputError("there are no tasks to simulate", "Give a scenario that has some, or a trace.");
    }
    const auto hasFiles = [](const FunctionEntry& function) { return !function.declared.files.empty(); };
    if (mode == Mode::Live || std::ranges::any_of(scenario.functions, hasFiles)) {
        scenario.workload = withFilesLinked(scenario);
    }
    RunInputs inputs(std::move(scenario), mode);
    checkRunnable(strategy, inputs);
    return inputs;
}

} // namespace signalbox
