#pragma once

#include "app/command.h"

namespace signalbox::app {

/// What `signalbox [FILE]` does.
CommandSpec windowCommand();

CommandSpec collectCommand();
CommandSpec eachCommand();
CommandSpec runCommand();
CommandSpec compareCommand();
CommandSpec inspectCommand();
CommandSpec usageCommand();
CommandSpec reportCommand();
CommandSpec runsCommand();
CommandSpec strategiesCommand();
CommandSpec slowdownCommand();
CommandSpec demoCommand();

CommandSpec watchCommand();
CommandSpec whenCommand();

CommandSpec resumeCommand();
CommandSpec rerunCommand();
CommandSpec submitCommand();
CommandSpec statusCommand();
CommandSpec waitCommand();
CommandSpec logsCommand();
CommandSpec resultCommand();
CommandSpec resultsCommand();
CommandSpec sessionsCommand();
CommandSpec cancelCommand();
/// `name` is "block" or "unblock".
CommandSpec blockingCommand(const char* name, std::string summary);
CommandSpec steerCommand();
CommandSpec snakemakeCommand();
CommandSpec serveCommand();

} // namespace signalbox::app
