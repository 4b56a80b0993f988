#include "core/backends/job_maker.h"

#include "core/agent/posix.h"
#include "core/backends/command_template.h"
#include "core/backends/json_text.h"
#include "core/backends/python_call.h"
#include "core/backends/task_shell.h"
#include "core/backends/workplace.h"
#include "core/model/errors.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

namespace signalbox {
namespace {

using Words = std::vector<std::string>;

/// An argument by its key or, in a list, its position from 0. A list gives a word for each item.
std::optional<Words> argumentNamed(const std::string& args, std::string_view name) {
    const QJsonDocument document = QJsonDocument::fromJson(QByteArray::fromStdString(args));
    const QString key = QString::fromUtf8(name.data(), static_cast<qsizetype>(name.size()));
    bool isPosition = false;
    const int position = key.toInt(&isPosition);
    const QJsonValue value = document.isArray() && isPosition ? document[position] : document[key];
    if (value.isUndefined()) {
        return std::nullopt;
    }
    Words words;
    for (const auto& item : value.isArray() ? value.toArray() : QJsonArray{value}) {
        words.push_back(textOf(item));
    }
    return words;
}

/// What each {name} of one task stands for.
struct TaskValues {
    const RunInputs& inputs;
    const Job& job;
    const Endpoint& endpoint;
    const std::filesystem::path& startFolder;

    std::optional<Words> operator()(std::string_view name) const {
        const TaskDetail& detail = job.task.more();
        for (const auto& [column, text] : detail.columns) {
            if (column == name) {
                return Words{text};
            }
        }
        if (std::optional<Words> argument = argumentNamed(detail.args, name)) {
            return argument;
        }
        if (name == "files") {
            Words paths;
            for (const FileRef& file : detail.files) {
                paths.push_back(inputPath(file, endpoint, startFolder));
            }
            return paths;
        }
        if (name == "outputs") {
            return job.outputs;
        }
        const std::optional<std::string> text = standardColumn(name);
        return text ? std::optional(Words{*text}) : std::nullopt;
    }

    [[nodiscard]] std::optional<std::string> standardColumn(std::string_view name) const {
        const Task& task = job.task;
        const Catalog& catalog = inputs.catalog();
        const auto number = [](double value, bool given = true) {
            return given ? std::optional(fmt::format("{}", value)) : std::nullopt;
        };
        const auto seconds = [&](Duration time) { return number(toSeconds(time), time < forever); };
        const std::pair<std::string_view, std::optional<std::string>> columns[] = {
            {"id", job.taskName},
            {"function", catalog[task.function].name},
            {"user", task.user ? catalog.users()[task.user] : ""},
            {"partition", task.partition ? catalog.partitions()[task.partition] : ""},
            {"args", task.more().args},
            {"arrival", number(toSeconds(task.arrival))},
            {"cpus", number(task.request.cpus.value())},
            {"memory", number(toMebibytes(task.request.memory))},
            {"gpus", number(task.request.gpus.value())},
            {"nodes", std::to_string(job.allocation.shares.size())},
            {"input_size", fmt::format("{}", task.inputSize)},
            {"epochs", number(task.more().epochs.value_or(0), task.more().epochs.has_value())},
            {"duration", seconds(inputs.truth(task.id).duration)},
            {"time_limit", seconds(task.timeLimit)},
            {"slo", seconds(task.slo)},
        };
        const auto* const found = std::ranges::find(columns, name, [](const auto& column) { return column.first; });
        return found == std::end(columns) ? std::nullopt : found->second;
    }
};

} // namespace

JobMaker::JobMaker(const RunInputs& inputs, const RunPlace& place) : inputs_(inputs), place_(place) {}

Job JobMaker::make(const Launch& launch) {
    const Catalog& catalog = inputs_.catalog();
    const Endpoint& endpoint = catalog[launch.endpoint];
    const Function& function = catalog[launch.task.function];
    const TaskDetail& detail = launch.task.more();
    Job job{.id = {launch.attempt},
            .task = launch.task,
            .taskName = inputs_.taskName(launch.task.id),
            .allocation = launch.allocation,
            .env = endpoint.access.env};
    const TemplateValues values = TaskValues{inputs_, job, endpoint, place_.startFolder};

    Words outputs;
    for (const std::string& output : detail.outputs.empty() ? function.outputs : detail.outputs) {
        outputs.push_back(expandText(output, values));
    }
    job.outputs = std::move(outputs);

    const std::string& setup = endpoint.access.setup;
    const std::string& endpointShell = endpoint.access.shell.empty() ? place_.shell : endpoint.access.shell;
    const std::string& shell = function.shell.empty() ? endpointShell : function.shell;
    if (const std::string& command = detail.command.empty() ? function.command : detail.command; !command.empty()) {
        const std::string filled = expandCommand(command, values);
        job.script = scriptFor(shell, setup, filled);
        job.program = shell.empty() && setup.empty() ? directProgram(filled) : Words();
    } else if (const std::size_t colon = function.python.rfind(':'); colon != std::string::npos) {
        const std::string file = function.python.substr(0, colon);
        const auto [source, isNew] = pythonSources_.try_emplace(file);
        if (std::error_code error; isNew && std::filesystem::is_regular_file(place_.startFolder / file, error)) {
            source->second = agent::readWhole(place_.startFolder / file);
        }
        job.script =
            pythonScript({file, function.python.substr(colon + 1), source->second, function.imports, detail.args});
        if (!setup.empty()) {
            job.script = scriptFor(isBourneShell(shell) ? shell : "", setup, job.script);
        }
    } else {
        throw InputError(fmt::format("task '{}' has nothing to run", job.taskName),
                         "Give it or its function a command, or python: file.py:name.");
    }
    if (job.script.contains('\0')) {
        throw InputError(fmt::format("the command of task '{}' holds a NUL character", job.taskName),
                         "Pass binary data in a file.");
    }

    job.env["SIGNALBOX_TASK"] = job.taskName;
    job.env["SIGNALBOX_ATTEMPT"] = std::to_string(launch.attempt.number);
    job.env["SIGNALBOX_ENDPOINT"] = endpoint.name;
    if (launch.allocation.shares.size() > 1) {
        std::string& nodes = job.env["SIGNALBOX_NODES"];
        for (const Share& share : launch.allocation.shares) {
            nodes += (nodes.empty() ? "" : ",") + catalog.nodeName(share.node);
        }
    }
    return job;
}

} // namespace signalbox
