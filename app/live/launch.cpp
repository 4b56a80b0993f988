// The commands that drive a live run: `run --live`, `resume` and `rerun`.

#include "app/live/launch.h"

#include "app/commands.h"
#include "app/inputs.h"
#include "app/live/live_process.h"
#include "app/live/target.h"
#include "app/live/watch.h"
#include "app/outputs.h"
#include "app/terminal.h"
#include "core/formats/text/strings.h"
#include "core/live/latest_session.h"
#include "core/live/live.h"
#include "core/live/live_record.h"
#include "core/live/watch/watch_record.h"
#include "core/model/errors.h"
#include "core/run/preparation.h"
#include "core/run/sessions.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <thread>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

const Option backgroundOption =
    Option::flag("--background", "Live: leave the run going in the background, print its session and return");
const Options savedRunOptions{
    {.name = "SESSION", .help = "The session file", .required = true},
    {.name = "--run", .valueName = "N", .help = "Which of its runs; by default the latest"},
    Option::flag("--live", "Agree to run the commands of a file that you have not launched before"),
    backgroundOption};

LiveOptions liveOptionsFrom(const Arguments& arguments) {
    if (arguments.has("--background")) {
        for (const Option& option : outputOptions()) {
            if (arguments.has(option.name)) {
                throw InputError(fmt::format("a run in the background cannot give {}", option.name),
                                 "Ask `signalbox report` for it when the run is over.");
            }
        }
    }
    LiveOptions options{.record = recordOptionsFrom(arguments),
                        .stayOpen = arguments.has("--stay-open"),
                        .paused = arguments.has("--background")};
    if (arguments.has("SESSION")) {
        options.record.session = arguments.text("SESSION");
    }
    return options;
}

void obtainConsent(const Arguments& arguments, const Consent& consent) {
    if (!arguments.has("--live") && !consent.given()) {
        std::cerr << "You have not launched this before. It runs and contacts the following.\n\n"
                  << consent.text << '\n';
        std::string answer;
        if (::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0) {
            std::cerr << "Go ahead? [y/N] ";
            std::getline(std::cin, answer);
        }
        if (answer != "y" && answer != "yes") {
            throw InputError("nothing was started without your consent", "If you trust all of the above, add --live.",
                             {arguments.text("SESSION")});
        }
    }
    consent.grant();
}

ExitStatus leaveInBackground(const RunHandlePtr& run) {
    const RunStatus status = run->status();
    continueInBackground(run);
    for (const auto giveUp = std::chrono::steady_clock::now() + 60s;
         livenessOf(status.session, status.info.number) == Liveness::Interrupted; std::this_thread::sleep_for(20ms)) {
        if (std::chrono::steady_clock::now() > giveUp) {
            throw EnvironmentError(fmt::format("The run did not go on in the background; see {}/console.log.",
                                               LiveRecord::read(status.session, status.info.number).folder().string()));
        }
    }
    std::cout << status.session.string() << '\n';
    return ExitStatus::Success;
}

ExitStatus followOrDetach(const Arguments& arguments, const RunHandlePtr& run) {
    noteStartedHere(run->status().session, Mode::Live);
    return arguments.has("--background") ? leaveInBackground(run) : writeOutputs(arguments, follow(*run));
}

ExitStatus launchAndFollow(const Arguments& arguments, Scenario scenario, LiveOptions options) {
    const LiveProcess process;
    const bool named = !options.record.session.empty();
    const RunHandlePtr run = launchLive(std::move(scenario), std::move(options));
    if (!named && !arguments.has("--background")) {
        printMessage("session", run->status().session.string());
    }
    return followOrDetach(arguments, run);
}

ExitStatus resumeWatch(const Arguments& arguments, const WatchRecord& record) {
    for (const Option& option : outputOptions()) {
        if (arguments.has(option.name)) {
            throw InputError(fmt::format("a watch cannot give {}", option.name),
                             "Ask `signalbox status` or `signalbox report` while it goes.");
        }
    }
    obtainConsent(arguments, consentToWatch(record.access));
    return runWatch(arguments, savedWatchOptions(record.session, record.info.number));
}

ExitStatus resume(const Arguments& arguments) {
    const LiveOptions options = liveOptionsFrom(arguments);
    const std::filesystem::path& session = options.record.session;
    // A console that was killed a moment ago may still hold the session's lock.
    awaitUnlocked(session, arguments.has("--take-over") ? forever : 2s);
    const RunInfo info = targetOf(session, runNumberFrom(arguments)).info;
    if (info.mode == Mode::Watched) {
        return resumeWatch(arguments, WatchRecord::read(session, info.number));
    }
    const LiveProcess process;
    if (info.progress != RunProgress::Unfinished) {
        const RunResult saved = loadSavedRun(session, info.number);
        const TaskCounts& tasks = saved.snapshot->totals.tasks;
        std::string text = fmt::format("Run {} is over already.", info.number);
        if (const std::size_t left = tasks.total - tasks.completed - tasks.rejected; left > 0) {
            text += fmt::format(" To run the {} of its tasks that did not complete: {}", left,
                                reproducingCommand("rerun", arguments));
        }
        printMessage("note", text);
        return writeOutputs(arguments, saved);
    }
    obtainConsent(arguments, consentToResume(session, info.number));
    const ResumedRun resumed = resumeLive(options, info.number);
    const std::jthread reporter([summary = resumed.summary] {
        try {
            printMessage("resumed", summary.get());
        } catch (const InputError&) {
            return; // The run ended first, and says why itself.
        }
    });
    return followOrDetach(arguments, resumed.handle);
}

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
    return launchAndFollow(arguments, std::move(scenario), std::move(options));
}

} // namespace

Options liveOptions() {
    return {Option::flag("--live", "Really run the commands"),
            Option::flag("--stay-open", "Live: wait for submissions until the run is closed"), backgroundOption};
}

bool wantsLive(const Arguments& arguments) {
    for (const Option& option : liveOptions()) {
        if (arguments.has(option.name) && !arguments.has("--live")) {
            throw InputError(option.name + " applies only to a live run", "Add --live, or leave it out.");
        }
    }
    return arguments.has("--live");
}

ExitStatus runLive(const Arguments& arguments) {
    LiveOptions options = liveOptionsFrom(arguments);
    options.record.command = reproducingCommand("run", arguments);
    return launchAndFollow(arguments, loadFrom(arguments, Mode::Live).scenario, std::move(options));
}

CommandSpec resumeCommand() {
    const Options own{Option::flag("--take-over", "Wait for the process that has the session to let go of it")};
    return {"resume", "Carry on a live run or a watch that was interrupted", savedRunOptions + own + outputOptions(),
            resume};
}

CommandSpec rerunCommand() {
    const Options own{{.name = "--only",
                       .valueName = "STATES",
                       .help = "Some of failed, lost, cancelled (the default is those three) and rejected"},
                      {.name = "--strategy", .valueName = "NAME", .help = "Use another strategy"}};
    return {"rerun", "Run again the tasks that did not complete, and those that waited on them",
            savedRunOptions + own + inputOptions() + outputOptions(), rerun};
}

} // namespace signalbox::app
