#include "app/live/asking.h"

#include "app/live/next_commands.h"
#include "app/terminal.h"
#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/live/control/json_values.h"
#include "core/live/results/reruns.h"
#include "core/live/watch/published_watch.h"
#include "core/run/published_run.h"
#include "core/run/sessions.h"

#include <QJsonDocument>

#include <fmt/format.h>

#include <thread>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

Option whichRunOption() {
    return {.name = "--run", .valueName = "N", .help = "Which of its runs; by default the latest live one or watch"};
}

} // namespace

Options addressOptions() {
    return {{.name = "--session",
             .valueName = "FILE",
             .help = "The live run's session; it may also be the first argument",
             .required = true,
             .isSession = true},
            whichRunOption()};
}

Options lookingOptions() {
    return {{.name = "--session",
             .valueName = "FILE",
             .help = "Its session, which may also be the first argument; by default the latest started in this folder",
             .isSession = true},
            whichRunOption()};
}

Option jsonOption() {
    return Option::flag("--json", "Print the answer as JSON");
}

Target liveTarget(const Arguments& arguments) {
    Target target = targetOf(arguments);
    if (target.isWatch()) {
        throw watchOnlyLooks();
    }
    return target;
}

Target liveTargetWith(const Arguments& arguments, const std::string& task) {
    const Target latest = liveTarget(arguments);
    return arguments.has("--run") ? latest : targetOf(latest.session, latestRunsWith(latest.session, {task}).front());
}

QJsonArray jsonList(const std::vector<std::string>& texts) {
    return jsonArray(texts, decodeBytes);
}

void printWarnings(const QJsonObject& object) {
    for (const auto& warning : object["warnings"].toArray()) {
        printMessage("warning", textOf(warning));
    }
}

QJsonObject askOrFail(const Arguments& arguments, const QJsonObject& request) {
    try {
        if (const std::optional<QJsonObject> answer = tryAsking(liveTarget(arguments), request)) {
            printWarnings(*answer);
            return *answer;
        }
    } catch (const NoAnswer& error) {
        throw EnvironmentError(fmt::format(
            "{} The request may have been accepted; if so, it takes effect once the run goes on, as after `signalbox "
            "resume`. {}",
            error.what(),
            request["op"] == "submit" ? "Repeating it with the same --id is safe: an id that the run has is refused."
                                      : "`signalbox status` shows whether it was."));
    }
    const RunInfo info = targetOf(arguments).info;
    throw EnvironmentError(fmt::format("{}: run {} is not going. {}", arguments.text("--session"), info.number,
                                       info.progress == RunProgress::Unfinished
                                           ? "It was interrupted; `signalbox resume` carries it on."
                                           : "It is over; a run started with --stay-open waits for more."));
}

QJsonObject statusOf(const Target& target, const std::vector<std::string>& tasks) {
    const QJsonObject request{{"op", "status"}, {"tasks", jsonList(tasks)}};
    try {
        if (std::optional<QJsonObject> answer = tryAsking(target, request)) {
            return *answer;
        }
    } catch (const NoAnswer&) {
        if (isDriven(target)) {
            throw;
        }
    }
    const LiveRecord record = LiveRecord::read(target.session, target.info.number);
    const RunResult saved = loadSavedRun(record.session, record.info.number);
    return statusObject(*saved.snapshot, stateAfter(saved.info.progress), record,
                        tasksNamed(saved.snapshot->inputs, tasks));
}

bool isGoing(const QJsonObject& status) {
    return status["state"] == "running" || status["state"] == "paused";
}

std::vector<TaskId> tasksNamed(const RunInputs& inputs, const std::vector<std::string>& names) {
    TaskFinder finder;
    const QJsonObject request{{"op", "status"}, {"tasks", jsonList(names)}};
    return std::get<control::Status>(parseControlCall(QJsonDocument(request).toJson(), inputs, finder)).tasks;
}

bool isTakenOver(const Target& target) {
    for (const auto giveUp = std::chrono::steady_clock::now() + 3s; std::chrono::steady_clock::now() < giveUp;
         std::this_thread::sleep_for(50ms)) {
        if (isDriven(target) || targetOf(target.session, target.info.number).info.progress != RunProgress::Unfinished) {
            return true;
        }
    }
    return false;
}

EnvironmentError wasInterrupted(const Target& target) {
    return EnvironmentError{
        fmt::format("Run {} was interrupted, and its tasks may still be running. To carry it on: {}",
                    target.info.number, NextCommands(target.session, target.info.number).acting("resume"))};
}

} // namespace signalbox::app
