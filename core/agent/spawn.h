#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace signalbox::agent {

/// Where a job finds its channel.
inline constexpr int channelFd = 3;

/// Descriptors for a child; -1 leaves it ours.
struct ChildFds {
    int out = -1;
    int err = -1;
    int channel = -1;
};

/// Starts a program in a process group of its own, with every signal at its default and `env` over our environment. Not
/// in a session: Linux would make a scheduling group for each. Throws std::system_error.
pid_t spawn(const std::vector<std::string>& argv, const std::vector<std::string>& env, ChildFds fds);

/// The same, as a shell would: it searches the PATH of `env`, and sets PWD. Returns 0, having started nothing, if a
/// shell might act differently or would print an error.
pid_t spawnWithoutShell(const std::vector<std::string>& argv, std::vector<std::string> env, ChildFds fds);

} // namespace signalbox::agent
