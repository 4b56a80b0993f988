#pragma once

#include "core/strategy/strategy.h"

namespace signalbox {

// The rows of allStrategies(). Each is defined beside its strategy.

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

StrategyRow autoRow();

} // namespace signalbox
