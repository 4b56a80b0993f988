#pragma once

#include "core/strategy/gpu/gpu_strategy.h"

namespace signalbox {

struct Seat {
    Allocation allocation;
    bool kept = false; ///< The crew is running there already, with no other member.
};

/// Where each crew goes. A crew that is running stays where it is, unless a larger one needs the node whole.
/// `room` is without the movable jobs.
std::vector<Seat> seatCrews(const GpuPass& pass, const std::vector<ChosenCrew>& crews, Capacity room);

} // namespace signalbox
