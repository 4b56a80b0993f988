#include "app/commands.h"
#include "app/inputs.h"
#include "app/live/launch.h"
#include "app/live/live_process.h"
#include "app/outputs.h"
#include "app/terminal.h"
#include "core/formats/text/strings.h"
#include "core/live/results/reruns.h"
#include "core/model/errors.h"
#include "core/run/preparation.h"
#include "core/run/sessions.h"

#include <fmt/format.h>

namespace signalbox::app {
namespace {

std::vector<Outcome> outcomesFrom(const Arguments& arguments) {
    const std::vector<Outcome> all{Outcome::Failed, Outcome::Lost, Outcome::Cancelled, Outcome::Rejected};
    const auto names = formats::textsOf(all, [](Outcome outcome) { return nameOf(outcome); });
    std::vector<Outcome> chosen;
    for (const std::string& name :
         arguments.has("--only") ? arguments.list("--only") : std::vector(names.begin(), names.end() - 1)) {
        const auto found = std::ranges::find(names, name);
        if (found == names.end()) {
            throw InputError(fmt::format("--only does not take '{}'", name), suggestNames(name, names));
        }
        chosen.push_back(all[static_cast<std::size_t>(found - names.begin())]);
    }
    return chosen;
}

/// What to run: the earlier run's own tasks, or those of an edited list.
Scenario scenarioToRerun(const Arguments& arguments, const Snapshot& earlier, Mode mode) {
    std::vector<Outcome> outcomes = outcomesFrom(arguments);
    Scenario scenario = loadFrom(arguments, mode, rerunScenario(earlier, outcomes)).scenario;
    for (const std::string& path : changedSources(scenario)) {
        printMessage("warning",
                     fmt::format("{} has changed since it was read, and the rerun uses what it held then. To use it "
                                 "as it is now, give it with --trace, --functions or --endpoints.",
                                 path));
    }
    if (!arguments.has("--trace")) {
        return scenario;
    }
    if (!arguments.has("--only")) {
        outcomes.push_back(Outcome::Rejected); // The list may be what was wrong with them.
    }
    const RunInputs edited = prepareRun(std::move(scenario), mode);
    scenario = editedRerunScenario(earlier, edited, outcomes);
    if (const std::size_t leftOut = edited.taskCount() - scenario.workload->size(); leftOut > 0) {
        printMessage("note",
                     fmt::format("Left out {} of the {} tasks, as unchanged and {}.", leftOut, edited.taskCount(),
                                 arguments.has("--only") ? "not chosen by --only" : "completed"));
    }
    return scenario;
}

ExitStatus rerun(const Arguments& arguments) {
    LiveOptions options = liveOptionsFrom(arguments);
    const std::filesystem::path session = options.record.session;
    const RunResult earlier = loadSavedRun(session, runNumberFrom(arguments), Depth::Tasks);
    const RunInfo& info = earlier.info;
    if (info.mode == Mode::Watched) {
        throw InputError(fmt::format("run {} is a watch, whose jobs are not Signalbox's to run again", info.number),
                         "`signalbox run SESSION` replays them in a simulation.", {session.string()});
    }
    const Mode mode = info.recorded ? Mode::Simulated : info.mode;
    if (mode == Mode::Live && info.progress == RunProgress::Unfinished) {
        throw InputError(fmt::format("run {} has not ended, so its tasks may still be running", info.number),
                         "Let it end first; if it was interrupted, use `signalbox resume`.", {session.string()});
    }
    Scenario scenario = scenarioToRerun(arguments, *earlier.snapshot, mode);
    if (scenario.workload->size() == 0) {
        printMessage("note", fmt::format("Run {} has no such task, so nothing was run.", info.number));
        writeOutputs(arguments, {info, Analysis(RunInputs(std::move(scenario), mode)).snapshot()});
        return ExitStatus::Success;
    }
    options.record.name = fmt::format("rerun of {}", info.number);
    if (mode == Mode::Simulated) {
        return writeOutputs(arguments, simulateWithProgress(std::move(scenario), options.record));
    }
    obtainConsent(arguments, consentToResume(session, info.number));
    options.startFolder = startFolderOf(session, info.number);
    const LiveProcess process;
    const RunHandlePtr run = launchLive(std::move(scenario), std::move(options));
    noteRerun(*SessionWriter::open(session), run->status().info.number, info.number);
    return followOrDetach(arguments, run);
}

} // namespace

CommandSpec rerunCommand() {
    const Options own{{.name = "--only",
                       .valueName = "STATES",
                       .help = "Some of failed, lost, cancelled (the default is those three) and rejected"},
                      {.name = "--strategy", .valueName = "NAME", .help = "Use another strategy"}};
    return {"rerun", "Run again the tasks that did not complete, and those that waited on them",
            savedRunOptions() + own + inputOptions() + outputOptions(), rerun};
}

} // namespace signalbox::app
