#pragma once

#include "core/model/executor.h"
#include "core/strategy/state.h"

namespace signalbox {

/// What a scheduler has produced, until its caller collects it.
struct Outbox {
    std::vector<Command> commands;
    std::vector<Event> events;

    /// Adds an event, except in a forecast's copy, where nobody would read it.
    template <typename What>
    void publish(const State& state, What&& what) {
        if (!state.forecasting) {
            events.emplace_back(state.now, std::forward<What>(what));
        }
    }

    void publishEndpoint(const State& state, EndpointId id) {
        const EndpointState& endpoint = state.endpoints[id];
        publish(state, EndpointChanged{id, endpoint.health, endpoint.warmth, endpoint.service});
    }
};

} // namespace signalbox
