#include "app/commands.h"
#include "app/live/asking.h"
#include "app/terminal.h"
#include "core/backends/byte_strings.h"
#include "core/backends/calls/call_result.h"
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

/// Nothing unless the task is a pickled call that has returned or raised.
std::optional<CallResult> pickledResultOf(const Target& target, const std::string& name) {
    const RunSoFar run = readRunSoFar(target.session, target.info.number);
    const TaskId task = tasksNamed(run.snapshot->inputs, {name}).front();
    const AttemptRecord* attempt = decidingAttempt(*run.snapshot, task);
    return attempt != nullptr && taskKindOf(run.snapshot->inputs, task) == TaskKind::Pickled
               ? readCallResult(run.record.place(), attempt->id)
               : std::nullopt;
}

/// Puts a Python function's value in place of its output, and adds that or its exception to `task`.
void takePythonResult(const Target& target, QJsonObject& task, Printed& printed) {
    const std::optional<CallResult> call =
        task["ended"].toBool() ? pickledResultOf(target, textOf(task["id"])) : std::nullopt;
    if (!call) {
        const QJsonObject returned = QJsonDocument::fromJson(QByteArray::fromStdString(printed.out)).object();
        for (const QString& key : returned.keys()) {
            task[key] = returned[key];
        }
        const std::string value = pythonValueIn(printed.out).text;
        printed.out = value.empty() ? "" : value + '\n';
        return;
    }
    printed.err = std::exchange(printed.out, {}) + printed.err + call->traceback;
    if (call->raised) {
        task["exception"] = QJsonObject{{"type", decodeBytes(call->type)},
                                        {"message", decodeBytes(call->text)},
                                        {"traceback", decodeBytes(call->traceback)}};
    } else {
        task["value"] = decodeBytes(call->text);
        printed.out = call->text + '\n';
    }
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
        takePythonResult(target, task, printed);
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
