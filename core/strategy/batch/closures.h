#pragma once

#include "core/strategy/state.h"

namespace signalbox {

/// The reservations and down-times that have not ended, and the nodes that they keep from a job.
class Closures {
public:
    /// Call it before each pass. True if a closure has begun or ended since the last call.
    bool advance(const State& state);
    /// When one next begins or ends.
    [[nodiscard]] Time nextChange() const { return nextChange_; }
    [[nodiscard]] bool empty() const { return ahead_.empty(); }

    /// Calls `visit` with each closure that a scheduler could know of now: reservations, and nodes that are down.
    template <typename Visit>
    void forEach(const State& state, Visit visit) const {
        for (const std::uint32_t index : ahead_) {
            visit(state.catalog->closures()[index]);
        }
    }

    /// The reservation that the task names, if that has not ended. Of one that recurs, the first.
    [[nodiscard]] const ClosureInfo* reservationOf(const State& state, const Task& task) const;
    /// In order, the nodes on which a task that may run for `limit` may not start now.
    [[nodiscard]] std::vector<NodeId> closedTo(const State& state, const Task& task, Duration limit) const;

private:
    std::vector<std::uint32_t> ahead_; ///< Positions in the catalog's closures.
    Time nextChange_ = Time::min();
};

} // namespace signalbox
