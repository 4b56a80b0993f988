#pragma once

#include "core/posix/posix.h"

namespace signalbox::agent {

/// Connects to the agent of a folder, first starting one if none is there. That agent leaves the caller's session and
/// descriptors, so it outlives a logout. The caller must have one thread. Throws std::system_error.
posix::Fd reachAgent(const std::filesystem::path& folder);

/// Copies between standard input and output and the agent, until either side closes.
void relay(const posix::Fd& agent);

} // namespace signalbox::agent
