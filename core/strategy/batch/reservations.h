#pragma once

#include "core/strategy/placement.h"

#include <absl/container/btree_map.h>

namespace signalbox {

/// When running attempts are expected to end, and the room that this promises to the heads of the queues.
class Reservations {
public:
    struct Reservation {
        TaskId task;
        Time at = never;
        absl::InlinedVector<NodeRoom, 1> spare; ///< On each of its nodes, what will be left over when it starts.

        /// True if a task that starts now and ends then would still hold its room.
        [[nodiscard]] bool outlastedBy(Time end) const { return end > at || end == never; }
    };
    /// A new estimate for a task that has outrun its first and so many later ones.
    using Revise = std::function<Duration(const Task& task, Duration first, int revisions)>;

    void track(const AttemptState& attempt, Time start, Duration estimate);
    void forget(AttemptId attempt);
    /// A new estimate is ignored unless it is longer.
    void reviseOverdue(const State& state, const Revise& revise);

    /// Reserves room for a task at the earliest time that the estimates allow. `room` is left as it was found.
    const Reservation& add(const State& state, Capacity& room, const TaskState& task, const Limits& limits);
    void clear() {
        all_.clear();
        capsOf_.reset();
    }
    /// In the order in which they were made.
    [[nodiscard]] const std::vector<Reservation>& all() const { return all_; }

    /// The room that a task which ends at `end` may take on reserved nodes. It is good until the next call.
    std::span<const NodeRoom> capsUntil(Time end);
    /// Counts room that a task has taken until `end`.
    void take(const Allocation& allocation, Time end);

private:
    struct Running {
        Time start;
        Duration firstEstimate{};
        int revisions = 0;
        EndpointId endpoint; ///< None if it may span several.
    };

    absl::btree_map<std::pair<Time, AttemptId>, Running> byEnd_;
    absl::flat_hash_map<AttemptId, Time> ends_;
    std::vector<Reservation> all_;
    std::vector<NodeRoom> caps_;
    std::optional<std::size_t> capsOf_; ///< How many reservations `caps_` was made from, if it is still good.
};

} // namespace signalbox
