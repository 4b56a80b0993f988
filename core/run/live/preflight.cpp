#include "core/run/live/preflight.h"

#include "core/backends/workplace.h"
#include "core/engine/options.h"
#include "core/model/errors.h"
#include "core/run/live/live.h"
#include "core/run/live/live_record.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

const std::array<SettingSpec, 4> liveSpecs{{
    {"kill_grace", SettingKind::Time, "5s", "Live: how long a task that is stopped has between TERM and KILL."},
    {"max_output", SettingKind::Number, "64", "Live: MiB kept of each task's output, and of its errors.", {}, 0, 1e9},
    {"give_up_after", SettingKind::Time, "",
     "Live: how long a run waits when all that is left needs a dead endpoint; by default, four heartbeat timeouts."},
    {"keep_awake", SettingKind::Flag, "true", "Live: keep this computer from sleeping."},
}};

void checkAbility(const StrategyRow& strategy, const EndpointCheck& check, std::vector<std::string>& problems) {
    const Endpoint& endpoint = check.discovered;
    const bool lacksLimits = strategy.needs.farMemory && !check.can.memoryLimits;
    if (lacksLimits && !check.whyNoMemoryLimits.empty()) {
        problems.push_back(
            fmt::format("{}: {} limits each task's memory. {}", endpoint.name, strategy.name, check.whyNoMemoryLimits));
    } else if (lacksLimits || (needsTrainers(strategy.needs) && !check.can.trainers)) {
        throw InputError(fmt::format("{} has to {}, which the {} endpoint '{}' cannot do", strategy.name,
                                     lacksLimits ? "limit each task's memory" : "talk to trainers",
                                     backendKind(endpoint.access.backend).name, endpoint.name),
                         "Use local or ssh endpoints, or another strategy.");
    }
}

} // namespace

std::span<const SettingSpec> liveSettings() {
    return liveSpecs;
}

LiveSettings::LiveSettings(const Settings& settings) {
    const auto& [graceSpec, outputSpec, giveUpSpec, awakeSpec] = liveSpecs;
    const EngineOptions engine(settings);
    heartbeatTimeout = engine.heartbeatTimeout;
    syncLevel = engine.syncLevel;
    grace = graceSpec.time(settings);
    outputCap = mebibytes(outputSpec.number(settings));
    giveUpAfter = giveUpSpec.given(settings) ? giveUpSpec.time(settings) : 4 * heartbeatTimeout;
    keepAwake = awakeSpec.flag(settings);
}

RunPlace LiveSettings::applyTo(RunPlace place) const {
    place.heartbeatTimeout = heartbeatTimeout;
    place.syncLevel = syncLevel;
    place.grace = grace;
    place.outputCap = outputCap;
    return place;
}

void checkLiveTasks(const StrategyRow& strategy, const RunInputs& inputs, TaskId first) {
    for (TaskId id = first; id.index() < inputs.taskCount(); id = TaskId(id.index() + 1)) {
        const Task task = inputs.task(id);
        const Function& function = inputs.catalog()[task.function];
        const auto refuse = [&](std::string_view cause, std::string remedy) {
            throw InputError(fmt::format("task '{}' {}", inputs.taskName(id), cause), std::move(remedy));
        };
        if (task.more().command.empty() && function.command.empty() && function.python.empty()) {
            refuse("has nothing to run",
                   fmt::format("Give it a command, or give its function '{}' a command or python.", function.name));
        }
        if (strategy.needs.preemption && !task.repeatable && !function.training &&
            stagesOf(task, function) == nullptr) {
            refuse(fmt::format("may run only once, and {} would stop it and start it again", strategy.name),
                   "Mark it repeatable, or choose a strategy that does not preempt.");
        }
        if (strategy.knowsDurations && inputs.truth(id).duration == forever) {
            refuse(fmt::format("has no duration, which {} needs to know", strategy.name),
                   "Give it one, or choose a strategy that learns them.");
        }
    }
}

EndpointCheck testEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder) {
    try {
        return backendKind(endpoint.access.backend).check(endpoint, resolveStartFolder(startFolder));
    } catch (const std::runtime_error& error) {
        return {.discovered = endpoint, .problems = {error.what()}};
    }
}

TestedEndpoints testEndpoints(std::vector<EndpointEntry> endpoints, const StrategyRow& strategy,
                              const std::filesystem::path& startFolder) {
    std::vector<std::future<EndpointCheck>> checks;
    checks.reserve(endpoints.size());
    for (const EndpointEntry& entry : endpoints) {
        checks.push_back(std::async(std::launch::async, backendKind(entry.declared.access.backend).check,
                                    entry.declared, startFolder));
    }
    TestedEndpoints tested{.endpoints = std::move(endpoints)};
    std::vector<std::string> problems;
    for (std::size_t index = 0; index < checks.size(); ++index) {
        const EndpointCheck check = checks[index].get();
        Endpoint& endpoint = tested.endpoints[index].declared = check.discovered;
        for (const std::string& problem : check.problems) {
            problems.push_back(fmt::format("{}: {}", endpoint.name, problem));
        }
        for (const std::string& warning : check.warnings) {
            tested.warnings.push_back(
                {.level = LogLevel::Warning, .text = fmt::format("{}: {}", endpoint.name, warning)});
        }
        if (check.problems.empty()) {
            checkAbility(strategy, check, problems);
        }
        const bool far = endpoint.access.backend == Backend::Globus || shellOf(endpoint).remote();
        if (endpoint.site.empty() && far && needsStaging(endpoint, startFolder)) {
            endpoint.site = endpoint.name;
        }
    }
    if (!problems.empty()) {
        throw EnvironmentError(fmt::format("Nothing was started.\n{}", fmt::join(problems, "\n")));
    }
    return tested;
}

} // namespace signalbox
