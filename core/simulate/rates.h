#pragma once

#include "core/simulate/world.h"

namespace signalbox {

/// How many times longer than Work::alone a task takes in this allocation. Endpoint speed is already in Work::alone.
/// `teamIteration` is the seconds in which each running member of its team makes an iteration; 0 if it runs alone.
double stretchOf(const World& world, const Task& task, const Allocation& allocation, double teamIteration = 0);

} // namespace signalbox
