#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace signalbox::agent {

/// What a process's cgroups allow it, as in a container or a batch job.
struct ContainerLimits {
    static constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();

    std::uint64_t cpus = none;   ///< Rounded up.
    std::uint64_t memory = none; ///< Bytes.
};

/// The tightest limits of its cgroups and those above them, in version 1 or 2. The arguments are the text of its
/// /proc/PID/cgroup and /proc/PID/mountinfo.
ContainerLimits containerLimits(const std::string& cgroups, const std::string& mounts);

} // namespace signalbox::agent
