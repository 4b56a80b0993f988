#include "core/backends/agent/agent_check.h"

#include "core/agent/devices.h"
#include "core/agent/protocol.h"
#include "core/agent/scope.h"
#include "core/backends/agent/agent_program.h"
#include "core/backends/agent/memory_limits.h"
#include "core/backends/files/locations.h"
#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/task_shell.h"
#include "core/model/quantities.h"
#include "core/model/run_inputs.h"

#include <QStandardPaths>

#include <fmt/format.h>

#include <future>

namespace signalbox {
namespace {

constexpr int noFolderStatus = 98;
constexpr int setupFailedStatus = 99;

// busctl prints a line for each property, such as `b true` or `as 1 "root"`.
constexpr std::string_view askLogind = R"sh(echo "user $(id -un 2>/dev/null)"
busctl --timeout=5 get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager \
    KillUserProcesses KillExcludeUsers KillOnlyUsers </dev/null 2>/dev/null | {
    read -r _ kills && read -r _ excluded && read -r _ only &&
        printf 'logind-kills %s\nlogind-excluded %s\nlogind-only %s\n' "$kills" "$excluded" "$only"
}
)sh";

std::string surveyScript(const Endpoint& endpoint, const Shell& shell, const std::string& folder,
                         const std::string& cgroup) {
    std::string script = fmt::format("(mkdir -p {0} && cd {0}) || exit {1}\n", shellPath(folder), noFolderStatus);
    if (!endpoint.access.setup.empty() || !endpoint.access.shell.empty()) {
        script += fmt::format("(cd {} && env", shellPath(folder));
        for (const auto& [name, value] : endpoint.access.env) {
            script += ' ' + shellQuote(fmt::format("{}={}", name, value));
        }
        script +=
            fmt::format(" /bin/sh -c {}) </dev/null >&2 || exit {}\n",
                        shellQuote(scriptFor(endpoint.access.shell, endpoint.access.setup, "")), setupFailedStatus);
    }
    return script + "echo; command -v rsync >/dev/null && echo rsync 1\n" + std::string(askLogind) +
           agentScript(shell, cgroup.empty() ? "describe" : "describe " + shellQuote(cgroup)) + '\n';
}

HostFacts surveyHost(const Endpoint& endpoint, const Shell& shell, const std::string& folder,
                     const std::string& cgroup) {
    shell.forgetRefusal();
    const ProcessSpec survey{.argv = shell.command("exec /bin/sh"),
                             .input = Shell::marked(surveyScript(endpoint, shell, folder, cgroup))};
    HostFacts facts{.name = shell.remote() ? shell.host() : "this computer"};
    ProcessResult result = runProcess(survey);
    if (result.status == agentMissingStatus) {
        if (const ProcessResult copied = runProcess(agentInstallation(shell)); !copied.ok()) {
            facts.problem = fmt::format("The agent cannot be copied to {} ({}). Make room in ~/.cache there.",
                                        facts.name, copied.complaint());
            return facts;
        }
        result = runProcess(survey);
    }
    facts.lines = Shell::unmarked(result.out);
    if (shell.remote() && (result.status == Shell::linkFailed || result.status < 0)) {
        facts.unreachable = true;
        facts.problem = shell.explain(result.complaint());
    } else if (result.status == noFolderStatus) {
        facts.problem = fmt::format("The working folder {} cannot be made on {} ({}). Change `workdir`.", folder,
                                    facts.name, result.complaint());
    } else if (result.status == setupFailedStatus) {
        const Access& access = endpoint.access;
        facts.problem = access.setup.empty() ? fmt::format("The shell {} does not run on {} ({}). Change `shell`.",
                                                           access.shell, facts.name, result.complaint())
                                             : fmt::format("`setup` fails on {} ({}). It is run in {}, by {}.",
                                                           facts.name, result.complaint(), folder,
                                                           access.shell.empty() || !isBourneShell(access.shell)
                                                               ? "bash, or /bin/sh where there is none"
                                                               : access.shell);
    } else if (!result.ok() || facts.number("protocol") != agent::protocolVersion) {
        facts.problem = fmt::format("The agent does not run on {} ({}). Put this version of signalbox-agent, built "
                                    "for that host, on its PATH.",
                                    facts.name, result.ok() ? "it speaks another protocol" : result.complaint());
    }
    return facts;
}

/// As logind's manager_shall_kill() decides.
bool logoutKills(const HostFacts& host) {
    const std::string user = host.text("user");
    const std::string excluded = host.text("logind-excluded");
    const std::string only = host.text("logind-only");
    const std::string quoted = '"' + user + '"';
    if (excluded.contains(quoted) || (excluded == "0" && user == "root")) {
        return false;
    }
    return only.contains('"') ? only.contains(quoted) : host.text("logind-kills") == "true";
}

/// How many GPUs CUDA_VISIBLE_DEVICES leaves to the endpoint on this host, if it is set.
std::optional<std::int64_t> visibleGpus(const HostFacts& host, const Endpoint& endpoint) {
    if (const auto given = endpoint.access.env.find("CUDA_VISIBLE_DEVICES"); given != endpoint.access.env.end()) {
        return std::ssize(agent::devicesNamedBy(given->second));
    }
    return host.text("visible-gpus").empty() ? std::nullopt : std::optional(host.number("visible-gpus"));
}

void checkGpus(const HostFacts& host, const Endpoint& endpoint, EndpointCheck& check) {
    const std::int64_t nodes = endpoint.access.kind().reach == Reach::ThisComputer ? std::max(endpoint.nodes, 1U) : 1;
    const double declared = endpoint.perNode.gpus.value();
    const std::optional<std::int64_t> visible = visibleGpus(host, endpoint);
    if (const std::int64_t each = visible.value_or(0) / nodes; visible && declared > static_cast<double>(each)) {
        Gpus& gpus = check.discovered.perNode.gpus;
        gpus = std::min(gpus, Gpus::of(static_cast<double>(each)));
        check.warnings.push_back(fmt::format(
            "The endpoint declares {} GPUs, but CUDA_VISIBLE_DEVICES names {} on {}. The run uses no others.",
            declared * static_cast<double>(nodes), *visible, host.name));
    } else if (declared > static_cast<double>(host.number("gpus"))) {
        check.warnings.push_back(fmt::format("The endpoint declares {} GPUs, but nvidia-smi finds {} on {}.", declared,
                                             host.number("gpus"), host.name));
    }
}

void checkHost(const HostFacts& host, const Endpoint& endpoint, bool staged, EndpointCheck& check) {
    const Resources& declared = endpoint.perNode;
    if (staged && (host.number("rsync") == 0 || QStandardPaths::findExecutable("rsync").isEmpty())) {
        check.discovered.takesFiles = false;
        check.warnings.push_back(fmt::format("rsync is missing on {}, so no files can be staged or fetched.",
                                             host.number("rsync") == 0 ? host.name : "this computer"));
    }
    if (const Bytes memory(host.number("memory")); declared.memory.isUnlimited() || endpoint.memoryDetected) {
        if (memory > Bytes()) {
            check.discovered.perNode.memory = std::min(check.discovered.perNode.memory, memory);
            check.discovered.memoryDetected = true;
        }
    } else if (declared.memory.value() > 1.1 * memory.value()) {
        check.warnings.push_back(fmt::format("The endpoint declares {} of memory, but {} has {}.",
                                             formatBytes(declared.memory), host.name, formatBytes(memory)));
    }
    checkGpus(host, endpoint, check);
    if (logoutKills(host)) {
        check.warnings.push_back(fmt::format("On {}, logind kills a user's processes at logout (KillUserProcesses), "
                                             "so tasks will not survive one. Add this user to KillExcludeUsers.",
                                             host.name));
    }
}

/// Memory limits are tried only if a `cgroup` is given.
EndpointCheck checkHosts(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                         const std::string& cgroup) {
    std::vector<std::future<HostFacts>> surveys;
    surveys.reserve(hostCount(endpoint));
    for (std::size_t node = 0; node < hostCount(endpoint); ++node) {
        surveys.push_back(std::async(std::launch::async, surveyHost, endpoint, shellOf(endpoint, node),
                                     workFolder(endpoint, startFolder), cgroup));
    }
    EndpointCheck check{.discovered = endpoint};
    if (cgroup.empty()) {
        check.whyNoMemoryLimits = "No function has a far-memory profile and SIGNALBOX_CGROUP names no cgroup, so "
                                  "limits were not tried.";
    }
    if (endpoint.memoryDetected) {
        check.discovered.perNode.memory = Bytes::unlimited(); // An earlier run's finding.
    }
    std::vector<std::string> unreachable;
    std::optional<HostFacts> smallest;
    for (std::future<HostFacts>& survey : surveys) {
        const HostFacts host = survey.get();
        if (!host.problem.empty()) {
            (host.unreachable ? unreachable : check.problems).push_back(host.problem);
            continue;
        }
        checkHost(host, endpoint, needsStaging(endpoint, startFolder), check);
        if (!cgroup.empty()) {
            checkMemoryLimits(host, endpoint, check);
        }
        if (!smallest || host.number("cpus") < smallest->number("cpus")) {
            smallest = host;
        }
    }
    std::ranges::move(unreachable, std::back_inserter(smallest ? check.warnings : check.problems));
    if (!smallest) {
        return check;
    }
    check.gpusFound =
        Gpus::of(static_cast<double>(visibleGpus(*smallest, endpoint).value_or(smallest->number("gpus"))));
    check.limitsMemory = check.whyNoMemoryLimits.empty();
    if (endpoint.access.kind().reach == Reach::EachHost) {
        check.discovered.nodes = static_cast<std::uint32_t>(surveys.size());
    }
    if (!endpoint.cpusGiven) {
        check.discovered.perNode.cpus = Cpus::of(static_cast<double>(smallest->number("cpus")));
    }
    check.summary =
        fmt::format("{}{} CPUs, {}, {} GPUs, {}", surveys.size() > 1 ? fmt::format("{} hosts of ", surveys.size()) : "",
                    smallest->number("cpus"), formatBytes(Bytes(smallest->number("memory"))), smallest->number("gpus"),
                    smallest->text("system"));
    return check;
}

} // namespace

EndpointCheck checkAgentEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                 const RunInputs* work) {
    // Most runs have no far memory, and are spared a call to systemd.
    const auto isFar = [](const Function& function) { return function.far.has_value(); };
    const bool hasFar = work != nullptr && std::ranges::any_of(work->catalog().functions(), isFar);
    const std::string cgroup = delegatedCgroup(endpoint);
    return checkHosts(endpoint, startFolder, hasFar || cgroup != agent::systemdCgroup ? cgroup : "");
}

EndpointCheck checkAgentEndpointWithLimits(const Endpoint& endpoint, const std::filesystem::path& startFolder) {
    return checkHosts(endpoint, startFolder, delegatedCgroup(endpoint));
}

} // namespace signalbox
