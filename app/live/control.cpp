// The commands that talk to a live run or a watch over its control socket.

#include "app/commands.h"
#include "app/inputs.h"
#include "app/live/target.h"
#include "app/live/watch.h"
#include "app/live/watch_status.h"
#include "app/terminal.h"
#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/backends/scripts/command_template.h"
#include "core/formats/load.h"
#include "core/formats/overrides.h"
#include "core/live/watch/published_watch.h"
#include "core/posix/posix.h"
#include "core/run/published_run.h"
#include "core/run/sessions.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <iostream>
#include <thread>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

const Option whichRunOption{
    .name = "--run", .valueName = "N", .help = "Which of its runs; by default the latest live one or watch"};
const Options addressOptions{{.name = "--session",
                              .valueName = "FILE",
                              .help = "The live run's session; it may also be the first argument",
                              .required = true,
                              .isSession = true},
                             whichRunOption};
const Option jsonOption = Option::flag("--json", "Print the answer as JSON");

QJsonArray jsonList(const std::vector<std::string>& texts) {
    QJsonArray list;
    for (const std::string& text : texts) {
        list.append(decodeBytes(text));
    }
    return list;
}

/// Throws InputError for a watch.
Target liveTarget(const Arguments& arguments) {
    Target target = targetOf(arguments);
    if (target.isWatch()) {
        throw watchOnlyLooks();
    }
    return target;
}

void printWarnings(const QJsonObject& object) {
    for (const auto& warning : object["warnings"].toArray()) {
        printMessage("warning", textOf(warning));
    }
}

/// Prints the answer's warnings.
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

/// From the run itself, or from its session if it is not going.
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
    TaskFinder finder;
    const ControlCall call = parseControlCall(QJsonDocument(request).toJson(), saved.snapshot->inputs, finder);
    return statusObject(*saved.snapshot, stateAfter(saved.info.progress), record,
                        std::get<control::Status>(call).tasks);
}

ExitStatus submit(const Arguments& arguments) {
    QJsonObject request{{"op", "submit"}, {"folder", decodeBytes(std::filesystem::current_path().native())}};
    QJsonObject task;
    for (const char* column : {"id", "function", "args"}) {
        if (const std::string option = fmt::format("--{}", column); arguments.has(option)) {
            task[column] = decodeBytes(arguments.text(option));
        }
    }
    for (const std::string& setting : arguments.all("--set")) {
        const std::string column = splitOverride(setting).first;
        task[QString::fromStdString(column)] = decodeBytes(setting.substr(setting.find('=') + 1)); // Not trimmed.
    }
    if (std::vector<std::string> words = arguments.all("COMMAND"); !words.empty()) {
        if (words.size() > 1) {
            std::ranges::transform(words, words.begin(), shellQuote);
        }
        task["command"] = decodeBytes(fmt::format("{}", fmt::join(words, " ")));
        request["plain"] = true;
    }
    if (task.empty() != arguments.has("--trace")) {
        throw InputError(task.empty() ? "there is nothing to submit" : "--trace cannot be mixed with a single task",
                         "Give a command after --, or --function, or --trace FILE.");
    }
    if (const std::string file = arguments.text("--trace"); !file.empty()) {
        if (file != "-" && !std::ifstream(file)) {
            throw InputError("the file cannot be read", "Check its name.", {file});
        }
        request["text"] =
            decodeBytes(file == "-" ? std::string(std::istreambuf_iterator(std::cin), {}) : posix::readWhole(file));
        request["source"] = file == "-" ? "standard input" : file.c_str();
        request["folder"] = decodeBytes(std::filesystem::absolute(file).parent_path().native());
        request["format"] = QString::fromStdString(arguments.text("--format"));
    } else {
        request["tasks"] = QJsonArray{task};
    }
    const QJsonObject answer = askOrFail(arguments, request);
    if (arguments.has("--json")) {
        std::cout << textOf(answer) << '\n';
        return ExitStatus::Success;
    }
    for (const auto& id : answer["ids"].toArray()) {
        std::cout << printable(textOf(id)) << '\n';
    }
    return ExitStatus::Success;
}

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

