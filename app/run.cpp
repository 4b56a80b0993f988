#include "app/commands.h"
#include "app/inputs.h"
#include "app/live/launch.h"
#include "app/outputs.h"

namespace signalbox::app {
namespace {

ExitStatus runScenario(const Arguments& arguments) {
    if (wantsLive(arguments)) {
        return runLive(arguments);
    }
    RecordOptions options = recordOptionsFrom(arguments);
    LoadedScenario loaded = loadFrom(arguments, Mode::Simulated);
    options.command = reproducingCommand("run", arguments);
    options.ignored = loaded.notes.ignored;
    return writeOutputs(arguments, simulateWithProgress(std::move(loaded.scenario), std::move(options)));
}

} // namespace

CommandSpec runCommand() {
    return {"run", "Simulate a scenario or trace, or run it for real with --live",
            scenarioOptions() + inputOptions() +
                Options{{.name = "--strategy", .valueName = "NAME", .help = "One of 'signalbox strategies'"},
                        {.name = "--session", .valueName = "FILE", .help = "Save the run in this session"}} +
                liveOptions() + outputOptions(),
            runScenario};
}

} // namespace signalbox::app
