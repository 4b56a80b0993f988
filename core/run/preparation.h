#pragma once

#include "core/model/events.h"
#include "core/model/run_inputs.h"
#include "core/strategy/strategy_row.h"

namespace signalbox {

/// Every setting that a scenario may hold, whichever strategy and mode it runs under.
const std::vector<SettingSpec>& knownSettings();

/// Resolves the strategy's name (an alias, or none for the default), and checks all that can be known before a run.
/// Throws InputError if the scenario cannot run.
RunInputs prepareRun(Scenario scenario, Mode mode);

/// A warning for each of the settings that differs from its default and yet can have no effect on this run.
std::vector<Note> unusedSettings(const Settings& settings, const StrategyRow& strategy, const RunInputs& inputs);

} // namespace signalbox
