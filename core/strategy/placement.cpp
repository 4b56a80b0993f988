#include "core/strategy/placement.h"

#include "core/strategy/leases.h"

namespace signalbox {
namespace {

/// Piece `first` up to `last` of an amount cut into `pieces`, such that all pieces add up to the whole.
template <typename Quantity>
Quantity slice(Quantity whole, std::int64_t first, std::int64_t last, std::int64_t pieces) {
    const auto upTo = [&](std::int64_t piece) {
        return whole.steps() / pieces * piece + std::min(piece, whole.steps() % pieces);
    };
    return Quantity(upTo(last) - upTo(first));
}

/// As slice(), in whole CPUs or GPUs where there is at least one for each piece.
template <typename Quantity>
Quantity wholeSlice(Quantity whole, std::int64_t first, std::int64_t last, std::int64_t pieces) {
    const std::int64_t unit = Quantity::of(1).steps();
    if (whole.steps() % unit != 0 || whole.steps() / unit < pieces) {
        return slice(whole, first, last, pieces);
    }
    return slice(Quantity(whole.steps() / unit), first, last, pieces) * unit;
}

Resources sliceOf(const Resources& whole, std::int64_t first, std::int64_t last, std::int64_t pieces) {
    return {wholeSlice(whole.cpus, first, last, pieces), slice(whole.memory, first, last, pieces),
            wholeSlice(whole.gpus, first, last, pieces), slice(whole.bandwidth, first, last, pieces)};
}

template <typename Quantity>
bool divideOne(Quantity Resources::* resource, Quantity whole, Quantity unit, std::span<const NodeRoom> nodes,
               Allocation& allocation) {
    unit = whole.steps() % unit.steps() == 0 ? unit : Quantity(1);
    absl::InlinedVector<std::pair<std::int64_t, std::size_t>, 8> byRoom;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        byRoom.emplace_back(std::clamp(nodes[i].room.*resource, Quantity(), whole).steps() / unit.steps(), i);
    }
    std::ranges::sort(byRoom);
    std::int64_t rest = whole.steps() / unit.steps();
    for (auto left = std::ssize(nodes); const auto& [room, i] : byRoom) {
        const std::int64_t part = std::min(room, rest / left--);
        allocation.shares[i].held.*resource = unit * part;
        rest -= part;
    }
    return rest == 0;
}

/// True if the task names its number of nodes, and too few of those that suit it could hold an even share.
bool needsUnevenSplit(const State& state, const Task& task) {
    if (state.endpoints.size() == 1 || task.nodes < 2 || state.live) {
        return false;
    }
    const Resources smallest = sliceOf(task.request, task.nodes - 1, task.nodes, task.nodes);
    std::size_t large = 0;
    for (EndpointId id(0); id.index() < state.endpoints.size() && large < task.nodes; id = EndpointId(id.index() + 1)) {
        const EndpointInfo& endpoint = (*state.catalog)[id];
        large += endpoint.perNode.covers(smallest) && state.suits(id, task) ? endpoint.nodes : 0;
    }
    return large < task.nodes;
}

/// One task's search for room.
class RoomSearch {
public:
    RoomSearch(const State& state, const Capacity& capacity, const Task& task, const Limits& limits)
        : state_(state), catalog_(*state.catalog), capacity_(capacity), task_(task), limits_(limits) {}

    [[nodiscard]] std::optional<Allocation> anywhere(bool wide) const {
        if (!capacity_.freeInAll().covers(task_.request)) {
            return std::nullopt;
        }
        if (!wide) {
            if (const NodeId node = task_.partition ? firstInPartition() : firstInAll()) {
                return onOneNode(node);
            }
            if (!state_.functionOf(task_).training) {
                return std::nullopt;
            }
        }
        return state_.functionOf(task_).training ? inOneSite() : inOnePartition();
    }

