#pragma once

#include "core/strategy/strategy.h"

namespace signalbox {

/// Every strategy of this folder, in the order in which they are listed. Each row is defined beside its strategy.
std::vector<StrategyRow> strategyRows();

StrategyRow roundRobinRow();
StrategyRow fastestEndpointRow();
StrategyRow smallestEtaRow();

StrategyRow fcfsRow();
StrategyRow easyRow();
StrategyRow easyPlusPlusRow();
StrategyRow firstFitRow();
StrategyRow edfRow();
StrategyRow multifactorRow();

} // namespace signalbox
