#pragma once

// How jobs that share GPUs take turns at storage, CPU, GPU and network, after Zhao et al., "Multi-Resource
// Interleaving for Deep Learning Training" (SIGCOMM 2022).

#include "core/model/function.h"

#include <span>

namespace signalbox {

/// The slots of a cycle, and so the most jobs in a team.
inline constexpr std::size_t cycleSlots = 4;
inline constexpr std::array<const char*, cycleSlots> stageNames{"storage", "CPU", "GPU", "network"};

/// Seconds of storage, CPU, GPU and network in one iteration. A profile of three stages has one time for the first
/// two, of which each gets half.
std::array<double, cycleSlots> stageSeconds(const StageProfile& profile);

/// A team in its best order. Every member completes one iteration in each `iteration`. Times are seconds.
struct Interleaving {
    double cycle = 0;      ///< What the stages alone would need.
    double iteration = 0;  ///< With the measured cost of sharing; for one job, its own iteration time.
    double efficiency = 0; ///< The mean share of the time for which a resource is busy.
    std::array<std::uint8_t, cycleSlots> positions{}; ///< Of each member in the cycle.
};

/// Takes from one to `cycleSlots` members.
Interleaving interleave(std::span<const StageProfile* const> members);

} // namespace signalbox
