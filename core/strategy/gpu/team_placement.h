#pragma once

#include "core/strategy/gpu/gpu_strategy.h"

namespace signalbox {

struct TeamPlacement {
    Allocation allocation;
    bool kept = false; ///< The team is running there already, with no other member.
};

/// Where each team goes. A team that is running stays where it is, unless a larger one needs the node whole.
/// `room` is without the movable jobs.
std::vector<TeamPlacement> placeTeams(const GpuPass& pass, const std::vector<ChosenTeam>& teams, Capacity room);

} // namespace signalbox
