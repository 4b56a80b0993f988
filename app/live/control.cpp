// The commands that change a live run over its control socket.

#include "app/commands.h"
#include "app/live/asking.h"
#include "app/live/watch.h"
#include "app/terminal.h"
#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/backends/scripts/command_template.h"
#include "core/formats/load.h"
#include "core/formats/overrides.h"
#include "core/posix/posix.h"

#include <QJsonArray>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <iostream>

namespace signalbox::app {
namespace {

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
        addressOptions() +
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
                jsonOption()},
        submit};
}

CommandSpec cancelCommand() {
    return {"cancel", "Cancel tasks of a live run",
            addressOptions() +
                Options{Option::repeated("TASK", "", "Ids of tasks"),
                        Option::flag("--all", "Cancel all, and end the run. Of a watch: only stop watching")},
            cancel};
}

CommandSpec blockingCommand(const char* name, std::string summary) {
    const Options own{{.name = "ENDPOINT", .help = "The endpoint's name", .required = true},
                      {.name = "FUNCTION", .help = "The function's name", .required = true}};
    return {name, std::move(summary), addressOptions() + own, [name](const Arguments& arguments) {
                askOrFail(arguments, {{"op", name},
                                      {"endpoint", arguments.text("ENDPOINT").c_str()},
                                      {"function", arguments.text("FUNCTION").c_str()}});
                return ExitStatus::Success;
            }};
}

CommandSpec steerCommand() {
    return {"steer", "Pause or close a live run, or change its endpoints or strategy",
            addressOptions() +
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
