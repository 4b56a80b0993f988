#include "core/strategy/ledger.h"

namespace signalbox {

void Ledger::extend(const Catalog& catalog) {
    while (free_.size() < catalog.nodeCount()) {
        free_.add(catalog[catalog.endpointOf(NodeId(free_.size()))].perNode);
    }
}

bool Ledger::hasRoomFor(const Allocation& allocation) const {
    return (allocation.team && teams_.contains(allocation.team)) ||
           std::ranges::all_of(allocation.shares,
                               [&](const Share& share) { return free_[share.node].covers(share.held); });
}

bool Ledger::charge(const Allocation& allocation) {
    if (allocation.team && ++teams_[allocation.team] > 1) {
        return false;
    }
    for (const Share& share : allocation.shares) {
        free_[share.node] -= share.held;
    }
    return true;
}

bool Ledger::refund(const Allocation& allocation) {
    if (allocation.team) {
        if (--teams_[allocation.team] > 0) {
            return false;
        }
        teams_.erase(allocation.team);
    }
    for (const Share& share : allocation.shares) {
        free_[share.node] += share.held;
    }
    return true;
}

} // namespace signalbox
