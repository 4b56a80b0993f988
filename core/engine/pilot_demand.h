#pragma once

#include "core/strategy/state.h"

#include <set>

namespace signalbox {

using BerthOf = std::pair<EndpointId, BerthId>;

/// What the tasks that are ready to run need of the pilots.
struct PilotDemand {
    std::vector<BerthOf> toAskFor;
    std::set<BerthOf> wanted;           ///< Pilots that have room and time for one of the tasks.
    std::set<EndpointId> shortOfBerths; ///< A task would fit a new pilot there, and none may be asked for.
};

/// Packs the tasks into the room that there is, then into pending pilots, and then into new ones. So a task that waits
/// for a dependency, that fits no pilot, or that only waits its turn beside free room, leads to no new pilot.
/// `mayAsk` is the most pilots that each endpoint may ask for now.
PilotDemand pilotDemand(const State& state, const std::map<EndpointId, std::uint32_t>& mayAsk);

} // namespace signalbox
