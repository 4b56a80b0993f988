#pragma once

// Tasks that ask for more than the cluster has.

#include "core/strategy/strategy.h"

namespace signalbox {

/// Why the task could never run on this cluster, even if it were empty; nothing if it could.
std::optional<EndReason> rejectionReason(const State& state, const Strategy& strategy, const TaskState& task);

/// A task is not rejected for exceeding memory that was detected rather than declared: it may need less than it says,
/// or swap. Its request is changed to the whole of the largest such node, so that it runs alone there. Returns the
/// warning to give in that case.
std::optional<Note> fitToDetectedMemory(Task& task, const State& state);

} // namespace signalbox
