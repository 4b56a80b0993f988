#pragma once

#include "app/command.h"

#include <filesystem>

namespace signalbox::app {

/// Leaves the terminal. From then on, what the process prints is added to this log.
using LeaveTerminal = std::function<void(const std::filesystem::path& log)>;

/// Runs `work` in a copy of this process, which must have no other thread yet. The original returns success once the
/// copy has left the terminal, or else the copy's exit status. So slow preparations are made once, and their errors
/// reach the user.
ExitStatus runAsDaemon(const std::function<ExitStatus(const LeaveTerminal&)>& work);

} // namespace signalbox::app
