#include "app/live/watch.h"

#include "app/commands.h"
#include "app/live/daemon.h"
#include "app/live/live_process.h"
#include "app/live/watch_follower.h"
#include "app/live/watch_status.h"
#include "app/terminal.h"
#include "core/backends/scripts/command_template.h"
#include "core/live/latest_session.h"
#include "core/live/watch/watch_record.h"

#include <fmt/format.h>

#include <iostream>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view demoCluster = "demo:cluster";

std::string watchCommandLine(const WatchOptions& options) {
    const auto given = [](std::string_view name, const std::string& value) {
        return value.empty() ? "" : fmt::format(" {} {}", name, shellQuote(value));
    };
    return options.demo ? fmt::format("signalbox watch {}", demoCluster)
                        : fmt::format("signalbox watch{}{}", given("--login", options.access.login),
                                      given("--ssh-config", options.access.sshConfig));
}

WatchHandlePtr startWithProgress(const WatchOptions& options, const Interruption& interruption) {
    const ProgressLine progress;
    progress.show("Reading the cluster");
    return startWatch(options, [&] { return interruption.requested(); });
}

/// Without `leaveTerminal` it stays in the foreground.
ExitStatus startAndFollow(const Arguments& arguments, const WatchOptions& options, const LeaveTerminal& leaveTerminal) {
    const LiveProcess process;
    const Interruption interruption;
    const WatchHandlePtr watch = startWithProgress(options, interruption);
    const RunStatus status = watch->status();
    noteStartedHere(status.session, Mode::Watched);
    const bool attached = status.active() && !watch->pollsHere();
    if (attached) {
        printMessage("note", "Another process is watching this cluster already, and goes on when this one ends.");
        if (arguments.has("--every") || arguments.has("--keep")) {
            printMessage("warning", "It keeps its own --every and --keep. To change them, end it with --stop first.");
        }
    }
    if (!leaveTerminal) {
        printMessage("session", status.session.string());
        followWatch(*watch, interruption, arguments.has("--take-over") ? Audience::Desktop : Audience::Terminal);
        return ExitStatus::Success;
    }
    if (const Freshness freshness = watch->freshness(); !freshness.problem.empty()) {
        printMessage("warning", staleSentence(freshness, true));
    }
    std::cout << status.session.string() << '\n';
    if (!attached) {
        leaveTerminal(WatchRecord::read(status.session, status.info.number).logFile());
        followWatch(*watch, interruption, Audience::Desktop);
    }
    return ExitStatus::Success;
}

ExitStatus watchCluster(const Arguments& arguments) {
    WatchOptions options = watchedClusterFrom(arguments);
    if (arguments.has("--stop")) {
        const std::filesystem::path session =
            options.session.empty() ? impliedWatchSession(arguments, options) : options.session;
        if (options.session.empty() && !std::filesystem::exists(session)) {
            throw InputError("there is no watch here to stop", "Give its session, or its --login.");
        }
        return stopWatch(targetOf(session, WatchRecord::read(session).info.number));
    }
    if (options.session.empty()) {
        options.session = usualWatchSession(options);
    } else {
        awaitUnlocked(options.session, arguments.has("--take-over") ? forever : Duration{});
        options = withSavedAccess(arguments, options);
    }
    options.every = arguments.duration("--every");
    options.keep = arguments.duration("--keep");
    options.command = watchCommandLine(options);
    return runWatch(arguments, options);
}

} // namespace

Options watchedClusterOptions(std::string_view byDefault) {
    return {{.name = "SESSION", .help = fmt::format("The watch's session, or {} for a simulated cluster", demoCluster)},
            {.name = "--session", .valueName = "FILE", .help = fmt::format("The same; by default {}", byDefault)},
            {.name = "--login",
             .valueName = "HOST",
             .help = "The SSH host that has Slurm's commands, if not this computer"},
            {.name = "--ssh-config", .valueName = "FILE", .help = "An SSH configuration file for that host"}};
}

WatchOptions watchedClusterFrom(const Arguments& arguments) {
    const std::string given = arguments.text("SESSION");
    const bool demo = given.starts_with("demo:");
    if (demo && given != demoCluster) {
        throw InputError(fmt::format("'{}' cannot be watched", given), fmt::format("Use {}.", demoCluster));
    }
    if (demo && (arguments.has("--login") || arguments.has("--ssh-config"))) {
        throw InputError("the demo's cluster is simulated here, so it has no login host", "Give one or the other.");
    }
    if (!demo && !given.empty() && arguments.has("--session")) {
        throw InputError("two sessions are given", "Give one of them.");
    }
    if (!demo && !given.empty() && !given.ends_with(sessionSuffix) && !looksLikeSession(given)) {
        throw InputError(fmt::format("'{}' is not a session", given),
                         "Give a host with --login, and a new session with --session.");
    }
    return {.access = {.login = arguments.text("--login"), .sshConfig = arguments.text("--ssh-config")},
            .demo = demo,
            .session = demo || given.empty() ? arguments.text("--session") : given};
}

WatchOptions withSavedAccess(const Arguments& arguments, WatchOptions options) {
    if (options.demo || arguments.has("--login") || !looksLikeSession(options.session) ||
        !WatchRecord::find(options.session)) {
        return options;
    }
    WatchOptions saved = savedWatchOptions(options.session, 0);
    if (arguments.has("--ssh-config")) {
        saved.access.sshConfig = options.access.sshConfig;
    }
    return saved;
}

std::filesystem::path impliedWatchSession(const Arguments& arguments, const WatchOptions& options) {
    std::filesystem::path latest = latestWatchHere();
    if (const std::optional<WatchRecord> watch = latest.empty() ? std::nullopt : WatchRecord::find(latest)) {
        const bool named = options.demo || arguments.has("--login");
        if (named ? watch->demo == options.demo && watch->access.login == options.access.login
                  : !watch->demo || isDriven(*watch)) {
            return latest;
        }
    }
    return usualWatchSession(options);
}

ExitStatus runWatch(const Arguments& arguments, const WatchOptions& options) {
    const auto work = [&](const LeaveTerminal& leaveTerminal) {
        return startAndFollow(arguments, options, leaveTerminal);
    };
    return arguments.has("--background") ? runAsDaemon(work) : work({});
}

ExitStatus stopWatch(const Target& watch) {
    if (!tryAsking(watch, {{"op", "stop"}})) {
        throw EnvironmentError(fmt::format("{}: the watch is not going.", watch.session.string()));
    }
    awaitUnlocked(watch.session, 5s);
    printMessage("note", "The watch has ended. No job was touched.");
    return ExitStatus::Success;
}

CommandSpec watchCommand() {
    return {"watch", "Follow a Slurm cluster and forecast its queue, with read-only commands",
            watchedClusterOptions("the one in which this cluster was watched before") +
                Options{{.name = "--every", .valueName = "TIME", .help = "The time between polls; at first 30s"},
                        {.name = "--keep", .valueName = "AGE", .help = "How long ended jobs are kept; at first 14d"},
                        Option::flag("--background", "Leave the watch going, print its session and return"),
                        Option::flag("--stop", "End a watch that is going. No job is touched"),
                        Option::flag("--take-over", "Wait for the process that has the session to let go of it, and "
                                                    "send notices to the desktop")},
            watchCluster};
}

} // namespace signalbox::app