ExitStatus status(const Arguments& arguments) {
    const Target target = targetOf(arguments);
    const QJsonObject answer = (target.isWatch() ? watchStatusOf : statusOf)(target, arguments.all("TASK"));
    if (arguments.has("--json")) {
        std::cout << textOf(answer) << '\n';
    } else if (target.isWatch()) {
        printWatchStatus(answer);
    } else if (arguments.has("TASK")) {
        printObjects(answer["selected"], {"id", "state", "endpoint", "attempts", "exit_code", "reason"});
        for (const QJsonValue task : answer["selected"].toArray()) {
            for (const auto& warning : task["warnings"].toArray()) {
                printMessage("warning", fmt::format("Task {}: {}", textOf(task["id"]), textOf(warning)));
            }
        }
    } else {
        std::cout << fmt::format("Run {} ({}) is {}{}.\n\n", textOf(answer["run"]),
                                 printable(textOf(answer["strategy"])), textOf(answer["state"]),
                                 answer["open"].toBool() ? ", and open for submissions" : "");
        printObjects(QJsonArray{answer["tasks"]},
                     {"total", "waiting", "running", "completed", "failed", "rejected", "cancelled", "lost"});
        std::cout << '\n';
        printObjects(answer["endpoints"], {"name", "health", "service", "running", "queued", "blocked"});
    }
    return ExitStatus::Success;
}

ExitStatus result(const Arguments& arguments) {
    const Target target = liveTarget(arguments);
    QJsonObject task;
    for (auto pause = 10ms;; pause = std::min(pause * 2, 500ms)) {
        const QJsonObject answer = statusOf(target, {arguments.text("TASK")});
        task = answer["selected"][0].toObject();
        if (task["ended"].toBool() || !arguments.has("--wait") ||
            (answer["state"] != "running" && answer["state"] != "paused")) {
            break;
        }
        std::this_thread::sleep_for(pause);
    }
    const bool completed = task["state"] == "completed";
    std::string out = posix::readWhole(encodeBytes(task["stdout_file"].toString()));
    const std::string err = posix::readWhole(encodeBytes(task["stderr_file"].toString()));
    // The value is printed as it was written, since QJsonValue would round a long integer and sort the keys.
    constexpr std::string_view valueStart = "{\"value\": ";
    if (task["python"].toBool()) {
        const QJsonObject returned = QJsonDocument::fromJson(QByteArray::fromStdString(out)).object();
        for (const QString& key : returned.keys()) {
            task[key] = returned[key];
        }
        const bool hasValue = out.starts_with(valueStart) && out.ends_with("}\n");
        out = hasValue ? out.substr(valueStart.size(), out.size() - valueStart.size() - 2) + '\n' : "";
    }
    if (arguments.has("--json")) {
        task["stdout"] = QString::fromStdString(out);
        task["stderr"] = QString::fromStdString(err);
        std::cout << textOf(task) << '\n';
    } else {
        std::cout << out;
        std::cerr << err;
        printWarnings(task);
        if (!completed) {
            printMessage(textOf(task["state"]), task["ended"].toBool()
                                                    ? textOf(task["reason"])
                                                    : "The task has not ended; --wait waits for it.");
        }
    }
    return completed ? ExitStatus::Success : ExitStatus::TasksIncomplete;
}

ExitStatus cancel(const Arguments& arguments) {
    if (arguments.has("--all") == arguments.has("TASK")) {
        throw InputError("it is not clear what to cancel", "Give the ids of tasks, or else --all.");
    }
    if (const Target target = targetOf(arguments); target.isWatch() && arguments.has("--all")) {
        return stopWatch(target);
    }
    askOrFail(arguments,
              {{"op", arguments.has("--all") ? "stop" : "cancel"}, {"tasks", jsonList(arguments.all("TASK"))}});
    return ExitStatus::Success;
}

