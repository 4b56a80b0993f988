#include "core/strategy/rows.h"

namespace signalbox {

std::vector<StrategyRow> strategyRows() {
    return {
        // By endpoint
        roundRobinRow(),
        fastestEndpointRow(),
        smallestEtaRow(),
        // Batch queues
        fcfsRow(),
        easyRow(),
        easyPlusPlusRow(),
        firstFitRow(),
        edfRow(),
        multifactorRow(),
        // Far memory
        farUniformRow(),
        farVariableRow(),
        farOptimalRow(),
        // Elastic training
        optimusRow(),
        drfRow(),
        tetrisRow(),
        // GPU sharing
        srtfRow(),
        srsfRow(),
        tiresiasRow(),
        themisRow(),
        muriShortestRow(),
        muriLeastServedRow(),
    };
}

} // namespace signalbox
