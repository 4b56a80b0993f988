#include "core/strategy/batch/reservations.h"

namespace signalbox {
namespace {

/// Gives back running attempts' room, one by one, to find when a task will fit. It takes it all again at the end.
class FutureRoom {
public:
    FutureRoom(const State& state, Capacity& room, const TaskState& task)
        : state_(state), room_(room), task_(task), least_(leastRoomFor(state, task)) {
        if (task.task.partition) {
            inPartition_.resize(state.endpoints.size());
            for (const EndpointId endpoint : state.catalog->members(task.task.partition)) {
                inPartition_[endpoint.index()] = true;
            }
        }
        // A task that needs one node has just been found to fit none, so only the nodes that gain room can count.
        if (least_.nodes > 1) {
            state.visits += state.catalog->nodeCount() / 2;
            for (NodeId node(0); node.index() < state.catalog->nodeCount(); node = NodeId(node.index() + 1)) {
                roomyNodes_ += isRoomy(node) ? 1 : 0;
            }
        }
    }
    FutureRoom(const FutureRoom&) = delete;
    FutureRoom& operator=(const FutureRoom&) = delete;
    ~FutureRoom() {
        for (const Allocation* allocation : freed_) {
            room_.charge(*allocation);
        }
    }

    /// `endpoint` is none for an attempt that may span several.
    void free(AttemptId id, EndpointId endpoint) {
        ++state_.visits;
        if (endpoint && !isUsable(endpoint)) {
            return;
        }
        if (const AttemptState& attempt = *state_.tasks.find(id); attempt.holdsRoom()) {
            const Allocation& allocation = attempt.allocation;
            state_.visits += 2 + 3 * allocation.shares.size();
            roomyNodes_ -= least_.nodes > 1 ? roomyAmong(allocation) : 0;
            room_.refund(*freed_.emplace_back(&allocation));
            roomyNodes_ += roomyAmong(allocation);
        }
    }

    [[nodiscard]] std::optional<Allocation> place(const Limits& limits) const {
        return roomyNodes_ >= least_.nodes ? signalbox::place(state_, room_, task_, limits) : std::nullopt;
    }

private:
    [[nodiscard]] bool isRoomy(NodeId node) const {
        return room_.free(node).covers(least_.each) && isUsable(state_.catalog->endpointOf(node));
    }
    [[nodiscard]] bool isUsable(EndpointId endpoint) const {
        return inPartition_.empty() || inPartition_[endpoint.index()];
    }
    [[nodiscard]] std::int64_t roomyAmong(const Allocation& allocation) const {
        return std::ranges::count_if(allocation.shares, [&](const Share& share) { return isRoomy(share.node); });
    }

    const State& state_;
    Capacity& room_;
    const TaskState& task_;
    LeastRoom least_;
    absl::InlinedVector<bool, 128> inPartition_; ///< By endpoint; empty if the task may use any.
    std::int64_t roomyNodes_ = 0;
    absl::InlinedVector<const Allocation*, 32> freed_;
};

} // namespace

void Reservations::track(const AttemptState& attempt, Time start, Duration estimate) {
    const Time end = after(start, estimate);
    const EndpointId endpoint = attempt.allocation.shares.size() > 1 ? EndpointId() : attempt.endpoint;
    byEnd_.emplace(std::pair(end, attempt.id), Running{start, estimate, 0, endpoint});
    ends_.emplace(attempt.id, end);
}

void Reservations::forget(AttemptId attempt) {
    if (const auto end = ends_.find(attempt); end != ends_.end()) {
        byEnd_.erase({end->second, attempt});
        ends_.erase(end);
    }
}

void Reservations::reviseOverdue(const State& state, const Revise& revise) {
    for (auto next = byEnd_.begin(); next != byEnd_.end() && next->first.first <= state.now;) {
        state.visits += 2;
        const auto [oldEnd, attempt] = next->first;
        Running running = next->second;
        const Task& task = state.tasks[attempt.task].task;
        const Time end = after(running.start, revise(task, running.firstEstimate, running.revisions++));
        if (end <= oldEnd) {
            ++next;
            continue;
        }
        byEnd_.erase(next);
        byEnd_.emplace(std::pair(end, attempt), running);
        ends_[attempt] = end;
        next = byEnd_.lower_bound({oldEnd, attempt});
    }
}

const Reservations::Reservation& Reservations::add(const State& state, Capacity& room, const TaskState& task,
                                                   const Limits& limits) {
    Reservation& reservation = all_.emplace_back();
    reservation.task = task.task.id;
    capsOf_.reset();
    if (byEnd_.empty()) {
        return reservation;
    }
    FutureRoom future(state, room, task);
    for (auto next = byEnd_.begin(); next != byEnd_.end();) {
        const Time end = std::max(next->first.first, state.now);
        future.free(next->first.second, next->second.endpoint);
        // Tasks that end at the same time all count towards the spare room. Those without an estimate are freed one at
        // a time: otherwise the whole cluster would look spare, and later tasks could delay the head for ever.
        if (++next != byEnd_.end() && next->first.first <= end && end != never) {
            continue;
        }
        if (const std::optional<Allocation> allocation = future.place(limits)) {
            reservation.at = end;
            for (const Share& share : allocation->shares) {
                reservation.spare.push_back({share.node, room.free(share.node) - share.held});
            }
            break;
        }
    }
    return reservation;
}

std::span<const NodeRoom> Reservations::capsUntil(Time end) {
    const auto outlasted = [&](const Reservation& reservation) { return reservation.outlastedBy(end); };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(all_, outlasted));
    if (std::exchange(capsOf_, count) != count) {
        caps_.clear();
        for (const Reservation& reservation : all_ | std::views::filter(outlasted)) {
            for (const NodeRoom& spare : reservation.spare) {
                // Of two reservations on one node, the one made earlier comes first, and so counts.
                caps_.insert(std::ranges::upper_bound(caps_, spare.node, {}, &NodeRoom::node), spare);
            }
        }
    }
    return caps_;
}

void Reservations::take(const Allocation& allocation, Time end) {
    capsOf_.reset();
    for (Reservation& reservation : all_) {
        for (auto& [node, spare] : reservation.spare) {
            const auto* share = std::ranges::find(allocation.shares, node, &Share::node);
            if (share != allocation.shares.end() && reservation.outlastedBy(end)) {
                spare -= share->held;
            }
        }
    }
}

} // namespace signalbox
