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

/// The time for which a pilot holds a node. A node that needs no pilot has one without end.
struct Lease {
    Time from;
    Time until = never;

    /// For a node whose berth has no running pilot.
    static constexpr Lease none() { return {.until = Time::min()}; }
    [[nodiscard]] bool isNone() const { return until == Time::min(); }
};

/// A ledger with what placement needs: far memory, totals, and a search for the first node with room.
class Capacity {
public:
    Capacity() = default;
    explicit Capacity(std::shared_ptr<const Catalog> catalog) { extend(std::move(catalog)); }

    /// Takes a catalog that has grown.
    void extend(std::shared_ptr<const Catalog> catalog);

    void charge(const Allocation& allocation);
    void refund(const Allocation& allocation);

    /// A node without a lease has no room: all of it counts as charged.
    void setLease(NodeId node, const Lease& lease);
    [[nodiscard]] bool hasLeases() const { return !leases_.empty(); }
    [[nodiscard]] Lease lease(NodeId node) const { return node.index() < leases_.size() ? leases_[node] : Lease{}; }

    /// Free amounts go negative while a plan is overdrawn.
    [[nodiscard]] const Resources& free(NodeId node) const { return ledger_.free(node); }
    [[nodiscard]] const Resources& free(EndpointId endpoint) const { return pools_[endpoint].free; }
    [[nodiscard]] const Resources& freeInAll() const { return freeInAll_; }
    /// Summed over a partition's nodes; over all nodes for none.
    [[nodiscard]] Resources free(PartitionId partition) const;

    [[nodiscard]] Bytes farUsed(NodeId node) const { return farUsed_[node]; }
    /// What is left of the node's own far memory and of its endpoint's pool.
    [[nodiscard]] Bytes farFree(NodeId node) const;
    [[nodiscard]] bool overdrawn(NodeId node) const;

    /// The lowest-numbered node from `from` on, and before `end` if that is given, that has `need` free, whatever the
    /// state of its endpoint; or none.
    [[nodiscard]] NodeId firstFit(const Resources& need, NodeId from = NodeId(0), NodeId end = {}) const;

private:
    struct Pool {
        Resources free;
        Bytes farFree;
    };

    void adjust(const Share& share, const Resources& change, Bytes farChange);
    void refreshIndex() const;

    std::shared_ptr<const Catalog> catalog_;
    Ledger ledger_;
    IdVector<NodeId, Bytes> farUsed_;
    IdVector<EndpointId, Pool> pools_;
    Resources freeInAll_;
    IdVector<NodeId, Lease> leases_; ///< Reaches only as far as the last node of a pilot.

    // A tree of the most that any node below has free. It is brought up to date only when searched, which strategies
    // that bind to single-node endpoints never do.
    mutable std::vector<Resources> most_;
    mutable std::vector<NodeId> changed_;
    mutable IdVector<NodeId, std::uint8_t> isChanged_;
};

} // namespace signalbox
