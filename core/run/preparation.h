#pragma once

#include "core/model/run_inputs.h"

namespace signalbox {

/// Every setting that a scenario may hold, whichever strategy and mode it runs under.
const std::vector<SettingSpec>& knownSettings();

/// Resolves the strategy's name (an alias, or none for the default), and checks all that can be known before a run.
/// Throws InputError if the scenario cannot run.
RunInputs prepareRun(Scenario scenario, Mode mode);

} // namespace signalbox
