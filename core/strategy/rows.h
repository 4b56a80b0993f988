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

StrategyRow farUniformRow();
StrategyRow farVariableRow();
StrategyRow farOptimalRow();

StrategyRow optimusRow();
StrategyRow drfRow();
StrategyRow tetrisRow();

StrategyRow srtfRow();
StrategyRow srsfRow();
StrategyRow tiresiasRow();
StrategyRow themisRow();
StrategyRow muriShortestRow();
StrategyRow muriLeastServedRow();

} // namespace signalbox
