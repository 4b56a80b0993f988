#include "app/commands.h"

namespace signalbox::app {

std::vector<CommandSpec> allCommands() {
    // One to a line, so that additions do not collide.
    return {
        runCommand(),        //
        compareCommand(),    //
        inspectCommand(),    //
        resumeCommand(),     //
        rerunCommand(),      //
        reportCommand(),     //
        runsCommand(),       //
        strategiesCommand(), //
        demoCommand(),       //
        submitCommand(),     //
        statusCommand(),     //
        resultCommand(),     //
        cancelCommand(),     //
        blockCommand(),      //
        unblockCommand(),    //
        steerCommand(),      //
    };
}

} // namespace signalbox::app
