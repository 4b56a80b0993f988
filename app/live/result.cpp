#include "app/commands.h"
#include "app/live/asking.h"
#include "app/terminal.h"
#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/live/results/results.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <iostream>
#include <thread>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

struct Printed {
    std::string out;
    std::string err;
};

/// Puts a Python function's value in place of its output, and adds that or its exception to `task`.
void takePythonResult(QJsonObject& task, Printed& printed) {
    const QJsonObject returned = QJsonDocument::fromJson(QByteArray::fromStdString(printed.out)).object();
    for (const QString& key : returned.keys()) {
        task[key] = returned[key];
    }
    const std::string value = pythonValueIn(printed.out).text;
    printed.out = value.empty() ? "" : value + '\n';
}

ExitStatus printResult(const Arguments& arguments) {
    const Target target = liveTargetWith(arguments, arguments.text("TASK"));
    QJsonObject task;
    for (auto pause = 10ms;; pause = std::min(pause * 2, 500ms)) {
        const QJsonObject answer = statusOf(target, {arguments.text("TASK")});
        task = answer["selected"][0].toObject();
        if (task["ended"].toBool() || !arguments.has("--wait") || !isGoing(answer)) {
            break;
        }
        std::this_thread::sleep_for(pause);
    }
    const bool completed = task["state"] == "completed";
    Printed printed{posix::readWhole(encodeBytes(task["stdout_file"].toString())),
                    posix::readWhole(encodeBytes(task["stderr_file"].toString()))};
    if (task["python"].toBool()) {
        takePythonResult(task, printed);
    }
    if (arguments.has("--json")) {
        task["stdout"] = QString::fromStdString(printed.out);
        task["stderr"] = QString::fromStdString(printed.err);
        std::cout << textOf(task) << '\n';
    } else {
        std::cout << printed.out;
        std::cerr << printed.err;
        printWarnings(task);
        if (!completed) {
            printMessage(textOf(task["state"]), task["ended"].toBool()
                                                    ? textOf(task["reason"])
                                                    : "The task has not ended; --wait waits for it.");
        }
    }
    return completed ? ExitStatus::Success : ExitStatus::TasksIncomplete;
}

} // namespace

CommandSpec resultCommand() {
    return {"result", "Print a live task's output, or its Python function's value",
            lookingOptions() + Options{{.name = "TASK", .help = "The task's id", .required = true},
                                       Option::flag("--wait", "Wait until it has ended"),
                                       jsonOption()},
            printResult};
}

} // namespace signalbox::app