    [[nodiscard]] std::optional<Allocation> within(EndpointId id) const {
        const EndpointInfo& endpoint = catalog_[id];
        if (!capacity_.free(id).covers(task_.request)) {
            return std::nullopt;
        }
        if (task_.nodes <= 1 && endpoint.perNode.covers(task_.request)) {
            const NodeId node = firstFrom(task_.request, endpoint.firstNode, endpoint.endNode());
            return node ? std::optional(onOneNode(node)) : std::nullopt;
        }
        return across(std::span(&id, 1));
    }

private:
    /// The first node before `end` that has room for `need`, or none.
    [[nodiscard]] NodeId firstFrom(const Resources& need, NodeId node, NodeId end) const {
        for (; node < end; node = NodeId(node.index() + 1)) {
            state_.visits += 2;
            node = capacity_.firstFit(need, node, end);
            if (!node ||
                (room(node).covers(need) && (!capacity_.hasLeases() || leaseLasts(state_, capacity_, node, task_)))) {
                return node;
            }
        }
        return {};
    }

    [[nodiscard]] NodeId firstInAll() const {
        const NodeId end(catalog_.nodeCount());
        NodeId node = firstFrom(task_.request, NodeId(0), end);
        while (node && !allowed(catalog_.endpointOf(node))) {
            node = firstFrom(task_.request, catalog_[catalog_.endpointOf(node)].endNode(), end);
        }
        return node;
    }

    [[nodiscard]] NodeId firstInPartition() const {
        constexpr std::size_t worthIndexing = 32;
        const std::vector<EndpointId>& members = catalog_.members(task_.partition);
        if (members.size() > worthIndexing && 4 * members.size() > state_.endpoints.size()) {
            return firstInAll();
        }
        for (const EndpointId id : members) {
            ++state_.visits;
            if (capacity_.free(id).covers(task_.request) && allowed(id)) {
                if (const NodeId node = firstFrom(task_.request, catalog_[id].firstNode, catalog_[id].endNode())) {
                    return node;
                }
            }
        }
        return {};
    }

    [[nodiscard]] bool allowed(EndpointId endpoint) const {
        if (limits_.includeOutOfService) {
            return state_.suits(endpoint, task_) && state_.endpoints[endpoint].service != Service::Removed;
        }
        return state_.accepts(endpoint, task_) &&
               (!limits_.awayFromOwnAttempts ||
                std::ranges::count(state_.tasks[task_.id].attempts, endpoint, &AttemptState::endpoint) == 0);
    }

    [[nodiscard]] Resources room(NodeId node) const {
        const auto cap = std::ranges::lower_bound(limits_.caps, node, {}, &NodeRoom::node);
        return cap != limits_.caps.end() && cap->node == node ? eachMin(cap->room, capacity_.free(node))
                                                              : capacity_.free(node);
    }

    [[nodiscard]] Allocation onOneNode(NodeId node) const {
        Allocation allocation = Allocation::on(node, task_.request);
        if (state_.functionOf(task_).training) {
            allocation.shares[0].servers = allocation.shares[0].workers = 1;
        }
        return allocation;
    }

    template <typename Endpoints>
    [[nodiscard]] std::optional<Allocation> acrossAllowed(Endpoints&& endpoints) const {
        state_.visits += 10;
        absl::InlinedVector<EndpointId, 8> open;
        Resources free;
        for (const EndpointId endpoint : std::forward<Endpoints>(endpoints)) {
            if (allowed(endpoint)) {
                open.push_back(endpoint);
                free += capacity_.free(endpoint);
            }
        }
        return free.covers(task_.request) ? across(open) : std::nullopt;
    }

