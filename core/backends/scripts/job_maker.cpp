#include "core/backends/scripts/job_maker.h"

#include "core/backends/files/locations.h"
#include "core/backends/globus/limits.h"
#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/python_call.h"
#include "core/backends/scripts/task_shell.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <fmt/format.h>

namespace signalbox {

bool callsPython(const Task& task, const Function& function) {
    return commandOf(task, function).empty() && function.python.contains(':');
}

bool callsPickled(const Task& task, const Function& function) {
    return function.pickled && commandOf(task, function).empty() && !callsPython(task, function);
}

TaskValues JobMaker::valuesOf(const Job& job, const Endpoint& endpoint) const {
    TaskValues values(inputs_, job.task);
    values.files = inputPaths(job.task.details().files, inputs_.catalog(), endpoint, place_.startFolder);
    values.outputs = job.outputs;
    values.nodes = job.allocation.shares.size();
    return values;
}

Job JobMaker::describe(const Launch& launch) const {
    const Catalog& catalog = inputs_.catalog();
    const Endpoint& endpoint = catalog[launch.endpoint];
    const TaskDetail& detail = launch.task.details();
    Job job{.id = {launch.attempt},
            .task = launch.task,
            .taskName = inputs_.taskName(launch.task.id),
            .allocation = launch.allocation,
            .env = endpoint.access.env};

    std::vector<std::string> outputs = detail.outputs.empty() ? catalog[launch.task.function].outputs : detail.outputs;
    if (place_.templates && !outputs.empty()) {
        const TemplateValues values = valuesOf(job, endpoint);
        for (std::string& output : outputs) {
            output = expandText(output, values);
        }
    }
    job.outputs = std::move(outputs);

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

Job JobMaker::make(const Launch& launch) {
    Job job = describe(launch);
    const Endpoint& endpoint = inputs_.catalog()[launch.endpoint];
    const Function& function = inputs_.catalog()[job.task.function];
    const TaskDetail& detail = job.task.details();
    const std::string& setup = endpoint.access.setup;
    const std::string& endpointShell = endpoint.access.shell.empty() ? place_.shell : endpoint.access.shell;
    const std::string& shell = function.shell.empty() ? endpointShell : function.shell;

    if (callsPython(job.task, function)) {
        const std::size_t colon = function.python.rfind(':');
        const std::string file = function.python.substr(0, colon);
        job.script = pythonScript({file, function.python.substr(colon + 1), pythonSource(file, launch.attempt),
                                   function.imports, detail.args});
        if (!setup.empty()) {
            job.script = scriptFor(isBourneShell(shell) ? shell : "", setup, job.script);
        }
    } else if (callsPickled(job.task, function)) {
        job.script = workerScript(*function.pickled, endpoint, shell);
        pickledCalls_.attach(job, function);
        if (const BackendKind& kind = endpoint.access.kind(); !kind.agents) {
            const bool service = kind.reach == Reach::Service;
            job = withoutWorker(std::move(job),
                                service ? std::min(place_.outputCap, globus::mostOutput) : place_.outputCap);
        }
    } else if (std::string command = commandOf(job.task, function); !command.empty()) {
        if (place_.templates && command.contains('{')) {
            command = expandCommand(command, valuesOf(job, endpoint), isBourneShell(shell));
        }
        job.script = scriptFor(shell, setup, command);
        if (shell.empty() && setup.empty()) {
            job.program = directProgram(command);
        }
    } else {
        throw InputError(fmt::format("task '{}' has nothing to run", job.taskName),
                         "Give it or its function a command, or python: file.py:name.");
    }
    if (job.script.contains('\0')) {
        throw InputError(fmt::format("the command of task '{}' holds a NUL character", job.taskName),
                         "Pass binary data in a file.");
    }
    return job;
}

std::optional<std::string> JobMaker::pythonSource(const std::string& file, AttemptId attempt) {
    constexpr std::size_t mostVersions = 16;
    std::deque<PythonSource>& versions = pythonSources_[file];
    const auto version = std::ranges::upper_bound(versions, attempt.task, {}, &PythonSource::end);
    const bool known = version != versions.end();
    if (known && attempt.number == 1) {
        return version->text;
    }
    std::optional<std::string> text;
    if (std::error_code error; std::filesystem::is_regular_file(place_.startFolder / file, error)) {
        text = posix::readWhole(place_.startFolder / file);
    }
    if (!known) {
        if (versions.empty() || versions.back().text != text) {
            versions.push_back({.text = text});
        }
        versions.back().end = TaskId(inputs_.taskCount());
        if (versions.size() > mostVersions) {
            versions.pop_front();
        }
    }
    return text;
}

} // namespace signalbox
