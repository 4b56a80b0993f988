#pragma once

#include "core/model/events.h"
#include "core/model/run_inputs.h"
#include "core/strategy/strategy_row.h"

namespace signalbox {

/// A warning for each of the settings that differs from its default and yet can have no effect on this run.
std::vector<Note> unusedSettings(const Settings& settings, const StrategyRow& strategy, const RunInputs& inputs);

} // namespace signalbox
