#include "app/live/launch.h"

#include "app/inputs.h"
#include "app/live/closing.h"
#include "app/live/live_process.h"
#include "app/outputs.h"
#include "app/terminal.h"
#include "core/live/latest_session.h"
#include "core/live/live_record.h"
#include "core/model/errors.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <thread>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

Option backgroundOption() {
    return Option::flag("--background", "Live: leave the run going in the background, print its session and return");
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

} // namespace

Options liveOptions() {
    return {Option::flag("--live", "Really run the commands"),
            Option::flag("--stay-open", "Live: wait for submissions until the run is closed"), backgroundOption()};
}

Options launchOptions() {
    return Options{{.name = "--session", .valueName = "FILE", .help = "Save the run in this session"},
                   backgroundOption()} +
           outputOptions();
}

Options savedRunOptions() {
    return {{.name = "SESSION", .help = "The session file", .required = true},
            {.name = "--run", .valueName = "N", .help = "Which of its runs; by default the latest"},
            Option::flag("--live", "Agree to run the commands of a file that you have not launched before"),
            backgroundOption()};
}

bool wantsLive(const Arguments& arguments) {
    for (const Option& option : liveOptions()) {
        if (arguments.has(option.name) && !arguments.has("--live")) {
            throw InputError(option.name + " applies only to a live run", "Add --live, or leave it out.");
        }
    }
    return arguments.has("--live");
}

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

ExitStatus followOrDetach(const Arguments& arguments, const RunHandlePtr& run) {
    const std::filesystem::path session = run->status().session;
    noteStartedHere(session, Mode::Live);
    return arguments.has("--background") ? leaveInBackground(run) : closeLiveRun(arguments, session, follow(*run));
}

ExitStatus runLive(const Arguments& arguments) {
    LiveOptions options = liveOptionsFrom(arguments);
    options.record.command = reproducingCommand("run", arguments);
    Scenario scenario = loadFrom(arguments, Mode::Live).scenario;
    const LiveProcess process;
    const RunHandlePtr run = launchLive(std::move(scenario), std::move(options));
    if (!arguments.has("--session") && !arguments.has("--background")) {
        printMessage("session", run->status().session.string());
    }
    return followOrDetach(arguments, run);
}

ExitStatus launchTyped(const Arguments& arguments, Scenario scenario, std::string command,
                       const TaskEndHandler& taskEnded) {
    LiveOptions options = liveOptionsFrom(arguments);
    options.record.command = std::move(command);
    const RunHandlePtr run = launchLive(std::move(scenario), std::move(options));
    if (arguments.has("--background") || arguments.has("--json")) {
        return followOrDetach(arguments, run);
    }
    const std::filesystem::path session = run->status().session;
    noteStartedHere(session, Mode::Live);
    return closeTypedRun(arguments, session, follow(*run, taskEnded));
}

} // namespace signalbox::app
