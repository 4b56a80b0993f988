#include "app/commands.h"
#include "app/inputs.h"
#include "app/live/launch.h"
#include "app/outputs.h"
#include "core/run/as_recorded.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>

namespace signalbox::app {
namespace {

ExitStatus playRecorded(const Arguments& arguments) {
    for (const std::string_view other : {"--strategy", "--live", "--background"}) {
        if (arguments.has(other)) {
            throw InputError(fmt::format("--as-recorded and {} contradict each other", other),
                             "--as-recorded shows what the log says happened, and schedules nothing.");
        }
    }
    RecordOptions options = recordOptionsFrom(arguments);
    options.command = reproducingCommand("run", arguments);
    if (!arguments.has("--log-level")) {
        options.log = {}; // The summary counts the log's failures.
    }
    return writeOutputs(arguments, forecastAsRecorded(loadLog(arguments), std::move(options)));
}

ExitStatus runScenario(const Arguments& arguments) {
    if (arguments.has("--as-recorded")) {
        return playRecorded(arguments);
    }
    if (wantsLive(arguments)) {
        return runLive(arguments);
    }
    RecordOptions options = recordOptionsFrom(arguments);
    LoadedScenario loaded = loadFrom(arguments, Mode::Simulated);
    options.command = reproducingCommand("run", arguments);
    options.ignored = loaded.notes.ignored;
    if (findStrategy(loaded.scenario.strategy).name == "slurm" && hasRecording(loaded.scenario)) {
        options.depth = std::max(options.depth, Depth::Tasks); // For its distance from the record.
    }
    return writeOutputs(arguments, simulateWithProgress(std::move(loaded.scenario), std::move(options)));
}

} // namespace

CommandSpec runCommand() {
    return {"run", "Simulate a scenario or trace, or run it for real with --live",
            scenarioOptions() + inputOptions() +
                Options{{.name = "--strategy", .valueName = "NAME", .help = "One of 'signalbox strategies'"},
                        Option::flag("--as-recorded", "Show what the log says happened, instead of simulating it"),
                        {.name = "--session", .valueName = "FILE", .help = "Save the run in this session"}} +
                liveOptions() + outputOptions(),
            runScenario};
}

} // namespace signalbox::app