    [[nodiscard]] std::optional<Allocation> inOnePartition() const {
        if (task_.partition) {
            return acrossAllowed(catalog_.members(task_.partition));
        }
        for (const PartitionId partition : catalog_.partitions().all().ids()) {
            if (std::optional<Allocation> found = acrossAllowed(catalog_.members(partition))) {
                return found;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Allocation> inOneSite() const {
        for (const SiteId site : catalog_.sites().all().ids()) {
            const auto here = [&](EndpointId endpoint) { return catalog_[endpoint].siteId == site; };
            if (std::optional<Allocation> found =
                    acrossAllowed(catalog_.endpoints().ids() | std::views::filter(here))) {
                return found;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Allocation> across(std::span<const EndpointId> endpoints) const {
        if (const std::optional<TrainingProfile>& training = state_.functionOf(task_).training) {
            return serverAndWorker(*training, nodesWith(eachMin(training->server, training->worker), endpoints));
        }
        const auto hasPilots = [&](EndpointId id) { return catalog_[id].access.pilot.has_value(); };
        if (state_.room.hasLeases() && !berth_ && std::ranges::any_of(endpoints, hasPilots)) {
            return inOnePilot(endpoints);
        }
        if (needsUnevenSplit(state_, task_)) {
            return unevenly(nodesWith({.cpus = std::min(task_.request.cpus, Cpus::of(1))}, endpoints));
        }
        if (task_.nodes > 0) {
            const Resources smallest = sliceOf(task_.request, task_.nodes - 1, task_.nodes, task_.nodes);
            return evenly(smallest * task_.nodes == task_.request ? nodesWith(smallest, endpoints, task_.nodes)
                                                                  : nodesWith(smallest, endpoints));
        }
        // The task is cut at its GPUs, or else its CPUs, and the other resources follow in proportion.
        const double cuts = task_.request.gpus > Gpus{} ? task_.request.gpus.value() : task_.request.cpus.value();
        const auto pieces = std::max<std::int64_t>(1, static_cast<std::int64_t>(cuts));
        return onFewest(pieces, nodesWith(sliceOf(task_.request, 0, 1, pieces), endpoints));
    }

    /// Only a training job's processes are started one by one, so any other task must stay within one allocation.
    [[nodiscard]] std::optional<Allocation> inOnePilot(std::span<const EndpointId> endpoints) const {
        absl::InlinedVector<EndpointId, 8> others;
        RoomSearch narrowed = *this;
        for (const EndpointId id : endpoints) {
            for (const BerthId berth : state_.endpoints[id].berths.ids()) {
                narrowed.berth_ = berth;
                if (std::optional<Allocation> found = narrowed.across(std::span(&id, 1))) {
                    return found;
                }
            }
            if (!catalog_[id].access.pilot) {
                others.push_back(id);
            }
        }
        return others.empty() ? std::nullopt : across(others);
    }

    [[nodiscard]] std::vector<NodeId> nodesWith(const Resources& need, std::span<const EndpointId> endpoints,
                                                std::size_t enough = std::numeric_limits<std::size_t>::max()) const {
        constexpr std::size_t usuallyEnough = 64;
        std::vector<NodeId> nodes;
        nodes.reserve(std::min(enough, usuallyEnough));
        for (const EndpointId id : endpoints) {
            const EndpointInfo& endpoint = catalog_[id];
            const NodeId first = berth_ ? endpoint.nodesOf(berth_).front() : endpoint.firstNode;
            const NodeId end = berth_ ? NodeId(first.index() + endpoint.access.pilot->nodes) : endpoint.endNode();
            for (NodeId node = firstFrom(need, first, end); node && nodes.size() < enough;
                 node = firstFrom(need, NodeId(node.index() + 1), end)) {
                nodes.push_back(node);
            }
        }
        return nodes;
    }

    [[nodiscard]] std::optional<Allocation> serverAndWorker(const TrainingProfile& training,
                                                            const std::vector<NodeId>& nodes) const {
        for (const NodeId worker : nodes) {
            if (!room(worker).covers(training.worker)) {
                continue;
            }
            for (const NodeId server : nodes) {
                if (server != worker && room(server).covers(training.server)) {
                    return Allocation{.shares = {{.node = worker, .workers = 1, .held = training.worker},
                                                 {.node = server, .servers = 1, .held = training.server}}};
                }
            }
        }
        return std::nullopt;
    }

    /// The larger pieces come first, so a node too small for one of them is kept for a smaller.
    [[nodiscard]] std::optional<Allocation> evenly(std::vector<NodeId> nodes) const {
        const std::int64_t pieces = task_.nodes;
        if (std::ssize(nodes) < pieces) {
            return std::nullopt;
        }
        Allocation allocation;
        for (std::int64_t piece = 0; piece < pieces; ++piece) {
            const Resources part = sliceOf(task_.request, piece, piece + 1, pieces);
            const auto unused = nodes.begin() + piece;
            const auto node = std::find_if(unused, nodes.end(), [&](NodeId n) { return room(n).covers(part); });
            if (node == nodes.end()) {
                return std::nullopt;
            }
            allocation.shares.push_back({.node = *node, .held = part});
            std::rotate(unused, node, node + 1);
        }
        return allocation;
    }

    [[nodiscard]] std::optional<Allocation> unevenly(const std::vector<NodeId>& nodes) const {
        if (nodes.size() < task_.nodes) {
            return std::nullopt;
        }
        std::vector<NodeRoom> rooms;
        std::ranges::transform(nodes, std::back_inserter(rooms),
                               [&](NodeId node) { return NodeRoom{node, room(node)}; });
        const bool byGpus = task_.request.gpus > Gpus{};
        std::ranges::stable_sort(rooms, std::greater(), [&](const NodeRoom& node) {
            return std::tuple(byGpus ? node.room.gpus : Gpus{}, node.room.cpus, node.room.memory);
        });
        return divideAmong(task_.request, std::span(rooms).first(task_.nodes));
    }

    /// Takes the roomiest nodes first.
    [[nodiscard]] std::optional<Allocation> onFewest(std::int64_t pieces, const std::vector<NodeId>& nodes) const {
        const Resources largestPiece = sliceOf(task_.request, 0, 1, pieces);
        std::vector<std::pair<std::int64_t, NodeId>> offers;
        for (const NodeId node : nodes) {
            const Resources free = room(node);
            auto count = static_cast<double>(pieces);
            for (const Resource resource : allResources) {
                if (largestPiece[resource] > 0) {
                    count = std::min(count, std::floor(free[resource] / largestPiece[resource] + 1e-9));
                }
            }
            offers.emplace_back(-static_cast<std::int64_t>(count), node);
        }
        std::ranges::sort(offers);
        Allocation allocation;
        std::int64_t done = 0;
        for (const auto& [negatedCount, node] : offers) {
            std::int64_t end = std::min(pieces, done - negatedCount);
            while (!room(node).covers(sliceOf(task_.request, done, end, pieces))) {
                --end;
            }
            allocation.shares.push_back({.node = node, .held = sliceOf(task_.request, done, end, pieces)});
            if (done = end; done == pieces) {
                return allocation;
            }
        }
        return std::nullopt;
    }

    const State& state_;
    const Catalog& catalog_;
    const Capacity& capacity_;
    const Task& task_;
    Limits limits_;
    BerthId berth_; ///< If set, only its nodes are searched.
};

} // namespace

bool needsSeveralNodes(const State& state, const Task& task) {
    return task.nodes > 1 || !RoomSearch(state, *state.vacant, task, {.includeOutOfService = true}).anywhere(false);
}

std::optional<Allocation> place(const State& state, const Capacity& capacity, const TaskState& task,
                                const Limits& limits) {
    return RoomSearch(state, capacity, task.task, limits).anywhere(task.wide);
}

std::optional<Allocation> placeOn(const State& state, const Capacity& capacity, const Task& task, EndpointId endpoint,
                                  const Limits& limits) {
    return RoomSearch(state, capacity, task, limits).within(endpoint);
}

std::optional<Allocation> divideAmong(const Resources& request, std::span<const NodeRoom> nodes) {
    Allocation allocation;
    for (const NodeRoom& node : nodes) {
        allocation.shares.push_back({.node = node.node});
    }
    const bool fits = divideOne(&Resources::cpus, request.cpus, Cpus::of(1), nodes, allocation) &&
                      divideOne(&Resources::gpus, request.gpus, Gpus::of(1), nodes, allocation) &&
                      divideOne(&Resources::memory, request.memory, Bytes(1), nodes, allocation) &&
                      divideOne(&Resources::bandwidth, request.bandwidth, BitRate(1), nodes, allocation);
    return fits ? std::optional(std::move(allocation)) : std::nullopt;
}

LeastRoom leastRoomFor(const State& state, const TaskState& task) {
    const std::int64_t nodes = task.task.nodes;
    if (state.functionOf(task.task).training || (task.wide && (nodes == 0 || needsUnevenSplit(state, task.task)))) {
        return {.nodes = 0};
    }
    return task.wide ? LeastRoom{nodes, sliceOf(task.task.request, nodes - 1, nodes, nodes)}
                     : LeastRoom{1, task.task.request};
}

bool fitsEndpoint(const State& state, const TaskState& task, EndpointId endpoint) {
    if (task.wide || state.functionOf(task.task).training) {
        return placeOn(state, *state.vacant, task.task, endpoint).has_value();
    }
    return (*state.catalog)[endpoint].perNode.covers(task.task.request);
}

Resource scarcest(const Resources& need, const Resources& free) {
    return std::ranges::min(allResources, {}, [&](Resource resource) {
        return need[resource] > 0 ? free[resource] / need[resource] : std::numeric_limits<double>::infinity();
    });
}

} // namespace signalbox
