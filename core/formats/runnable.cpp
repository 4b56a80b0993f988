#include "core/formats/load.h"
#include "core/formats/reading.h"
#include "core/formats/text/command_lines.h"
#include "core/formats/text/strings.h"
#include "core/model/advice.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// What a task lacks, as a complaint and its remedy.
using MissingInput = std::optional<std::pair<const char*, std::string>>;

MissingInput missingToSimulate(const TaskRow& row, const FunctionEntry& function) {
    if (function.declared.training) {
        const std::optional<TrainingTruth>& truth = function.truth.training;
        if (!truth || truth->stepTime == TrainingTruth().stepTime) {
            return {{"has no step time to simulate", "Give its function `training.step_time`."}};
        }
        if (!truth->loss && !row.details().epochs && !row.truth.recorded) {
            return {{"would never end", "Give it `epochs`, or its function `training.loss`."}};
        }
    } else if (row.truth.duration == forever && !function.truth.duration && !function.declared.far) {
        // Any text can pass for a list of commands, and should not be launched on our advice.
        const bool hasCommand =
            row.command ? formats::isSurelyCommand(row.command->text) : function.declared.isRunnable();
        return {{"has no duration to simulate",
                 hasCommand ? fmt::format("Give it or its function a `duration`, or {}.", advise(Advice::LaunchInstead))
                 : row.command
                     ? "Its command names no program on this computer. Check that this is the right file, and "
                       "give the task or its function a `duration`."
                     : "Give it or its function a `duration`."}};
    }
    return std::nullopt;
}

MissingInput missingToRun(const TaskRow& row, const FunctionEntry& function) {
    if (!function.declared.isRunnable() && !row.command) {
        return {{"has no command to run", "Give it or its function a `command`, or simulate it."}};
    }
    return std::nullopt;
}

void checkReachable(const Endpoint& endpoint) {
    const Access& access = endpoint.access;
    const auto refuse = [&](std::string_view complaint, std::string_view remedy) {
        throw InputError(fmt::format("the endpoint {} {}", formats::shown(endpoint.name), complaint),
                         std::string(remedy));
    };
    if (access.kind().reach == Reach::EachHost && access.hosts.size() < endpoint.nodes) {
        refuse(fmt::format("has {} but {}", formats::counted(endpoint.nodes, "node"),
                           formats::counted(access.hosts.size(), "host")),
               "List a host for each node in `hosts`.");
    }
    if (access.kind().reach == Reach::ThisComputer && !access.hosts.empty()) {
        refuse("has hosts, but would run on this computer", "Add `backend: ssh`.");
    }
    if (access.pilot && access.kind().reach != Reach::LoginHost) {
        refuse("has pilots, but no batch system to run them in", "Add `backend: slurm`, or remove `pilot`.");
    }
    for (const BackendField& field : access.kind().fields) {
        if (!field.remedyIfMissing.empty() && access.fieldWords(field.name).empty()) {
            refuse(fmt::format("has no `{}`", field.name), field.remedyIfMissing);
        }
    }
}

} // namespace

void checkRunnable(const Scenario& scenario, Mode mode) {
    const Workload& tasks = *scenario.workload;
    if (mode == Mode::Live && tasks.recoded) {
        formats::refuseRecoded(*tasks.recoded);
    }
    const FunctionEntry undefined;
    IdVector<FunctionId, const FunctionEntry*> functions(tasks.functions.size(), &undefined);
    for (const FunctionEntry& function : scenario.functions) {
        if (const FunctionId id = tasks.functions.find(function.declared.name)) {
            functions[id] = &function;
        }
    }
    for (const TaskId id : tasks.rows().ids()) {
        const TaskRow& row = tasks.rows()[id];
        const FunctionEntry& function = *functions[row.function];
        const MissingInput missing =
            mode == Mode::Live ? missingToRun(row, function) : missingToSimulate(row, function);
        if (!missing) {
            continue;
        }
        const std::string& name = tasks.functions[row.function];
        std::string remedy = missing->second;
        if (&function == &undefined && !scenario.functions.empty()) {
            const auto names =
                formats::textsOf(scenario.functions, [](const FunctionEntry& entry) { return entry.declared.name; });
            remedy += " No function has that name. " + suggestNames(name, names);
        }
        throw InputError(fmt::format("the task {}, of the function {}, {}", formats::shown(tasks.name(id)),
                                     formats::shown(name), missing->first),
                         remedy);
    }
    if (mode == Mode::Live) {
        for (const EndpointEntry& endpoint : scenario.endpoints) {
            checkReachable(endpoint.declared);
        }
    }
}

} // namespace signalbox
