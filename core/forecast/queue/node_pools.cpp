#include "core/forecast/queue/node_pools.h"

#include <numeric>

namespace signalbox::queue_model {

NodePools::NodePools(const Catalog& catalog, std::span<const ClosureInfo> logged, std::span<const ClosureInfo> planned,
                     Time now)
    : poolOfNode_(catalog.nodeCount()), guessed_(std::ranges::none_of(catalog.endpoints(), &Endpoint::cpusGiven)) {
    constexpr std::size_t mostSingleNodes = 32;
    IdVector<NodeId, std::vector<Pool::Closure>> closuresOfNode(catalog.nodeCount());
    const auto close = [&](const ClosureInfo& closure, Time to) {
        const NodeClosure& it = *closure.declared;
        for (const NodeId node : closure.nodes) {
            const bool down = it.kind == NodeClosure::Kind::Down;
            closuresOfNode[node].push_back({it.kind, down ? "" : it.name, std::max(it.from, now), to});
        }
    };
    for (const ClosureInfo& closure : logged) {
        const NodeClosure& it = *closure.declared;
        const bool down = it.kind == NodeClosure::Kind::Down;
        if (down && it.from > now) {
            goodUntil_ = std::min(goodUntil_, it.from);
        } else if (it.to > now) {
            goodUntil_ = std::min(goodUntil_, it.to);
            close(closure, down ? never : it.to);
        }
    }
    for (const ClosureInfo& closure : planned) {
        close(closure, closure.declared->to);
    }
    std::vector<EndpointId> byWeight;
    std::ranges::copy_if(catalog.endpoints().ids(), std::back_inserter(byWeight),
                         [&](EndpointId id) { return catalog[id].cpusGiven; });
    std::ranges::stable_sort(byWeight, {}, [&](EndpointId id) { return catalog[id].weight; });
    const std::size_t nodes = std::transform_reduce(byWeight.begin(), byWeight.end(), std::size_t{0}, std::plus(),
                                                    [&](EndpointId id) { return catalog[id].nodes; });
    for (const EndpointId id : byWeight) {
        const EndpointInfo& endpoint = catalog[id];
        std::map<std::vector<Pool::Closure>, PoolId> alike;
        for (std::size_t offset = 0; offset < endpoint.nodes; ++offset) {
            const NodeId node = endpoint.node(offset);
            PoolId& pool = alike[closuresOfNode[node]];
            if (!pool || nodes <= mostSingleNodes) {
                pool = pools_.add({.endpoint = id, .closures = closuresOfNode[node]});
            }
            poolOfNode_[node] = pool;
            pools_[pool].nodes += 1;
            pools_[pool].capacity += Amounts::of(endpoint.perNode);
        }
    }
}

PoolId NodePools::guessedPoolOf(PartitionId partition) const {
    const auto found = std::ranges::find(pools_, partition, &Pool::partition);
    return found == pools_.end() ? PoolId() : PoolId(static_cast<std::size_t>(found - pools_.begin()));
}

void NodePools::atLeast(PartitionId partition, const Amounts& capacity) {
    const PoolId known = guessedPoolOf(partition);
    Amounts& size = pools_[known ? known : pools_.add({.partition = partition, .nodes = 1})].capacity;
    size = {.cpus = std::max(size.cpus, capacity.cpus), .gpus = std::max(size.gpus, capacity.gpus)};
}

Demand NodePools::demandOf(const Catalog& catalog, const Task& task, bool exclusive) const {
    const Amounts total = Amounts::of(task.request);
    if (guessed_) {
        const PoolId pool = guessedPoolOf(task.partition);
        return {.part = {.cpus = total.cpus, .gpus = total.gpus},
                .pools = pool ? std::vector{pool} : std::vector<PoolId>()};
    }
    const JobClass& jobClass = catalog[task.jobClass];
    const auto reserves = [&](const Pool& pool) {
        return !jobClass.reservation.empty() &&
               std::ranges::count(pool.closures, jobClass.reservation, &Pool::Closure::reservation) > 0;
    };
    Demand demand{.reservation = std::ranges::any_of(pools_, reserves) ? jobClass.reservation : ""};
    const auto poolsFor = [&](double parts) {
        demand.parts = parts;
        demand.part = total * (1 / parts);
        for (const PoolId id : pools_.ids()) {
            const EndpointInfo& endpoint = catalog[pools_[id].endpoint];
            if (endpoint.inPartition(task.partition) && jobClass.allows(pools_[id].endpoint) &&
                (demand.reservation.empty() || reserves(pools_[id])) &&
                Amounts::of(endpoint.perNode).times(demand.part) >= 1) {
                demand.pools.push_back(id);
            }
        }
        return !demand.pools.empty();
    };
    demand.onePerNode = poolsFor(std::max(task.nodes, 1U));
    if (!demand.onePerNode) {
        // It spans as many nodes as it needs, or unequal ones.
        poolsFor(std::max(1.0, std::ceil(total.cpus)));
    } else if (exclusive) {
        const auto cpusOf = [&](PoolId id) { return pools_[id].capacity.cpus / pools_[id].nodes; };
        demand.part.cpus = std::ranges::min(demand.pools | std::views::transform(cpusOf));
    }
    return demand;
}

Holding NodePools::holdingOf(const Task& task, const Allocation& allocation) const {
    if (guessed_) {
        return {
            {guessedPoolOf(task.partition), {.cpus = task.request.cpus.value(), .gpus = task.request.gpus.value()}}};
    }
    Holding holding;
    for (const Share& share : allocation.shares) {
        if (const PoolId pool = poolOfNode_[share.node]) {
            const auto known = std::ranges::find(holding, pool, &Holding::value_type::first);
            (known == holding.end() ? holding.emplace_back(pool, Amounts()) : *known).second += Amounts::of(share.held);
        }
    }
    return holding;
}

} // namespace signalbox::queue_model
