#include "app/commands.h"

namespace signalbox::app {

std::vector<CommandSpec> allCommands() {
    // One to a line, so that additions do not collide.
    return {
        runCommand(),        //
        compareCommand(),    //
        inspectCommand(),    //
        runsCommand(),       //
        strategiesCommand(), //
        demoCommand(),       //
    };
}

} // namespace signalbox::app
