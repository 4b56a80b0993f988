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
    };
}

} // namespace signalbox
