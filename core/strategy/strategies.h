#pragma once

#include "core/strategy/strategy_row.h"

namespace signalbox {

/// The table of strategies, in the order in which they are listed.
const std::vector<StrategyRow>& allStrategies();

/// By name or alias, in any case; the default for an empty name. Throws InputError, suggesting similar names.
const StrategyRow& findStrategy(std::string_view name);

} // namespace signalbox
