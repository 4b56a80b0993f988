#include "core/strategy/batch/closures.h"

namespace signalbox {

bool Closures::advance(const State& state) {
    if (state.now < nextChange_) {
        return false;
    }
    ahead_.clear();
    nextChange_ = never;
    // A live run's clock is not that of the closures, and the real batch system keeps them.
    const std::size_t count = state.live ? 0 : state.catalog->closures().size();
    for (std::uint32_t index = 0; index < count; ++index) {
        const NodeClosure& closure = *state.catalog->closures()[index].declared;
        if (closure.to <= state.now) {
            continue;
        }
        const bool begun = closure.from <= state.now;
        nextChange_ = std::min(nextChange_, begun ? closure.to : closure.from);
        if (begun || closure.kind == NodeClosure::Kind::Reservation) {
            ahead_.push_back(index);
        }
    }
    return count > 0;
}

const ClosureInfo* Closures::reservationOf(const State& state, const Task& task) const {
    const std::string& name = (*state.catalog)[task.jobClass].reservation;
    const ClosureInfo* first = nullptr;
    if (!name.empty()) {
        forEach(state, [&](const ClosureInfo& closure) {
            const bool named =
                closure.declared->kind == NodeClosure::Kind::Reservation && closure.declared->name == name;
            first = first == nullptr && named ? &closure : first;
        });
    }
    return first;
}

std::vector<NodeId> Closures::closedTo(const State& state, const Task& task, Duration limit) const {
    const ClosureInfo* own = reservationOf(state, task);
    std::vector<NodeId> closed;
    if (own != nullptr) {
        const bool begun = own->declared->from <= state.now;
        for (NodeId node(0); node.index() < state.catalog->nodeCount(); node = NodeId(node.index() + 1)) {
            if (!begun || !std::ranges::binary_search(own->nodes, node)) {
                closed.push_back(node);
            }
        }
    }
    const Time end = after(state.now, limit);
    forEach(state, [&](const ClosureInfo& closure) {
        const NodeClosure& declared = *closure.declared;
        const bool binds = own == nullptr || declared.kind == NodeClosure::Kind::Down;
        if (binds && (declared.from < end || declared.from <= state.now)) {
            const auto middle = closed.insert(closed.end(), closure.nodes.begin(), closure.nodes.end());
            std::inplace_merge(closed.begin(), middle, closed.end());
            closed.erase(std::ranges::unique(closed).begin(), closed.end());
        }
    });
    state.visits += closed.size() / 4;
    return closed;
}

} // namespace signalbox
