#pragma once

// Where a task fits. One that fits a node stays on one: the lowest-numbered with room. A wider one spans nodes of one
// partition. It is split evenly, unless
// the nodes are too unlike for that. A training job gets one server and one worker, on nodes of one site.

#include "core/strategy/state.h"

namespace signalbox {

struct NodeRoom {
    NodeId node;
    Resources room;
};

/// Narrows a search for room.
struct Limits {
    /// Nodes on which less than all the free room may be used, in order of node.
    std::span<const NodeRoom> caps;
    /// Leave out endpoints that have an attempt of this task.
    bool awayFromOwnAttempts = false;
    /// Count endpoints that are dead, drained or blocked, which may come back.
    bool includeOutOfService = false;
};

/// True if the task asks for several nodes, or no node that suits it is large enough.
bool needsSeveralNodes(const State& state, const Task& task);

std::optional<Allocation> place(const State& state, const Capacity& capacity, const TaskState& task,
                                const Limits& limits = {});

/// Within one endpoint, whatever its state.
std::optional<Allocation> placeOn(const State& state, const Capacity& capacity, const Task& task, EndpointId endpoint,
                                  const Limits& limits = {});

/// Divides a request among nodes as evenly as their room allows, in whole CPUs and GPUs where it has such. None if
/// they have too little.
std::optional<Allocation> divideAmong(const Resources& request, std::span<const NodeRoom> nodes);

/// A necessary condition for placing a task: so many nodes each have this much room.
struct LeastRoom {
    std::int64_t nodes = 1;
    Resources each;
};
LeastRoom leastRoomFor(const State& state, const TaskState& task);

/// True if the task could run on this endpoint alone, were it idle.
bool fitsEndpoint(const State& state, const TaskState& task, EndpointId endpoint);

/// The resource in which `free` falls furthest short of `need`, or that comes closest to it.
Resource scarcest(const Resources& need, const Resources& free);

} // namespace signalbox
