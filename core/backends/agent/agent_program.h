#pragma once

// The file signalbox-agent, here and on hosts.

#include "core/backends/process.h"
#include "core/backends/shell.h"

#include <filesystem>

namespace signalbox {

/// The status of agentScript() on a host that has no copy of this agent.
inline constexpr int agentMissingStatus = 97;

/// A script that becomes the agent, with arguments that are already quoted. A host keeps it in ~/.cache/signalbox under
/// a name made from its content, so consoles of different versions do not disturb each other. Where our copy cannot
/// be made or run, as on another architecture or in a home folder mounted noexec, a signalbox-agent on the host's PATH
/// is used.
std::string agentScript(const Shell& shell, std::string_view arguments);

/// Copies the agent to the host.
ProcessSpec agentInstallation(const Shell& shell);
/// Copies the agent to a path there, which may begin with "~/".
ProcessSpec agentInstallation(const Shell& shell, const std::string& path);

} // namespace signalbox
