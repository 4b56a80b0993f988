#pragma once

#include "core/strategy/strategy.h"

namespace signalbox {

// The rows of allStrategies(), in the order in which they are listed. Each is defined beside its strategy.

std::vector<StrategyRow> deltaRows();
std::vector<StrategyRow> batchRows();
std::vector<StrategyRow> farMemoryRows();
std::vector<StrategyRow> elasticRows();
std::vector<StrategyRow> gpuBaselineRows();
std::vector<StrategyRow> muriRows();
StrategyRow autoRow();

/// The last three of batchRows().
StrategyRow multifactorRow();
StrategyRow slurmRow();
StrategyRow ruleRow();

} // namespace signalbox
