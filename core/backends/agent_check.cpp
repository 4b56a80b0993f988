#include "core/backends/agent_check.h"

#include "core/agent/posix.h"
#include "core/agent/protocol.h"
#include "core/agent/system_text.h"
#include "core/backends/agent_program.h"
#include "core/backends/command_template.h"
#include "core/backends/workplace.h"
#include "core/model/quantities.h"

#include <QStandardPaths>

#include <fmt/format.h>

#include <future>

namespace signalbox {
namespace {

constexpr int noFolderStatus = 98;
constexpr int setupFailedStatus = 99;

struct HostFacts {
    std::string name;
    bool unreachable = false;
    std::string problem;
    std::string lines; ///< "name value", from the agent and the script before it.

    [[nodiscard]] std::int64_t number(const std::string& label) const {
        return static_cast<std::int64_t>(agent::numberAfter(lines, label + ' '));
    }

    [[nodiscard]] std::string text(const std::string& label) const {
        const std::size_t at = lines.find('\n' + label + ' ');
        const std::size_t from = at + label.size() + 2;
        return at == std::string::npos ? "" : lines.substr(from, lines.find('\n', from) - from);
    }
};

std::string surveyScript(const Endpoint& endpoint, const Shell& shell, const std::string& folder) {
    std::string script = fmt::format("(mkdir -p {0} && cd {0}) || exit {1}\n", shellPath(folder), noFolderStatus);
    if (!endpoint.access.setup.empty()) {
        script += fmt::format("(cd {} && env", shellPath(folder));
        for (const auto& [name, value] : endpoint.access.env) {
            script += ' ' + shellQuote(fmt::format("{}={}", name, value));
        }
        script += fmt::format(" /bin/sh -c {}) </dev/null >&2 || exit {}\n", shellQuote(endpoint.access.setup),
                              setupFailedStatus);
    }
    const std::string cgroup = delegatedCgroup(endpoint);
    return script + "echo; command -v rsync >/dev/null && echo rsync 1\n" +
           "grep -qsE '^KillUserProcesses=(yes|true|on|1)' /etc/systemd/logind.conf /etc/systemd/logind.conf.d/*.conf "
           "&& echo logout-kills 1\n" +
           agentScript(shell, cgroup.empty() ? "describe" : "describe " + shellQuote(cgroup)) + '\n';
}

HostFacts surveyHost(const Endpoint& endpoint, const Shell& shell, const std::string& folder) {
    shell.forgetRefusal();
    const ProcessSpec survey{.argv = shell.command("exec /bin/sh"),
                             .input = Shell::marked(surveyScript(endpoint, shell, folder))};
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
        facts.problem = fmt::format("`setup` fails on {} ({}). It is run by /bin/sh in {}.", facts.name,
                                    result.complaint(), folder);
    } else if (!result.ok() || facts.number("protocol") != agent::protocolVersion) {
        facts.problem = fmt::format("The agent does not run on {} ({}). Put this version of signalbox-agent, built "
                                    "for that host, on its PATH.",
                                    facts.name, result.ok() ? "it speaks another protocol" : result.complaint());
    }
    return facts;
}

std::string whyNoLimitsOn(const HostFacts& host, const std::string& cgroup) {
    if (cgroup.empty()) {
        return "No cgroup is delegated to Signalbox. Name one in the endpoint's `env`, as SIGNALBOX_CGROUP.";
    }
    if (host.text("cgroup") != "ok") {
        return fmt::format("The cgroup cannot be used on {}: {}. Name an empty cgroup with the memory controller that "
                           "is delegated to this user.",
                           host.name, host.text("cgroup"));
    }
    if (host.number("swap") == 0) {
        return fmt::format("There is no swap on {}, and swap is the far memory. Add some with swapon.", host.name);
    }
    return {};
}

void judgeHost(const HostFacts& host, const Endpoint& endpoint, bool staged, EndpointCheck& check) {
    const Resources& declared = endpoint.perNode;
    if (check.whyNoMemoryLimits.empty()) {
        check.whyNoMemoryLimits = whyNoLimitsOn(host, delegatedCgroup(endpoint));
    }
    if (staged && (host.number("rsync") == 0 || QStandardPaths::findExecutable("rsync").isEmpty())) {
        check.discovered.takesFiles = false;
        check.warnings.push_back(fmt::format("rsync is missing on {}, so no files can be staged or fetched.",
                                             host.number("rsync") == 0 ? host.name : "this computer"));
    }
    if (!declared.memory.isUnlimited() && declared.memory.value() > 1.1 * static_cast<double>(host.number("memory"))) {
        check.warnings.push_back(fmt::format("The endpoint declares {} of memory, but {} has {}.",
                                             formatBytes(declared.memory), host.name,
                                             formatBytes(Bytes(host.number("memory")))));
    }
    if (declared.gpus.value() > static_cast<double>(host.number("gpus"))) {
        check.warnings.push_back(fmt::format("The endpoint declares {} GPUs, but nvidia-smi finds {} on {}.",
                                             declared.gpus.value(), host.number("gpus"), host.name));
    }
    if (host.number("logout-kills") != 0) {
        check.warnings.push_back(fmt::format("On {}, logind kills a user's processes at logout (KillUserProcesses), "
                                             "so tasks will not survive one. Add this user to KillExcludeUsers.",
                                             host.name));
    }
}

} // namespace

std::string delegatedCgroup(const Endpoint& endpoint) {
    constexpr const char* variable = "SIGNALBOX_CGROUP";
    if (const auto given = endpoint.access.env.find(variable); given != endpoint.access.env.end()) {
        return given->second;
    }
    return endpoint.access.backend == Backend::Local ? qgetenv(variable).toStdString() : "";
}

std::size_t agentCount(const Endpoint& endpoint) {
    return endpoint.access.backend == Backend::Ssh ? std::max<std::size_t>(endpoint.access.hosts.size(), 1) : 1;
}

EndpointCheck checkAgentEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder) {
    std::vector<std::future<HostFacts>> surveys;
    surveys.reserve(agentCount(endpoint));
    for (std::size_t node = 0; node < agentCount(endpoint); ++node) {
        surveys.push_back(std::async(std::launch::async, surveyHost, endpoint, shellOf(endpoint, node),
                                     workFolder(endpoint, startFolder)));
    }
    EndpointCheck check{.discovered = endpoint, .can = {.trainers = true}};
    std::vector<std::string> unreachable;
    std::optional<HostFacts> smallest;
    for (std::future<HostFacts>& survey : surveys) {
        const HostFacts host = survey.get();
        if (!host.problem.empty()) {
            (host.unreachable ? unreachable : check.problems).push_back(host.problem);
            continue;
        }
        judgeHost(host, endpoint, needsStaging(endpoint, startFolder), check);
        if (!smallest || host.number("cpus") < smallest->number("cpus")) {
            smallest = host;
        }
    }
    std::ranges::move(unreachable, std::back_inserter(smallest ? check.warnings : check.problems));
    if (!smallest) {
        return check;
    }
    check.can.memoryLimits = check.whyNoMemoryLimits.empty();
    if (endpoint.access.backend == Backend::Ssh) {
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

} // namespace signalbox
