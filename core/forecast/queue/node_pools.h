#pragma once

// A cluster as a forecast sees it: a few pools of nodes that are alike, each with one sum of free room.

#include "core/model/allocation.h"
#include "core/model/catalog.h"
#include "core/model/task.h"

#include <absl/container/inlined_vector.h>

namespace signalbox::queue_model {

using PoolId = Id<struct PoolTag>;
using DemandId = Id<struct DemandTag>;

/// Resources as plain numbers, since a forecast divides them millions of times.
struct Amounts {
    double cpus = 0;
    double memory = 0;
    double gpus = 0;

    static Amounts of(const Resources& resources) {
        return {resources.cpus.value(), resources.memory.value(), resources.gpus.value()};
    }

    auto operator<=>(const Amounts&) const = default;
    Amounts operator*(double factor) const { return {cpus * factor, memory * factor, gpus * factor}; }
    Amounts operator+(const Amounts& other) const {
        return {cpus + other.cpus, memory + other.memory, gpus + other.gpus};
    }
    Amounts operator-(const Amounts& other) const { return *this + other * -1; }
    Amounts& operator+=(const Amounts& other) { return *this = *this + other; }
    Amounts& operator-=(const Amounts& other) { return *this = *this - other; }

    /// How many whole times `part` fits.
    [[nodiscard]] double times(const Amounts& part) const {
        constexpr double rounding = 1e-6;
        double most = part.cpus > 0 ? cpus / part.cpus : std::numeric_limits<float>::max();
        most = part.memory > 0 ? std::min(most, memory / part.memory) : most;
        most = part.gpus > 0 ? std::min(most, gpus / part.gpus) : most;
        return most < 1 - rounding ? 0 : static_cast<double>(static_cast<std::int64_t>(std::min(most, 1e9) + rounding));
    }
};

/// What a job holds in each pool.
using Holding = absl::InlinedVector<std::pair<PoolId, Amounts>, 1>;

/// The room that a job needs: `parts` equal parts.
struct Demand {
    Amounts part;
    double parts = 1;
    bool onePerNode = false;
    std::vector<PoolId> pools; ///< Those whose nodes could take a part, in the order in which they are filled.
    std::string reservation;   ///< The one that it names, if the cluster has it.
    DemandId id;               ///< Demands that are equal in all else have one.

    [[nodiscard]] bool operator<(const Demand& other) const {
        return std::tie(part, parts, onePerNode, pools, reservation) <
               std::tie(other.part, other.parts, other.onePerNode, other.pools, other.reservation);
    }
};

struct Pool {
    struct Closure {
        NodeClosure::Kind kind = NodeClosure::Kind::Down;
        std::string reservation;
        Time from;
        Time to = never;

        auto operator<=>(const Closure&) const = default;
    };

    EndpointId endpoint;   ///< None if the cluster's nodes are not known.
    PartitionId partition; ///< Only if they are not: then each partition has a pool.
    double nodes = 0;
    Amounts capacity;
    std::vector<Closure> closures;
};

inline double partsThatFit(const Demand& demand, const Amounts& room, const Pool& pool) {
    const double parts = room.times(demand.part);
    return demand.onePerNode ? std::min(parts, pool.nodes) : parts;
}

/// Groups nodes by endpoint and by the closures that they are in. In a small cluster each node is a pool, since there
/// it matters how the free room is divided. Where the nodes are only a guess, which may rest on jobs that are yet to
/// come, each partition is instead taken to be as large as the most that it has been seen to hold.
class NodePools {
public:
    /// Of the `logged` closures it takes what could be known at `now`: nobody knows when a node will fail, or be back.
    NodePools(const Catalog& catalog, std::span<const ClosureInfo> logged, std::span<const ClosureInfo> planned,
              Time now);

    [[nodiscard]] const IdVector<PoolId, Pool>& all() const { return pools_; }
    [[nodiscard]] bool guessed() const { return guessed_; }
    /// When a closure next begins or ends, after which the pools must be made anew.
    [[nodiscard]] Time goodUntil() const { return goodUntil_; }

    [[nodiscard]] Demand demandOf(const Catalog& catalog, const Task& task, bool exclusive) const;
    /// Of a running job.
    [[nodiscard]] Holding holdingOf(const Task& task, const Allocation& allocation) const;

    /// Makes a guessed pool for the partition, or makes it larger.
    void atLeast(PartitionId partition, const Amounts& capacity);

private:
    [[nodiscard]] PoolId guessedPoolOf(PartitionId partition) const;

    IdVector<PoolId, Pool> pools_;
    IdVector<NodeId, PoolId> poolOfNode_;
    bool guessed_;
    Time goodUntil_ = never;
};

} // namespace signalbox::queue_model
