#include "core/backends/calls/pickled_calls.h"

#include "core/agent/protocol.h"
#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/task_shell.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <QCryptographicHash>
#include <QJsonArray>

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr std::string_view workerStarter =
#include "core/backends/calls/start_worker.sh.inc"
    ;
constexpr std::string_view workerSource =
#include "core/backends/calls/worker.py.inc"
    ;

std::string inBase64(std::string_view bytes) {
    return QByteArrayView(bytes).toByteArray().toBase64().toStdString();
}

QJsonArray textList(const std::vector<std::string>& texts) {
    QJsonArray list;
    std::ranges::transform(texts, std::back_inserter(list), decodeBytes);
    return list;
}

/// The source files of the submitter's cloudpickle, by name. Only that version is sure to load its pickles.
QJsonObject cloudpickleOn(const std::vector<std::string>& path) {
    QJsonObject files;
    for (auto entry = path.begin(); entry != path.end() && files.empty(); ++entry) {
        std::error_code absent;
        for (std::filesystem::directory_iterator file(std::filesystem::path(*entry) / "cloudpickle", absent), end;
             file != end; file.increment(absent)) {
            if (file->path().extension() == ".py") {
                files[decodeBytes(file->path().filename().native())] =
                    QString::fromStdString(inBase64(posix::readWhole(file->path())));
            }
        }
    }
    return files;
}

std::string workerDefinition(const PickledFunction& function) {
    const QJsonObject worker{{"interpreter", decodeBytes(function.interpreter)},
                             {"initializer", QString::fromStdString(function.initializer)},
                             {"cloudpickle", cloudpickleOn(function.path)}};
    return fmt::format("{}\n{}\n", inBase64(workerSource), textOf(worker));
}

std::string functionDefinition(FunctionId id, const Function& function) {
    return textOf(QJsonObject{{"define", static_cast<qint64>(id.index())},
                              {"callable", QString::fromStdString(function.pickled->callable)},
                              {"imports", textList(function.imports)},
                              {"path", textList(function.pickled->path)}}) +
           '\n';
}

void checkCallSize(std::size_t size, const Job& job) {
    if (size > agent::largestCall) {
        throw InputError(
            fmt::format("the call of task '{}' takes more than {} GiB", job.taskName, agent::largestCall >> 30U),
            "Pass large data in a file.");
    }
}

} // namespace

std::string workerScript(const PickledFunction& function, const Endpoint& endpoint, std::string_view shell) {
    // A PATH in the endpoint's `env` chooses a Python, as its `setup` may.
    const std::string starter =
        fmt::format("set -- {} {}\n{}", shellQuote(function.version),
                    shellQuote(endpoint.access.env.contains("PATH") ? "python3" : function.interpreter), workerStarter);
    const std::string& setup = endpoint.access.setup;
    return "export SIGNALBOX_PLAIN_PYTHON=\"$(command -v python3)\"\n" +
           (setup.empty() ? starter : scriptFor(isBourneShell(shell) ? shell : "", setup, starter));
}

void PickledCalls::attach(Job& job, const Function& function) {
    const PickledFunction& pickled = *function.pickled;
    const std::string& args = job.task.details().args;
    checkCallSize(std::max({args.size(), pickled.callable.size(), pickled.initializer.size()}), job);
    auto& definitions = byFunction_[job.task.function];
    if (definitions.empty()) {
        definitions = {share(workerDefinition(pickled)), share(functionDefinition(job.task.function, function))};
    }
    QJsonObject variables;
    for (const char* name : {"SIGNALBOX_TASK", "SIGNALBOX_ATTEMPT"}) {
        variables[name] = decodeBytes(job.env[name]);
        job.env.erase(name);
    }
    std::string request = fmt::format(R"({{"function":{},"env":{},"args":{}}})", job.task.function.index(),
                                      textOf(variables), args.empty() ? std::string_view("null") : args);
    if (request.contains('\n')) {
        std::ranges::replace(request, '\n', ' ');
    }
    request += '\n';
    job.call = {definitions, std::move(request)};
}

std::shared_ptr<const Definition> PickledCalls::share(std::string bytes) {
    const std::string name = QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().toStdString();
    std::shared_ptr<const Definition>& known = byName_[name];
    if (!known) {
        known = std::make_shared<Definition>(Definition{name, std::move(bytes)});
    }
    return known;
}

Job withoutWorker(Job job, Bytes outputCap) {
    if (const std::optional<WorkerCall> call = std::exchange(job.call, {})) {
        // No line of JSON or base64 is a lone full stop.
        std::string script =
            fmt::format("export SIGNALBOX_ANSWER_LIMIT={}\nexec 4>&1 1>&2 3<<'.'\n", outputCap.steps());
        for (const auto& definition : call->definitions) {
            script += definition->bytes;
        }
        job.script = fmt::format("{}{}.\n{}", script, call->request, job.script);
    }
    return job;
}

} // namespace signalbox
