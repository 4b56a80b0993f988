#pragma once

// Conversions between the model's types and the agent's messages.

#include "core/agent/protocol.h"
#include "core/backends/backend.h"

namespace signalbox {

/// What the job holds on its own node.
Resources heldBy(const Job& job);
/// The local part of its memory; 0 for a job that asked for none.
std::uint64_t memoryLimitOf(const Job& job);

agent::Launch launchMessage(const Job& job, const BackendContext& context, bool remote);
Exited exitOf(const agent::Ended& ended, const Job& job);
NodeMeasured measurement(NodeId node, const agent::Beat& beat);
std::optional<FarMeasured> farUseOf(const agent::Beat& beat);

} // namespace signalbox
