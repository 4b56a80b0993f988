#pragma once

// Whether a host can hold tasks to a share of their memory, and what its user has to do if it cannot.

#include "core/backends/agent/host_facts.h"
#include "core/backends/backend.h"

namespace signalbox {

/// The cgroup in which the endpoint's jobs get their own: SIGNALBOX_CGROUP of its `env`, or for a local endpoint of our
/// environment. If none is named, agent::systemdCgroup.
std::string delegatedCgroup(const Endpoint& endpoint);

/// From the facts of agent::describeLimits(). Sets `whyNoMemoryLimits`, unless an earlier host has, and adds to
/// `memoryLimitWarnings`. Each command to type is on a line of its own, indented.
void checkMemoryLimits(const HostFacts& host, const Endpoint& endpoint, EndpointCheck& check);

} // namespace signalbox
