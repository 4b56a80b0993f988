#include "core/strategy/slurm/node_plan.h"

namespace signalbox::slurm_model {

NodePlan::NodePlan(std::size_t nodeCount, Time begin)
    : periods_{{begin, ~NodeSet(nodeCount)}}, freeUntil_(nodeCount, never) {}

std::size_t NodePlan::periodAt(Time time) const {
    const auto later = std::ranges::upper_bound(periods_, time, {}, &Period::begin);
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(later - periods_.begin() - 1, 0));
}

std::size_t NodePlan::splitAt(Time time) {
    const std::size_t index = periodAt(time);
    if (periods_[index].begin >= time) {
        return index;
    }
    periods_.insert(periods_.begin() + static_cast<std::ptrdiff_t>(index) + 1, {time, periods_[index].free});
    return index + 1;
}

void NodePlan::promise(const NodeSet& nodes, Time from, Time to) {
    const std::size_t first = splitAt(from);
    const std::size_t end = to == never ? periods_.size() : splitAt(to);
    for (std::size_t index = first; index < end; ++index) {
        periods_[index].free -= nodes;
    }
    forEachNode(nodes, [&](NodeId node) { freeUntil_[node] = std::min(freeUntil_[node], from); });
}

bool NodePlan::isPromised(const NodeSet& nodes, Time from, Time to) const {
    for (std::size_t index = periodAt(from); index < periods_.size() && periods_[index].begin < to; ++index) {
        if (!nodes.is_subset_of(periods_[index].free)) {
            return true;
        }
    }
    return false;
}

Time NodePlan::narrow(NodeSet& nodes, Time from, Time to) const {
    all_ = nodes;
    Time later = never;
    bool inside = true;
    // As Slurm does, it looks for a later start up to the first period that is past the end.
    for (std::size_t index = periodAt(from); index < periods_.size() && inside; ++index) {
        inside = periods_[index].begin <= to;
        if (inside) {
            nodes &= periods_[index].free;
        }
        if (later == never && index + 1 < periods_.size()) {
            (next_ = all_) &= periods_[index + 1].free;
            later = next_.is_subset_of(nodes) ? never : periods_[index + 1].begin;
        }
        if (later != never && nodes.none()) {
            break;
        }
    }
    return later;
}

} // namespace signalbox::slurm_model
