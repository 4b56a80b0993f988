#pragma once

#include "core/backends/backend.h"

namespace signalbox {

/// Tests every host of a local or SSH endpoint at once, copying the agent to those that lack it. A host that cannot be
/// reached is only a warning while another of the endpoint can.
EndpointCheck checkAgentEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                 const RunInputs* work);
/// The same, and it tries memory limits whatever the work.
EndpointCheck checkAgentEndpointWithLimits(const Endpoint& endpoint, const std::filesystem::path& startFolder);

} // namespace signalbox
