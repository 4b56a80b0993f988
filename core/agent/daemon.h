#pragma once

#include "core/posix/posix.h"

namespace signalbox::agent {

/// Connects to the agent of a folder, first starting one if none is there. That agent leaves the caller's session and
/// descriptors, so it outlives a logout. The caller must have one thread. Throws std::system_error.
/// `scope` is the cgroup that systemd has delegated to the caller, if any.
posix::Fd reachAgent(const std::filesystem::path& folder, const std::filesystem::path& scope = {});
/// The same, but a new agent is started in a scope of its own; see scope.h. Throws std::runtime_error.
posix::Fd reachAgentInScope(const std::filesystem::path& folder);

/// Copies between standard input and output and the agent, until either side closes.
void relay(const posix::Fd& agent);

} // namespace signalbox::agent
