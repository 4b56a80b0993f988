#include "core/strategy/slurm/node_choice.h"

#include <cstring>

namespace signalbox::slurm_model {

void NodeChoice::orderNodes(const Catalog& catalog) {
    IdVector<NodeId, std::uint32_t> positions(catalog.nodeCount());
    std::vector<std::pair<std::string, NodeId>> nodes;
    for (const NodeId node : positions.ids()) {
        nodes.emplace_back(catalog[catalog.endpointOf(node)].access.hosts.empty() ? "" : catalog.nodeName(node), node);
    }
    std::ranges::stable_sort(
        nodes, [](const auto& a, const auto& b) { return strverscmp(a.first.c_str(), b.first.c_str()) < 0; });
    for (std::uint32_t position = 0; position < nodes.size(); ++position) {
        positions[nodes[position].second] = position;
    }
    positions_ = std::make_shared<IdVector<NodeId, std::uint32_t>>(std::move(positions));
}

void NodeChoice::begin(const Catalog& catalog, const Demand& demand) {
    catalog_ = &catalog;
    demand_ = &demand;
    cpusPerByte_ = demand.total.memory > Bytes{} ? demand.total.cpus.value() / demand.total.memory.value() : 0;
    offers_.clear();
}

void NodeChoice::add(NodeId node, const Resources& free) {
    const EndpointInfo& endpoint = (*catalog_)[catalog_->endpointOf(node)];
    if (demand_->exclusive && free.cpus != endpoint.perNode.cpus) {
        return;
    }
    Cpus usable = free.cpus;
    if (demand_->nodes > 1 && !demand_->exclusive) {
        constexpr Cpus oneCpu(static_cast<std::int64_t>(CpuTag::stepsPerUnit));
        constexpr double rounding = 1e-6;
        const double byMemory = cpusPerByte_ > 0 ? free.memory.value() * cpusPerByte_ + rounding : usable.value();
        usable = oneCpu * static_cast<std::int64_t>(std::min(usable.value(), byMemory));
    }
    offers_.push_back({node, (*positions_)[node], endpoint.weight, usable, free});
}

bool NodeChoice::choose() {
    if (offers_.size() < demand_->nodes) {
        return false;
    }
    if (demand_->selection != NodeSelection::LeastLoaded) {
        if (!std::ranges::is_sorted(offers_, {}, &Offer::position)) {
            std::ranges::sort(offers_, {}, &Offer::position);
        }
        if (takeAsSelected()) {
            return true;
        }
        // The first nodes had too little between them. Slurm then leaves out those with least.
        const auto poor = std::ranges::stable_partition(
            offers_, [&](const Offer& offer) { return offer.usable * demand_->nodes >= demand_->total.cpus; });
        std::vector<Offer> rest(poor.begin(), poor.end());
        offers_.erase(poor.begin(), poor.end());
        if (offers_.size() >= demand_->nodes && takeAsSelected()) {
            return true;
        }
        offers_.insert(offers_.end(), rest.begin(), rest.end());
    }
    return takeRoomiest();
}

bool NodeChoice::takeAsSelected() {
    taken_.clear();
    return demand_->selection == NodeSelection::Consecutive ? takeBestRuns() : takeOneByOne();
}

bool NodeChoice::takeOneByOne() {
    const bool bestFit = demand_->selection == NodeSelection::BestFit;
    // The roomiest are the best while no one node is enough.
    std::vector<Offer> left = offers_;
    std::ranges::stable_sort(
        left, {}, [&](const Offer& offer) { return std::pair(offer.weight, bestFit ? -offer.usable.steps() : 0); });
    Cpus needed = demand_->total.cpus;
    for (auto next = left.begin(); taken_.size() < demand_->nodes; ++next) {
        const bool last = taken_.size() + 1 == demand_->nodes;
        auto best = next;
        if (last || (bestFit && next->usable >= needed)) {
            best = std::ranges::min_element(next, left.end(), {}, [&](const Offer& offer) {
                return std::tuple(offer.usable < needed, offer.weight, bestFit ? offer.usable : Cpus{});
            });
        }
        taken_.push_back({best->node, best->free});
        needed -= best->usable;
        std::rotate(next, best, best + 1);
    }
    return needed <= Cpus{};
}

bool NodeChoice::takeBestRuns() {
    runs_.clear();
    for (std::size_t i = 0; i < offers_.size(); ++i) {
        if (i == 0 || offers_[i - 1].position + 1 != offers_[i].position ||
            offers_[i - 1].weight != offers_[i].weight) {
            runs_.push_back({.begin = i});
        }
        runs_.back().end = i + 1;
        runs_.back().usable += offers_[i].usable;
    }
    Cpus needed = demand_->total.cpus;
    const auto nodesLeft = [&] { return demand_->nodes - taken_.size(); };
    const auto take = [&](const Offer& offer) {
        taken_.push_back({offer.node, offer.free});
        needed -= offer.usable;
    };
    while (nodesLeft() > 0 && !runs_.empty()) {
        // The smallest run that is enough, else the largest.
        const auto best = std::ranges::min_element(runs_, {}, [&](const Run& run) {
            const bool enough = run.usable >= needed && run.end - run.begin >= nodesLeft();
            return std::tuple(offers_[run.begin].weight, !enough, enough ? run.usable.steps() : -run.usable.steps());
        });
        const std::span<const Offer> run(offers_.begin() + static_cast<std::ptrdiff_t>(best->begin),
                                         best->end - best->begin);
        runs_.erase(best);
        if (nodesLeft() == 1) {
            const auto tightest = std::ranges::min_element(
                run, {}, [&](const Offer& offer) { return std::pair(offer.usable < needed, offer.usable); });
            if (tightest->usable >= needed) {
                take(*tightest);
            }
            continue;
        }
        for (const Offer& offer : run) {
            if (nodesLeft() > 1 || (nodesLeft() == 1 && offer.usable >= needed)) {
                take(offer);
            }
        }
    }
    return nodesLeft() == 0;
}

bool NodeChoice::takeRoomiest() {
    const auto last = offers_.begin() + demand_->nodes;
    std::ranges::partial_sort(offers_, last, {}, [](const Offer& offer) {
        return std::tuple(-offer.usable.steps(), offer.weight, offer.position);
    });
    taken_.clear();
    Cpus usable;
    for (const Offer& offer : std::span(offers_.begin(), last)) {
        taken_.push_back({offer.node, offer.free});
        usable += offer.usable;
    }
    return usable >= demand_->total.cpus;
}

std::optional<Allocation> NodeChoice::allocation() {
    std::ranges::sort(taken_, {}, &NodeRoom::node);
    std::optional<Allocation> allocation =
        taken_.size() == 1 ? Allocation::on(taken_.front().node, demand_->total) : divideAmong(demand_->total, taken_);
    if (allocation && demand_->exclusive) {
        for (std::size_t i = 0; i < taken_.size(); ++i) {
            allocation->shares[i].held.cpus = taken_[i].room.cpus;
        }
    }
    return allocation;
}

} // namespace signalbox::slurm_model
