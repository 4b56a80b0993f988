#include "app/commands.h"
#include "app/live/asking.h"
#include "app/live/closing.h"
#include "app/live/progress.h"
#include "app/outputs.h"
#include "app/terminal.h"
#include "core/backends/json_text.h"
#include "core/live/results/reruns.h"
#include "core/run/sessions.h"

#include <QJsonArray>

#include <fmt/format.h>

#include <iostream>
#include <thread>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

bool haveAllEnded(const QJsonArray& tasks) {
    return std::ranges::all_of(tasks, [](const QJsonValue& task) { return task["ended"].toBool(); });
}

/// The status once the tasks have ended or, if none is given, the run has. Throws EnvironmentError if it is
/// interrupted.
QJsonObject awaitStatus(const Target& target, const std::vector<std::string>& tasks) {
    const ProgressLine line;
    bool wasGoing = false;
    for (auto pause = 10ms;; pause = std::min(pause * 2, 250ms)) {
        const QJsonObject status = statusOf(target, tasks);
        if (!tasks.empty() && haveAllEnded(status["selected"].toArray())) {
            return status;
        }
        if (status["state"] == "interrupted") {
            if (!std::exchange(wasGoing, false) || !isTakenOver(target)) {
                throw wasInterrupted(target);
            }
            continue;
        }
        if (!isGoing(status)) {
            return status;
        }
        if (!std::exchange(wasGoing, true) && tasks.empty() && status["open"].toBool()) {
            printMessage("note", "The run is open for submissions, so it ends only once it is closed.");
        }
        line.show(progressLine(progressIn(status), line.width()));
        std::this_thread::sleep_for(pause);
    }
}

/// So that the next command finds the session unlocked.
void awaitConsoleOf(const Target& target) {
    if (SessionReader(target.session).run(0).info.number == target.info.number) {
        awaitUnlocked(target.session, 5s);
    }
}

ExitStatus waitForRun(const Arguments& arguments) {
    const Target target = liveTarget(arguments);
    recordOptionsFrom(arguments); // An output that cannot be written is refused before the wait.
    awaitStatus(target, {});
    awaitConsoleOf(target);
    return closeLiveRun(arguments, target.session, loadSavedRun(target.session, target.info.number));
}

ExitStatus waitForTasks(const Arguments& arguments) {
    for (const Option& option : outputOptions()) {
        if (option.name != "--json" && arguments.has(option.name)) {
            throw InputError(fmt::format("{} is for a whole run", option.name), "Leave it out, or give no task.");
        }
    }
    const Target latest = liveTarget(arguments);
    const std::vector<std::string> names = arguments.all("TASK");
    const std::vector<RunNumber> runs =
        arguments.has("--run") ? std::vector(names.size(), latest.info.number) : latestRunsWith(latest.session, names);
    std::map<RunNumber, std::vector<std::string>> byRun;
    for (std::size_t index = 0; index < names.size(); ++index) {
        byRun[runs[index]].push_back(names[index]);
    }
    QJsonObject status;
    QJsonArray selected;
    for (const auto& [run, tasks] : byRun) {
        status = awaitStatus(targetOf(latest.session, run), tasks);
        std::ranges::copy(status["selected"].toArray(), std::back_inserter(selected));
    }
    ExitStatus exit = ExitStatus::Success;
    for (const QJsonValue task : selected) {
        if (task["state"] != "completed") {
            printMessage(textOf(task["state"]), fmt::format("Task {}: {}", textOf(task["id"]), textOf(task["reason"])));
            exit = ExitStatus::TasksIncomplete;
        }
    }
    if (arguments.has("--json")) {
        status["selected"] = selected;
        std::cout << textOf(status) << '\n';
    }
    return exit;
}

} // namespace

CommandSpec waitCommand() {
    Options outputs = outputOptions();
    std::erase_if(outputs, [](const Option& option) { return option.name == "--log-level"; });
    return {"wait", "Wait until a live run, or some of its tasks, have ended",
            lookingOptions() + Options{Option::repeated("TASK", "", "Ids of tasks; without any, the whole run")} +
                outputs,
            [](const Arguments& arguments) { return (arguments.has("TASK") ? waitForTasks : waitForRun)(arguments); }};
}

} // namespace signalbox::app