ExitStatus steerRun(const Arguments& arguments) {
    const std::vector<std::string> actions{"pause",  "continue", "close",    "add",  "drain",
                                           "remove", "reopen",   "strategy", "retry"};
    const std::string action = arguments.text("ACTION");
    const std::string subject = arguments.text("SUBJECT");
    const auto position = std::ranges::find(actions, action);
    if (position == actions.end()) {
        throw InputError(fmt::format("there is no action named '{}'", action), suggestNames(action, actions));
    }
    if (subject.empty() != (position < std::ranges::find(actions, "add"))) {
        throw InputError(fmt::format("`{}` {}", action, subject.empty() ? "lacks its subject" : "takes no subject"),
                         "See `signalbox steer --help`.");
    }
    if (action == "add") {
        const Scenario loaded =
            loadScenario({.endpoints = subject, .overrides = arguments.all("--set"), .mode = Mode::Live}).scenario;
        for (const EndpointEntry& endpoint : loaded.endpoints) {
            askOrFail(arguments, controlObject(request::AddEndpoint{endpoint}, RunInputs({}, Mode::Live)));
        }
        return ExitStatus::Success;
    }
    Settings settings;
    std::ranges::transform(arguments.all("--set"), std::inserter(settings, settings.end()), splitOverride);
    askOrFail(arguments, {{"op", action.c_str()},
                          {action == "strategy" ? "name" : "endpoint", subject.c_str()},
                          {"tasks", jsonList({subject})},
                          {"settings", settingsObject(settings)}});
    return ExitStatus::Success;
}

} // namespace

CommandSpec submitCommand() {
    return {
        "submit", "Add tasks to a live run, and print their ids",
        addressOptions +
            Options{
                Option::repeated("COMMAND", "",
                                 "After --: a shell command as one argument, or a program and its arguments"),
                {.name = "--function", .valueName = "NAME", .help = "The task's function"},
                {.name = "--args", .valueName = "JSON", .help = "Its arguments"},
                {.name = "--id", .valueName = "ID", .help = "Its id; by default its number"},
                Option::repeated("--set", "COLUMN=VALUE", "Any other column of the task table"),
                {.name = "--trace",
                 .valueName = "FILE",
                 .help = "Many tasks: a table, a list of commands, YAML or JSON; - is standard input"},
                {.name = "--format", .valueName = "NAME", .help = "tasks or commands, if the file is not recognised"},
                jsonOption},
        submit};
}

CommandSpec statusCommand() {
    return {"status",
            "Show how a live run or a watched cluster is doing, or some of its tasks or jobs",
            {{.name = "--session",
              .valueName = "FILE",
              .help = "Its session, which may also be the first argument; by default the latest started in this folder",
              .isSession = true},
             whichRunOption,
             Option::repeated("TASK", "", "Ids of tasks, or Slurm's ids of jobs"),
             jsonOption},
            status};
}

CommandSpec resultCommand() {
    return {"result", "Print a live task's output, or its Python function's value",
            addressOptions + Options{{.name = "TASK", .help = "The task's id", .required = true},
                                     Option::flag("--wait", "Wait until it has ended"),
                                     jsonOption},
            result};
}

CommandSpec cancelCommand() {
    return {"cancel", "Cancel tasks of a live run",
            addressOptions +
                Options{Option::repeated("TASK", "", "Ids of tasks"),
                        Option::flag("--all", "Cancel all, and end the run. Of a watch: only stop watching")},
            cancel};
}

CommandSpec blockingCommand(const char* name, std::string summary) {
    const Options own{{.name = "ENDPOINT", .help = "The endpoint's name", .required = true},
                      {.name = "FUNCTION", .help = "The function's name", .required = true}};
    return {name, std::move(summary), addressOptions + own, [name](const Arguments& arguments) {
                askOrFail(arguments, {{"op", name},
                                      {"endpoint", arguments.text("ENDPOINT").c_str()},
                                      {"function", arguments.text("FUNCTION").c_str()}});
                return ExitStatus::Success;
            }};
}

CommandSpec steerCommand() {
    return {"steer", "Pause or close a live run, or change its endpoints or strategy",
            addressOptions +
                Options{{.name = "ACTION",
                         .help = "pause, continue, close, add FILE, drain ENDPOINT, remove ENDPOINT, "
                                 "reopen ENDPOINT, strategy NAME or retry TASK",
                         .required = true},
                        {.name = "SUBJECT", .help = "What the action names"},
                        Option::repeated("--set", "KEY=VALUE",
                                         "A setting for the new strategy, or a field of the new endpoints")},
            steerRun};
}

} // namespace signalbox::app
