#pragma once

#include "core/engine/outbox.h"

namespace signalbox {

/// Launches attempts once their turn has come, their files have arrived and their nodes are really free.
///
/// A batch system has a queue of its own, so an attempt may be submitted ahead: launched while it is still in its
/// endpoint's queue. It has no allocation until its turn comes here or the batch system starts it, whichever is first.
class Dispatcher {
public:
    /// What attempts really hold: from being sent until their exit is confirmed.
    Ledger& occupied() { return occupied_; }

    /// Has the next dispatch() look at an attempt that is queued or reserved.
    void consider(const AttemptState& attempt);
    /// Has the next dispatch() look at the queues that could use the room which this attempt has given up.
    void wakeQueues(const State& state, const AttemptState& released);
    void wakeQueue(EndpointId endpoint) { woken_.push_back(endpoint); }
    [[nodiscard]] bool hasWokenQueues() const { return !woken_.empty(); }

    void dispatch(State& state, Outbox& outbox);

    /// A batch system starts jobs in an order of its own, so one may start in room that was promised to others.
    void makeRoomForStart(State& state, Outbox& outbox, const Task& task, AttemptState& attempt);

private:
    void serveQueue(State& state, Outbox& outbox, EndpointId id);
    bool trySend(State& state, Outbox& outbox, const TaskState& task, AttemptState& attempt);
    void grantRoom(State& state, Outbox& outbox, AttemptState& attempt, Allocation allocation);

    Ledger occupied_;
    std::vector<AttemptId> reserved_; ///< They have an allocation, and have not been sent.
    std::vector<EndpointId> woken_;
};

/// The attempts that were submitted ahead and have no allocation yet.
std::vector<AttemptId> submittedAhead(const State& state);

/// Records that an endpoint has lost its nodes, is getting them, or has them.
void setWarmth(State& state, Outbox& outbox, EndpointId id, Warmth warmth);

} // namespace signalbox
