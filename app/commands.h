#pragma once

#include "app/command.h"

namespace signalbox::app {

/// In the order of the help.
std::vector<CommandSpec> allCommands();

/// What `signalbox [FILE]` does.
CommandSpec windowCommand();

CommandSpec runCommand();
CommandSpec compareCommand();
CommandSpec inspectCommand();
CommandSpec reportCommand();
CommandSpec runsCommand();
CommandSpec strategiesCommand();
CommandSpec demoCommand();

CommandSpec resumeCommand();
CommandSpec rerunCommand();
CommandSpec submitCommand();
CommandSpec statusCommand();
CommandSpec resultCommand();
CommandSpec cancelCommand();
CommandSpec blockCommand();
CommandSpec unblockCommand();
CommandSpec steerCommand();

} // namespace signalbox::app
