#include "core/live/endpoint_tests.h"

#include "core/backends/files/locations.h"
#include "core/backends/files/project_folder.h"
#include "core/live/live.h"
#include "core/live/live_record.h"
#include "core/live/preflight.h"
#include "core/model/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

void checkStrategyNeeds(const StrategyRow& strategy, const EndpointCheck& check, std::vector<std::string>& problems) {
    const Endpoint& endpoint = check.discovered;
    const bool lacksLimits = strategy.needs.farMemory && !check.limitsMemory;
    if (lacksLimits && !check.whyNoMemoryLimits.empty()) {
        problems.push_back(
            fmt::format("{}: {} limits each task's memory. {}", endpoint.name, strategy.name, check.whyNoMemoryLimits));
    } else if (lacksLimits || (needsTrainers(strategy.needs) && !endpoint.access.kind().agents)) {
        throw InputError(fmt::format("{} has to {}, which the {} endpoint '{}' cannot do", strategy.name,
                                     lacksLimits ? "limit each task's memory" : "talk to trainers",
                                     endpoint.access.kind().name, endpoint.name),
                         lacksLimits ? "Use local or ssh endpoints, or another strategy."
                                     : "Use local or ssh endpoints, Slurm with `pilot`, or another strategy.");
    }
}

/// With the run's shell, unless the endpoint names its own.
EndpointCheck checkForRun(Endpoint endpoint, const RunInputs& work, const std::filesystem::path& startFolder,
                          bool closed) {
    const std::string ownShell = endpoint.access.shell;
    const Settings& settings = work.scenario().settings;
    if (const auto shell = settings.find("shell"); shell != settings.end() && ownShell.empty()) {
        endpoint.access.shell = shell->second;
    }
    endpoint = withProjectFolder(std::move(endpoint), startFolder);
    // Pilots are cut to the size of the work, so they may be shown only the whole of it.
    EndpointCheck check = checkEndpoint(endpoint, startFolder, closed || !endpoint.access.pilot ? &work : nullptr);
    check.discovered.access.shell = ownShell;
    return check;
}

} // namespace

EndpointCheck testEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder) {
    try {
        return checkEndpoint(endpoint, resolveStartFolder(startFolder));
    } catch (const std::runtime_error& error) {
        return {.discovered = endpoint, .problems = {error.what()}};
    }
}

TestedEndpoints testEndpoints(std::vector<EndpointEntry> endpoints, const StrategyRow& strategy, const RunInputs& work,
                              const std::filesystem::path& startFolder, bool closed) {
    std::vector<std::future<EndpointCheck>> checks;
    checks.reserve(endpoints.size());
    for (const EndpointEntry& entry : endpoints) {
        checks.push_back(std::async(std::launch::async, checkForRun, entry.declared, std::cref(work),
                                    std::cref(startFolder), closed));
    }
    TestedEndpoints tested{.endpoints = std::move(endpoints)};
    std::vector<std::string> problems;
    for (std::size_t index = 0; index < checks.size(); ++index) {
        EndpointCheck check = checks[index].get();
        if (strategy.needs.farMemory) {
            std::ranges::move(check.memoryLimitWarnings, std::back_inserter(check.warnings));
        }
        Endpoint& endpoint = tested.endpoints[index].declared = check.discovered;
        tested.waits.push_back(check.waits);
        for (const std::string& problem : check.problems) {
            problems.push_back(fmt::format("{}: {}", endpoint.name, problem));
        }
        for (const std::string& warning : check.warnings) {
            tested.warnings.push_back(
                {.level = LogLevel::Warning, .text = fmt::format("{}: {}", endpoint.name, warning)});
        }
        if (check.problems.empty()) {
            checkStrategyNeeds(strategy, check, problems);
        }
        if (endpoint.site.empty() && isRemote(endpoint) && needsStaging(endpoint, startFolder)) {
            endpoint.site = endpoint.name;
        }
    }
    if (!problems.empty()) {
        throw EnvironmentError(fmt::format("Nothing was started.\n{}", fmt::join(problems, "\n")));
    }
    return tested;
}

} // namespace signalbox
