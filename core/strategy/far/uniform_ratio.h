#pragma once

#include "core/model/catalog.h"
#include "core/strategy/strategy_row.h"

namespace signalbox {

const SettingSpec& uniformRatioSetting();

/// Says which functions that setting would squeeze below their minimum. Empty if none, or if the strategy lacks it.
std::string uniformRatioWarning(const StrategyRow& strategy, const Settings& settings, const Catalog& catalog,
                                bool live);

} // namespace signalbox
