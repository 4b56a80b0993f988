#pragma once

#include <cstdint>
#include <filesystem>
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

/// The folder of its cgroup of version 2; empty if it has none that is mounted.
std::filesystem::path unifiedCgroup(const std::string& cgroups, const std::string& mounts);
/// Where a controller of version 1 is mounted or, without a `controller`, version 2. Empty if it is not.
std::filesystem::path cgroupMount(const std::string& controller, const std::string& mounts);

} // namespace signalbox::agent
