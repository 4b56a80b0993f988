#include "core/simulate/parameter_traffic.h"

namespace signalbox {

double crossingSeconds(const TrainingTruth& training, const Allocation& allocation) {
    constexpr BitRate gigabitEthernet(1'000'000'000); // The paper's.
    constexpr double bitsPerByte = 8;
    const int servers = allocation.servers();
    const int workers = allocation.workers();
    if (training.modelSize == Bytes() || servers == 0) {
        return 0;
    }
    int mostRemotePeers = 0;
    for (const Share& share : allocation.shares) {
        mostRemotePeers = std::max({mostRemotePeers, share.servers > 0 ? workers - share.workers : 0,
                                    share.workers > 0 ? servers - share.servers : 0});
    }
    const double bitsPerPeer = 2 * bitsPerByte * training.modelSize.value() / servers;
    const double overNetwork = bitsPerPeer / training.networkRate.value_or(gigabitEthernet).value();
    const double withinNode = training.localRate ? bitsPerPeer / training.localRate->value() : 0;
    return mostRemotePeers * std::max(overNetwork - withinNode, 0.0);
}

} // namespace signalbox
