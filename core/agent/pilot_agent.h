#pragma once

// The agent of one node of a pilot job. Its folder is on a file system that the login host shares.

#include "core/posix/posix.h"

namespace signalbox::agent {

/// Makes the folder, and serves in this process, so that the agent and its jobs belong to the batch job. Returns the
/// status to exit with. Throws std::system_error.
int runPilotAgent(const std::filesystem::path& folder, std::chrono::seconds idle);

/// Connects to that agent, which may still be starting. Throws std::system_error.
posix::Fd reachPilotAgent(const std::filesystem::path& folder);

/// Stands in for an agent that has gone: answers Hello, Ask and Read on standard input and output, until the input
/// ends. It starts nothing and writes no file.
void answerFromRecords(const std::filesystem::path& folder);

} // namespace signalbox::agent
