#pragma once

#include "core/model/allocation.h"
#include "core/model/catalog.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// What is free on each node. A team's allocation is charged when its first member comes and refunded when its last
/// goes.
class Ledger {
public:
    /// Adds the nodes that the catalog has gained.
    void extend(const Catalog& catalog);

    [[nodiscard]] const Resources& free(NodeId node) const { return free_[node]; }
    [[nodiscard]] std::size_t nodeCount() const { return free_.size(); }
    /// True if charging it would overdraw no node.
    [[nodiscard]] bool hasRoomFor(const Allocation& allocation) const;

    /// Each returns false if nothing changed, because other members of the team hold the allocation.
    bool charge(const Allocation& allocation);
    bool refund(const Allocation& allocation);

private:
    IdVector<NodeId, Resources> free_;
    absl::flat_hash_map<TeamId, int> teams_;
};

} // namespace signalbox
