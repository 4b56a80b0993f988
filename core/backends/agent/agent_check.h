#pragma once

#include "core/backends/backend.h"

namespace signalbox {

/// Tests every host of a local or SSH endpoint at once, copying the agent to those that lack it. A host that cannot be
/// reached is only a warning while another of the endpoint can.
EndpointCheck checkAgentEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                 const RunInputs* work);

/// The cgroup in which the endpoint's jobs get their own: SIGNALBOX_CGROUP of its `env`, or for a local endpoint of our
/// environment. Empty if none is named.
std::string delegatedCgroup(const Endpoint& endpoint);

} // namespace signalbox
