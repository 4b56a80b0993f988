#pragma once

#include "core/engine/outbox.h"

namespace signalbox {

struct PilotDemand;

/// Decides when to ask for pilots and when to end them, and opens and closes their nodes.
class PilotPool {
public:
    /// Gives an endpoint that has pilots its empty berths.
    void addEndpoint(State& state, EndpointId endpoint);
    [[nodiscard]] bool empty() const { return backOffs_.empty(); }

    void handle(State& state, Outbox& outbox, const PilotChanged& report);

    /// Asks for the pilots that the tasks need, and ends those that nothing needs. It follows each pass. `anyReady` is
    /// false if no task could start now, whatever pilots there were.
    void review(State& state, Outbox& outbox, bool anyReady);
    /// When review() has something to do although nothing has been reported.
    [[nodiscard]] Time nextWake() const { return wake_; }

    /// The run is over: ends every pilot, and waits for no answer.
    void endAll(State& state, Outbox& outbox);

private:
    struct BackOff {
        std::uint32_t failures = 0; ///< In a row.
        Time until = Time::min();
        /// Simulated: its pilots keep running no task while nothing else changes, so the next would run none either.
        bool futile = false;
    };
    /// Counts of the endpoints that take work, the blocks, the unfinished tasks and the active attempts.
    using Standing = std::array<std::size_t, 4>;

    void countFailure(const State& state, Outbox& outbox, EndpointId endpoint);
    /// How many more pilots the endpoint may ask for now.
    [[nodiscard]] std::uint32_t allowance(const State& state, EndpointId endpoint) const;
    /// Lets futile endpoints ask again if anything but pilots has changed since the last call.
    void noteStanding(const State& state);
    /// Notes which pilots have tasks. Returns false if all have, and no more may be asked for.
    bool noteUse(State& state);
    void endUnneeded(State& state, Outbox& outbox, EndpointId id, const PilotDemand& demand);
    void wakeBy(Time time) { wake_ = std::min(wake_, time); }

    std::map<EndpointId, BackOff> backOffs_; ///< One for each endpoint that has pilots.
    Time nextCount_ = Time::min();           ///< Counting the tasks takes long, so it is not done again before this.
    Time wake_ = never;
    Standing standing_;
};

} // namespace signalbox
