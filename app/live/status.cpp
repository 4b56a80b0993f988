#include "app/commands.h"
#include "app/live/asking.h"
#include "app/live/closing.h"
#include "app/live/next_commands.h"
#include "app/live/progress.h"
#include "app/live/watch_status.h"
#include "app/terminal.h"
#include "core/analysis/sentences.h"
#include "core/backends/json_text.h"
#include "core/live/control/json_values.h"
#include "core/live/results/failure_groups.h"
#include "core/live/results/run_so_far.h"
#include "core/live/results/task_facts.h"
#include "core/model/quantities.h"

#include <fmt/chrono.h>

#include <iostream>

namespace signalbox::app {
namespace {

void printObjects(const QJsonValue& objects, const std::vector<std::string>& keys) {
    std::vector<std::vector<std::string>> rows{keys};
    for (const QJsonValue object : objects.toArray()) {
        std::ranges::transform(keys, std::back_inserter(rows.emplace_back()), [&](const std::string& key) {
            const QJsonValue value = object[key.c_str()];
            // Not `== QJsonArray()`, which Qt 6.8 finds true of every value that is not an array.
            return value.isNull() || (value.isArray() && value.toArray().isEmpty()) ? "" : textOf(value);
        });
    }
    printTable(std::string(keys.size(), 'l'), rows);
}

/// By this computer's clock, with the date unless that is today's.
std::string wallClockText(Duration fromNow) {
    const std::time_t now = std::time(nullptr);
    const std::tm today = fmt::localtime(now);
    const std::tm then = fmt::localtime(now + std::chrono::round<std::chrono::seconds>(fromNow).count());
    const bool sameDay = then.tm_yday == today.tm_yday && then.tm_year == today.tm_year;
    return sameDay ? fmt::format("{:%H:%M:%S}", then) : fmt::format("{:%Y-%m-%d %H:%M}", then);
}

void printPredictedEnd(const Progress& progress) {
    if (!progress.predictsEnd()) {
        return;
    }
    const auto at = [&](Time time) { return wallClockText(std::max(time - progress.now, Duration{})); };
    std::cout << fmt::format("Predicted end: {}{}.\n", at(progress.end.expected),
                             progress.hasRange() ? fmt::format(", with an 80% range of {} to {}", at(progress.end.low),
                                                               at(progress.end.high))
                                                 : "");
}

std::string pilotTimeText(const QJsonValue& pilot, Time now) {
    const auto span = [](Duration time) {
        return formatDuration(std::chrono::round<std::chrono::seconds>(std::max(time, Duration{})));
    };
    if (pilot["state"] == "ended") {
        return fmt::format("ended {} ago", span(now - timeFromJson(pilot["finish_s"])));
    }
    if (pilot["state"] == "running") {
        const Time until = timeFromJson(pilot["until_s"]);
        return until == never ? "" : fmt::format("{} left", span(until - now));
    }
    const Time start = timeFromJson(pilot["start_eta_s"]);
    return fmt::format("queued for {}{}", span(now - timeFromJson(pilot["asked_s"])),
                       start != never && start > now ? fmt::format("; Slurm expects {} more", span(start - now)) : "");
}

void printPilots(const QJsonObject& status) {
    const QJsonArray pilots = jsonArray(status["pilots"].toArray(), [&](const QJsonValue& given) {
        QJsonObject pilot = given.toObject();
        pilot["pilot"] = given["job_id"];
        if (isGoing(status)) { // The clock of any other run has stopped.
            pilot["time"] = jsonText(pilotTimeText(given, timeFromJson(status["now_s"])));
        }
        return pilot;
    });
    if (!pilots.isEmpty()) {
        std::vector<std::string> keys{"pilot", "endpoint", "state", "hosts", "attempts", "time", "end", "message"};
        if (!isGoing(status)) {
            std::erase(keys, "time");
        }
        std::cout << '\n';
        printObjects(pilots, keys);
    }
}

void printRunStatus(const Target& target, const QJsonObject& status) {
    const Progress progress = progressIn(status);
    std::cout << fmt::format("Run {} ({}) is {}{}.\n{}\n", textOf(status["run"]), printable(textOf(status["strategy"])),
                             textOf(status["state"]), status["open"].toBool() ? ", and open for submissions" : "",
                             progressLine(progress));
    printPredictedEnd(progress);
    std::cout << '\n';
    printObjects(QJsonArray{status["tasks"]},
                 {"total", "waiting", "running", "completed", "failed", "rejected", "cancelled", "lost"});
    std::cout << '\n';
    printObjects(status["endpoints"], {"name", "health", "service", "running", "queued", "blocked"});
    printPilots(status);
    if (status["state"] == "interrupted") {
        std::cout << fmt::format("\nThis is what was last known. To carry the run on: {}\n",
                                 NextCommands(target.session, target.info.number).acting("resume"));
    }
}

void printSelectedTasks(const QJsonObject& status) {
    printObjects(status["selected"], {"id", "state", "endpoint", "attempts", "exit_code", "reason"});
    for (const QJsonValue task : status["selected"].toArray()) {
        for (const auto& warning : task["warnings"].toArray()) {
            printMessage("warning", fmt::format("Task {}: {}", textOf(task["id"]), textOf(warning)));
        }
    }
}

void printFailedTasks(const Arguments& arguments) {
    if (arguments.has("TASK")) {
        throw InputError("--failed chooses the tasks itself", "Give either --failed or ids.");
    }
    const Target target = liveTarget(arguments);
    const RunSoFar run = readRunSoFar(target.session, target.info.number);
    const Snapshot& snapshot = *run.snapshot;
    std::vector<FailureGroup> groups = failureGroups(snapshot);
    std::erase_if(groups, [](const FailureGroup& group) { return group.phase == TaskPhase::Cancelled; });
    std::vector<TaskId> failed;
    for (const FailureGroup& group : groups) {
        failed.insert(failed.end(), group.tasks.begin(), group.tasks.end());
    }
    std::ranges::sort(failed);
    if (arguments.has("--json")) {
        std::cout << textOf(statusObject(snapshot, run.state, run.record, failed)) << '\n';
        return;
    }
    if (failed.empty()) {
        std::cout << fmt::format("No task of run {} has failed.\n", target.info.number);
        return;
    }
    for (const FailureGroup& group : groups) {
        std::cout << printable(group.sentence()) << '\n';
    }
    std::vector<std::vector<std::string>> rows{{"id", "state", "endpoint", "exit_code", "command", "reason"}};
    for (const TaskId id : failed) {
        const TaskRecord& task = snapshot[id];
        rows.push_back({snapshot.inputs.taskName(id), std::string(nameOf(task.phase)),
                        task.endpoint ? snapshot.inputs.catalog()[task.endpoint].name : "",
                        task.exitCode ? std::to_string(*task.exitCode) : "", exampleCommand(snapshot.inputs, id),
                        whyEnded(snapshot, id)});
    }
    std::cout << '\n';
    printTable("llllll", rows);
}

ExitStatus showStatus(const Arguments& arguments) {
    if (arguments.has("--failed")) {
        printFailedTasks(arguments);
        return ExitStatus::Success;
    }
    const std::vector<std::string> tasks = arguments.all("TASK");
    Target target = targetOf(arguments);
    if (!target.isWatch() && tasks.size() == 1) {
        target = liveTargetWith(arguments, tasks.front());
    }
    const QJsonObject answer = (target.isWatch() ? watchStatusOf : statusOf)(target, tasks);
    if (arguments.has("--json")) {
        std::cout << textOf(answer) << '\n';
    } else if (target.isWatch()) {
        printWatchStatus(answer);
    } else if (tasks.empty()) {
        printRunStatus(target, answer);
    } else {
        printSelectedTasks(answer);
    }
    return ExitStatus::Success;
}

} // namespace

CommandSpec statusCommand() {
    return {"status", "Show how a live run or a watched cluster is doing, or some of its tasks or jobs",
            lookingOptions() +
                Options{Option::repeated("TASK", "", "Ids of tasks, or Slurm's ids of jobs"),
                        Option::flag("--failed", "List the tasks that failed, were lost or were rejected"),
                        jsonOption()},
            showStatus};
}

} // namespace signalbox::app
