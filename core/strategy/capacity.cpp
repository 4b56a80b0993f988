#include "core/strategy/capacity.h"

#include <bit>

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

void Capacity::extend(std::shared_ptr<const Catalog> catalog) {
    catalog_ = std::move(catalog);
    if (pools_.size() == catalog_->endpoints().size()) {
        return;
    }
    while (pools_.size() < catalog_->endpoints().size()) {
        const EndpointInfo& endpoint = (*catalog_)[EndpointId(pools_.size())];
        pools_.add({endpoint.perNode * endpoint.nodes, endpoint.farMemory});
        freeInAll_ += pools_.back().free;
    }
    ledger_.extend(*catalog_);
    const std::size_t nodes = ledger_.nodeCount();
    farUsed_.resize(nodes);
    isChanged_.assign(nodes, 0);
    changed_.clear();

    const std::size_t leaves = std::bit_ceil(nodes);
    most_.assign(2 * leaves, Resources{.cpus = Cpus(-1)});
    for (std::size_t node = 0; node < nodes; ++node) {
        most_[leaves + node] = free(NodeId(node));
    }
    for (std::size_t i = leaves - 1; i > 0; --i) {
        most_[i] = eachMax(most_[2 * i], most_[2 * i + 1]);
    }
}

void Capacity::charge(const Allocation& allocation) {
    if (ledger_.charge(allocation)) {
        for (const Share& share : allocation.shares) {
            adjust(share, Resources{} - share.held, share.farMemory);
        }
    }
}

void Capacity::refund(const Allocation& allocation) {
    if (ledger_.refund(allocation)) {
        for (const Share& share : allocation.shares) {
            adjust(share, share.held, Bytes{} - share.farMemory);
        }
    }
}

void Capacity::setLease(NodeId node, const Lease& lease) {
    leases_.resize(std::max<std::size_t>(leases_.size(), node.index() + 1));
    if (std::exchange(leases_[node], lease).isNone() == lease.isNone()) {
        return;
    }
    const auto limited = []<typename Quantity>(Quantity amount) { return amount.isUnlimited() ? Quantity() : amount; };
    const Resources& all = (*catalog_)[catalog_->endpointOf(node)].perNode;
    const Allocation whole = Allocation::on(node, {all.cpus, limited(all.memory), all.gpus, limited(all.bandwidth)});
    lease.isNone() ? charge(whole) : refund(whole);
}

void Capacity::adjust(const Share& share, const Resources& change, Bytes farChange) {
    const EndpointId endpoint = catalog_->endpointOf(share.node);
    pools_[endpoint].free += change;
    freeInAll_ += change;
    if (farChange != Bytes{}) {
        // A node fills its own far memory before it draws on the pool.
        const Bytes own = (*catalog_)[endpoint].farMemoryPerNode;
        Bytes& used = farUsed_[share.node];
        pools_[endpoint].farFree -= std::max(used + farChange, own) - std::max(used, own);
        used += farChange;
    }
    if (isChanged_[share.node] == 0) {
        isChanged_[share.node] = 1;
        changed_.push_back(share.node);
    }
}

Resources Capacity::free(PartitionId partition) const {
    if (!partition) {
        return freeInAll_;
    }
    Resources total;
    for (const EndpointId endpoint : catalog_->members(partition)) {
        total += pools_[endpoint].free;
    }
    return total;
}

Bytes Capacity::farFree(NodeId node) const {
    const EndpointId endpoint = catalog_->endpointOf(node);
    return std::max((*catalog_)[endpoint].farMemoryPerNode - farUsed_[node], Bytes{}) + pools_[endpoint].farFree;
}

bool Capacity::overdrawn(NodeId node) const {
    return !free(node).covers({}) || pools_[catalog_->endpointOf(node)].farFree < Bytes{};
}

void Capacity::refreshIndex() const {
    for (const NodeId node : changed_) {
        isChanged_[node] = 0;
        std::size_t i = most_.size() / 2 + node.index();
        most_[i] = free(node);
        for (i /= 2; i > 0; i /= 2) {
            const Resources most = eachMax(most_[2 * i], most_[2 * i + 1]);
            if (most == most_[i]) {
                break;
            }
            most_[i] = most;
        }
    }
    changed_.clear();
}

NodeId Capacity::firstFit(const Resources& need, NodeId from, NodeId end) const {
    constexpr std::size_t fewNodes = 16;
    const std::size_t stop = std::min<std::size_t>(end.index(), ledger_.nodeCount());
    const std::size_t tried = from.index() + fewNodes >= stop ? stop : from.index() + 1;
    for (std::size_t node = from.index(); node < tried; ++node) {
        if (free(NodeId(node)).covers(need)) {
            return NodeId(node);
        }
    }
    if (tried == stop) {
        return {};
    }
    if (!changed_.empty()) {
        refreshIndex();
    }
    // Walk the tree left to right. A subtree's maxima may come from different nodes, so a descent can fail.
    const std::size_t leaves = most_.size() / 2;
    for (std::size_t i = leaves + from.index();;) {
        if (most_[i].covers(need)) {
            if (i >= leaves) {
                return i - leaves < stop ? NodeId(i - leaves) : NodeId();
            }
            i *= 2;
        } else {
            i >>= static_cast<unsigned>(std::countr_one(i));
            if (i == 0) {
                return {};
            }
            ++i;
        }
    }
}

} // namespace signalbox
