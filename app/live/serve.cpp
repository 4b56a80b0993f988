// `signalbox serve`: an open live run that belongs to another program, such as signalbox.Executor.

#include "app/commands.h"
#include "app/each/destination.h"
#include "app/inputs.h"
#include "app/live/live_process.h"
#include "app/outputs.h"
#include "app/terminal.h"
#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/live/control/control_client.h"
#include "core/live/latest_session.h"
#include "core/live/live.h"

#include <poll.h>
#include <unistd.h>

#include <iostream>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

/// Whatever comes before the end is dropped.
bool standardInputHasEnded() {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
    std::array<char, 4096> dropped{};
    return ::poll(&input, 1, 0) > 0 && ::read(STDIN_FILENO, dropped.data(), dropped.size()) <= 0;
}

/// Prints where the run can be reached, once it can.
void announce(const RunHandle& run) {
    const RunStatus status = run.status();
    const LiveRecord record = LiveRecord::read(status.session, status.info.number);
    while (!isDriven(record)) {
        if (run.waitUntilOver(1ms)) {
            return;
        }
    }
    const Cpus cpus = run.snapshot()->inputs.catalog().totalResources().cpus;
    std::cout << textOf(QJsonObject{{"session", decodeBytes(record.session.native())},
                                    {"run", record.info.number},
                                    {"socket", decodeBytes(record.controlSocket().native())},
                                    {"cpus", cpus.isUnlimited() ? QJsonValue() : std::ceil(cpus.value())}})
              << '\n'
              << std::flush;
}

ExitStatus serve(const Arguments& arguments) {
    const JobLimit jobs(arguments);
    Scenario scenario = loadFrom(arguments, Mode::Live, Scenario{.endpoints = endpointsFrom(arguments)}).scenario;
    LiveOptions options{.record = recordOptionsFrom(arguments), .stayOpen = true, .served = true};
    options.record.command =
        arguments.has("--command") ? arguments.text("--command") : reproducingCommand("serve", arguments);
    options.record.logsFailures = false;

    const LiveProcess process;
    jobs.applyTo(scenario);
    const RunHandlePtr run = launchLive(std::move(scenario), std::move(options));
    const Interruption interruption;
    noteStartedHere(run->status().session, Mode::Live);
    announce(*run);
    for (bool stopping = false; !run->waitUntilOver(50ms);) {
        if (!stopping && (interruption.requested() || standardInputHasEnded())) {
            stopping = true;
            run->send(request::StopRun{});
        }
    }
    if (const RunStatus status = run->status(); status.state == RunState::Failed) {
        throw EnvironmentError(status.problem);
    }
    return ExitStatus::Success;
}

} // namespace

CommandSpec serveCommand() {
    const Options own{
        {.name = "--strategy", .valueName = "NAME", .help = "One of 'signalbox strategies'"},
        Option::repeated("--set", "KEY=VALUE", "A setting, or a field of an endpoint; repeatable"),
        {.name = "--session", .valueName = "FILE", .help = "Save the run in this session"},
        {.name = "--command", .valueName = "TEXT", .help = "The command that 'signalbox sessions' shows for the run"}};
    return {"serve", "Start an open live run for another program, until standard input ends",
            destinationOptions() + own, serve};
}

} // namespace signalbox::app
