#pragma once

// What can be checked before a run starts: which settings exist, and whether a strategy suits the workload.

#include "core/model/reasons.h"
#include "core/model/run_inputs.h"
#include "core/strategy/strategy_row.h"

namespace signalbox {

/// The settings of the engine, forecasts and simulator, which apply under every strategy.
const std::vector<SettingSpec>& generalSettings();
/// Those and every strategy's own, each once. A scenario may hold settings of strategies that it is not using.
const std::vector<SettingSpec>& allSettings();

/// Why the strategy cannot run this workload, as a clause; nothing if it can.
std::optional<std::string> whyUnsuited(const StrategyRow& strategy, const RunInputs& inputs);

/// Throws InputError if there are no endpoints, if the strategy does not suit (naming those that do), or if a simulated
/// task has no length.
void checkRunnable(const StrategyRow& strategy, const RunInputs& inputs);

/// The tasks that would be rejected on arrival, with the reason.
std::vector<std::pair<TaskId, EndReason>> tasksThatNeverRun(const StrategyRow& strategy, const RunInputs& inputs);

} // namespace signalbox
