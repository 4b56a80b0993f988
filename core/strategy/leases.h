#pragma once

// Whether a task would end before the pilot that holds a node does.

#include "core/strategy/state.h"

namespace signalbox {

/// True for a job that is stopped at a checkpoint before its pilot ends, and carries on in another.
bool canCheckpoint(const State& state, const Task& task);

/// When such jobs are told to checkpoint.
Time checkpointTime(const Lease& lease);

/// True if the node needs no pilot, or has one with time enough for the task.
///
/// A task needs the time that it is unlikely to exceed, or else its time limit; with neither, half a pilot's life. One
/// that needs more than any pilot has is given a new one, since limits and predictions are often too long.
bool leaseLasts(const State& state, const Capacity& capacity, NodeId node, const Task& task);

/// The endpoint whose pilots a task waits for: it could run there, and none of them lasts for it. None if it waits for
/// anything else.
EndpointId awaitedPilots(const State& state, const TaskState& task);

} // namespace signalbox
