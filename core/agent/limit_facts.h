#pragma once

#include <string>

namespace signalbox::agent {

/// Tries whether jobs can be held to a memory limit in the cgroup, which is a folder or systemdCgroup. Gives lines of
/// "name value": cgroup ("ok", or what is wrong), memory-controller (its version, or 0), memory-mount, swap-room
/// (bytes), swap-cap (a file, if one leaves less room than the machine has), swappy and, with systemd, lingers (each 0
/// or 1).
std::string describeLimits(const std::string& cgroup);

} // namespace signalbox::agent
