#pragma once

// A cgroup from the user's systemd: a transient scope with Delegate=yes, as its CGROUP_DELEGATION.md lays down. A user
// may move a process only within the cgroups that they own, so the agent itself has to be started in the scope.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::agent {

/// Stands where the folder of a cgroup would, and asks for such a scope.
inline constexpr std::string_view systemdCgroup = "systemd";

/// Runs `signalbox-agent scoped UNIT WORDS...` in a new scope, and returns what it printed. systemd removes the scope
/// when its last process has ended. Throws std::runtime_error, with the words of systemd-run or of the agent.
std::string runInScope(const std::vector<std::string>& words);

/// Moves this process from the scope into a cgroup below it, since a cgroup that holds a process cannot hand out the
/// memory controller. Returns the scope's folder. Throws std::runtime_error if it is not in that unit, or the unit
/// lacks the controller.
std::filesystem::path settleInScope(const std::string& unit);

/// Whether the user's systemd, and so the scope, outlasts the user's last login.
bool userLingers();

} // namespace signalbox::agent
