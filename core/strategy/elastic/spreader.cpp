#include "core/strategy/elastic/spreader.h"

#include "core/strategy/leases.h"

namespace signalbox {
namespace {

/// What the node at `place` gets when tasks are dealt round `nodes` nodes.
JobSize dealt(JobSize size, int place, int nodes) {
    return {(size.servers - place + nodes - 1) / nodes, (size.workers - place + nodes - 1) / nodes};
}

} // namespace

void Spreader::book(const Share& share, int sign) {
    const auto entry = [&] { return std::pair(Cpus{} - room_.free(share.node).cpus, share.node); };
    ByRoom* order =
        byRoom_.empty() ? nullptr : &byRoom_[(*state_.catalog)[state_.catalog->endpointOf(share.node)].siteId];
    if (order != nullptr) {
        order->erase(entry());
    }
    sign > 0 ? room_.charge({.shares = {share}}) : room_.refund({.shares = {share}});
    if (order != nullptr) {
        order->insert(entry());
    }
}

bool Spreader::claim(const Allocation& allocation) {
    const auto isFree = [&](const Share& share) { return room_.free(share.node).covers(share.held); };
    if (!std::ranges::all_of(allocation.shares, isFree)) {
        return false;
    }
    std::ranges::for_each(allocation.shares, [&](const Share& share) { book(share, 1); });
    return true;
}

void Spreader::release(const Allocation& allocation) {
    std::ranges::for_each(allocation.shares, [&](const Share& share) { book(share, -1); });
}

void Spreader::add(Allocation& allocation, const Request& request, NodeId node, JobSize tasks) {
    const Resources need = needOf(request.profile, tasks);
    book({.node = node, .held = need}, 1);
    auto share = std::ranges::find(allocation.shares, node, &Share::node);
    if (share == allocation.shares.end()) {
        share = allocation.shares.insert(share, {.node = node});
    }
    share->held += need;
    share->servers = static_cast<std::uint16_t>(share->servers + tasks.servers);
    share->workers = static_cast<std::uint16_t>(share->workers + tasks.workers);
}

bool Spreader::usable(const Request& request, EndpointId endpoint) const {
    return (*state_.catalog)[endpoint].siteId == request.site && state_.accepts(endpoint, request.task);
}

NodeId Spreader::firstWithRoom(const Request& request, const Resources& need, NodeId from) const {
    NodeId node = room_.firstFit(need, from);
    while (node) {
        const EndpointId endpoint = state_.catalog->endpointOf(node);
        if (!usable(request, endpoint)) {
            node = room_.firstFit(need, (*state_.catalog)[endpoint].endNode());
        } else if (!leaseLasts(state_, room_, node, request.task)) {
            node = room_.firstFit(need, NodeId(node.index() + 1));
        } else {
            break;
        }
    }
    return node;
}

NodeId Spreader::firstForServersOnly(const Request& request) {
    const Catalog& catalog = *state_.catalog;
    const auto [entry, fresh] = serversOnly_.try_emplace(request.task.function);
    if (fresh) {
        std::ranges::copy_if(catalog.endpoints().ids(), std::back_inserter(entry->second),
                             [&](EndpointId id) { return !catalog[id].perNode.covers(request.profile.worker); });
    }
    for (const EndpointId id : entry->second) {
        if (room_.free(id).covers(request.profile.server) && usable(request, id)) {
            if (const NodeId node = firstWithRoom(request, request.profile.server, catalog[id].firstNode);
                node < catalog[id].endNode()) {
                return node;
            }
        }
    }
    return {};
}

template <typename Suits>
std::vector<NodeId> Spreader::emptiest(const Request& request, int count, Suits suits) {
    // Past this many, the indexed search for the first node with room is the better way.
    constexpr int mostPassedOver = 512;
    const Catalog& catalog = *state_.catalog;
    if (byRoom_.empty()) {
        byRoom_.resize(catalog.sites().all().size());
        for (NodeId node(0); node.index() < catalog.nodeCount(); node = NodeId(node.index() + 1)) {
            byRoom_[catalog[catalog.endpointOf(node)].siteId].emplace(Cpus{} - room_.free(node).cpus, node);
        }
    }
    std::vector<NodeId> nodes;
    int passedOver = 0;
    for (const auto& [cpus, node] : byRoom_[request.site]) {
        if (suits(node) && usable(request, catalog.endpointOf(node)) && leaseLasts(state_, room_, node, request.task)) {
            nodes.push_back(node);
        } else {
            ++passedOver;
        }
        if (std::ssize(nodes) == count || passedOver == mostPassedOver) {
            break;
        }
    }
    return nodes;
}

void Spreader::spreadEvenly(Allocation& allocation, const Request& request, JobSize size) {
    const std::vector<NodeId> nodes = emptiest(request, std::max(size.servers, size.workers), [&](NodeId node) {
        return state_.vacant->free(node).covers(request.profile.worker);
    });
    for (int count = 1; count <= std::ssize(nodes); ++count) {
        const auto nodeAt = [&](int place) { return nodes[static_cast<std::size_t>(place)]; };
        const auto fits = [&](int place) {
            return room_.free(nodeAt(place)).covers(needOf(request.profile, dealt(size, place, count)));
        };
        if (std::ranges::all_of(std::views::iota(0, count), fits)) {
            for (int place = 0; place < count; ++place) {
                add(allocation, request, nodeAt(place), dealt(size, place, count));
            }
            return;
        }
    }
}

bool Spreader::addGroups(Allocation& allocation, const Request& request, JobSize group, int count, Spreading how) {
    const Resources need = needOf(request.profile, group);
    for (NodeId node(0); count > 0; --count) {
        if (how == Spreading::Packed) {
            node = firstWithRoom(request, need, node);
        } else {
            const std::vector<NodeId> found =
                emptiest(request, 1, [&](NodeId n) { return room_.free(n).covers(need); });
            node = found.empty() ? NodeId() : found.front();
        }
        if (!node) {
            return false;
        }
        add(allocation, request, node, group);
    }
    return true;
}

void Spreader::addInTurn(Allocation& allocation, const Request& request, JobSize size) {
    const auto addOne = [&](NodeId& from, JobSize task) {
        NodeId node = task.servers > 0 ? firstForServersOnly(request) : NodeId();
        if (!node) {
            node = from = firstWithRoom(request, needOf(request.profile, task), from);
        }
        if (node) {
            add(allocation, request, node, task);
        }
        return static_cast<bool>(node);
    };
    NodeId forServer(0);
    NodeId forWorker(0);
    for (JobSize have = sizeOf(allocation); have.servers < size.servers || have.workers < size.workers;) {
        if ((have.servers++ < size.servers && !addOne(forServer, {1, 0})) ||
            (have.workers++ < size.workers && !addOne(forWorker, {0, 1}))) {
            return;
        }
    }
}

std::optional<Allocation> Spreader::spread(const Task& task, SiteId site, JobSize size, Spreading how) {
    const Request request{task, *state_.functionOf(task).training, site};
    Allocation allocation;
    if (how == Spreading::Evenly) {
        spreadEvenly(allocation, request, size);
    } else if (addGroups(allocation, request, {1, 1}, std::min(size.servers, size.workers), how) &&
               how == Spreading::LeastLoaded) {
        addGroups(allocation, request, size.servers > size.workers ? JobSize{1, 0} : JobSize{0, 1},
                  std::abs(size.servers - size.workers), how);
    }
    addInTurn(allocation, request, size);
    if (allocation.servers() == 0 || allocation.workers() == 0) {
        release(allocation);
        return std::nullopt;
    }
    return allocation;
}

} // namespace signalbox
