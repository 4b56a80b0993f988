#include "core/backends/agent/memory_limits.h"

#include "core/agent/cgroup.h"
#include "core/agent/scope.h"
#include "core/backends/scripts/command_template.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

constexpr const char* cgroupVariable = "SIGNALBOX_CGROUP";

bool isThisComputer(const Endpoint& endpoint) {
    return endpoint.access.kind().reach == Reach::ThisComputer;
}

std::string asCommands(const std::vector<std::string>& commands) {
    return fmt::format("\n  {}", fmt::join(commands, "\n  "));
}

std::string userOf(const HostFacts& host) {
    return shellQuote(host.text("user"));
}

/// The most far memory that the strategy may put on one host.
Bytes farMemoryOfHost(const Endpoint& endpoint) {
    return endpoint.farMemory +
           endpoint.farMemoryPerNode * (isThisComputer(endpoint) ? std::max(endpoint.nodes, 1U) : 1);
}

std::string howToMakeCgroup(const HostFacts& host, const Endpoint& endpoint) {
    const std::string mount = host.text("memory-mount");
    const std::string top = shellQuote(mount + "/signalbox");
    const bool unified = host.number("memory-controller") == 2;
    const std::string folder = unified ? shellQuote(mount + "/signalbox/tasks") : top;
    std::vector<std::string> commands{fmt::format("sudo mkdir -p {}", folder)};
    if (unified) {
        commands.push_back(fmt::format("sudo mkdir -p {}", shellQuote(mount + "/signalbox/login")));
        commands.push_back(fmt::format("echo +memory | sudo tee {} {}", shellQuote(mount + "/cgroup.subtree_control"),
                                       shellQuote(mount + "/signalbox/cgroup.subtree_control")));
    }
    commands.push_back(fmt::format("sudo chown -R {} {}", userOf(host), top));
    const std::string login = shellQuote(mount + "/signalbox/login/cgroup.procs");
    if (isThisComputer(endpoint)) {
        if (unified) {
            commands.push_back(fmt::format("echo $$ | sudo tee {}", login));
        }
        commands.push_back(fmt::format("export {}={}", cgroupVariable, folder));
        return fmt::format("make a cgroup by hand, in the shell from which you start Signalbox:{}",
                           asCommands(commands));
    }
    return fmt::format("make a cgroup by hand there:{}\nThen set {} to {} in the endpoint's `env`.{}",
                       asCommands(commands), cgroupVariable, folder,
                       unified ? fmt::format(" Unless you log in as root, each login must also be put into {}.", login)
                               : "");
}

std::string howToGetCgroup(const HostFacts& host, const Endpoint& endpoint) {
    const std::string problem = host.text("cgroup");
    const std::string byHand = howToMakeCgroup(host, endpoint);
    const bool named = delegatedCgroup(endpoint) != agent::systemdCgroup;
    const std::string cause =
        named ? fmt::format("The cgroup that {} names cannot be used on {}: {}.", cgroupVariable, host.name, problem)
              : fmt::format("systemd gives no cgroup to this user on {} ({}).", host.name, problem);
    if (host.text("memory-controller").empty()) {
        return fmt::format("{} The signalbox-agent on its PATH is of an earlier release: put this one there.", cause);
    }
    if (host.number("memory-controller") == 0) {
        return fmt::format("{} No cgroup there has the memory controller. Boot with cgroup_enable=memory or, in a "
                           "container, mount /sys/fs/cgroup with it; {} names a cgroup that you have made.",
                           cause, cgroupVariable);
    }
    if (named) {
        return fmt::format("{} Unset it to have systemd asked for one, or {}", cause, byHand);
    }
    if (host.number("memory-controller") == 1) {
        return fmt::format("{} It never does under cgroup v1, which is in use there. Boot with "
                           "systemd.unified_cgroup_hierarchy=1, or {}",
                           cause, byHand);
    }
    if (problem == agent::noMemoryController) {
        return fmt::format("{} Run this there, end all your logins, and log in again:{}", cause,
                           asCommands({"sudo mkdir -p /etc/systemd/system/user@.service.d",
                                       R"(printf '[Service]\nDelegate=memory\n' | )"
                                       "sudo tee /etc/systemd/system/user@.service.d/signalbox.conf",
                                       "sudo systemctl daemon-reload"}));
    }
    return fmt::format("{} If it runs systemd, this starts the user's own:{}\nOtherwise {}", cause,
                       asCommands({fmt::format("sudo loginctl enable-linger {}", userOf(host))}), byHand);
}

std::string howToAddSwap(const Endpoint& endpoint) {
    const Bytes far = farMemoryOfHost(endpoint);
    const double gibibytes = far.isUnlimited() ? 8 : std::max(std::ceil(far.value() / mebibytes(1024).value()), 1.0);
    return asCommands({fmt::format("sudo fallocate -l {}G /var/signalbox.swap", gibibytes),
                       "sudo chmod 600 /var/signalbox.swap", "sudo mkswap /var/signalbox.swap",
                       "sudo swapon /var/signalbox.swap"});
}

/// systemd would undo a write to the file of one of its units.
std::string howToLiftSwapCap(const std::filesystem::path& file) {
    const std::filesystem::path cgroup = file.parent_path();
    if (const std::string kind = cgroup.extension(); kind != ".slice" && kind != ".service" && kind != ".scope") {
        return fmt::format("Allow swap in the container's settings, if it is in one, or run:{}",
                           asCommands({fmt::format("echo max | sudo tee {}", shellQuote(file.string()))}));
    }
    const bool usersOwn = cgroup.parent_path().string().contains("/user@");
    return fmt::format("Run:{}", asCommands({fmt::format("{} set-property {} MemorySwapMax=infinity",
                                                         usersOwn ? "systemctl --user" : "sudo systemctl",
                                                         shellQuote(cgroup.filename().string()))}));
}

std::vector<std::string> swapProblems(const HostFacts& host, const Endpoint& endpoint) {
    std::vector<std::string> problems;
    const std::string cap = host.text("swap-cap");
    // An agent of an earlier release tells only of the machine's swap.
    const bool noRoom = host.text("swap-room") == "0";
    if (host.number("swap") == 0 || (noRoom && cap.empty())) {
        problems.push_back(fmt::format("There is no {}swap on {}, and swap is the far memory. To add some:{}",
                                       host.number("swap") == 0 ? "" : "free ", host.name, howToAddSwap(endpoint)));
    } else if (noRoom) {
        problems.push_back(fmt::format("On {}, {} allows no swap, and swap is the far memory. {}", host.name, cap,
                                       howToLiftSwapCap(cap)));
    }
    if (host.text("swappy") == "0") {
        const std::string cgroup = delegatedCgroup(endpoint);
        const bool ofCgroup = host.number("memory-controller") == 1 && host.text("cgroup") == "ok";
        problems.push_back(fmt::format(
            "On {}, swappiness is 0, so a task at its limit would never swap. Run:{}", host.name,
            asCommands({ofCgroup ? fmt::format("echo 60 | sudo tee {}", shellQuote(cgroup + "/memory.swappiness"))
                                 : "sudo sysctl vm.swappiness=60"})));
    }
    return problems;
}

} // namespace

std::string delegatedCgroup(const Endpoint& endpoint) {
    const auto given = endpoint.access.env.find(cgroupVariable);
    const std::string named = given != endpoint.access.env.end() ? given->second
                              : isThisComputer(endpoint)         ? qgetenv(cgroupVariable).toStdString()
                                                                 : "";
    return named.empty() ? std::string(agent::systemdCgroup) : named;
}

void checkMemoryLimits(const HostFacts& host, const Endpoint& endpoint, EndpointCheck& check) {
    std::vector<std::string> problems = swapProblems(host, endpoint);
    if (host.text("cgroup") != "ok") {
        problems.insert(problems.begin(), howToGetCgroup(host, endpoint));
    }
    if (!problems.empty()) {
        if (check.whyNoMemoryLimits.empty()) {
            check.whyNoMemoryLimits = fmt::format("{}", fmt::join(problems, "\n"));
        }
        return;
    }
    const Bytes room(host.number(host.text("swap-room").empty() ? "swap" : "swap-room"));
    if (const Bytes far = farMemoryOfHost(endpoint); far > room) {
        const std::string cap = host.text("swap-cap");
        check.memoryLimitWarnings.push_back(fmt::format(
            "The endpoint declares {} of far memory, but {} has room for {} in swap{}. Once that is full, tasks stall "
            "or are killed. Add swap, or declare less.",
            formatBytes(far), host.name, formatBytes(room), cap.empty() ? "" : fmt::format(", by {}", cap)));
    }
    if (host.text("lingers") == "0") {
        check.memoryLimitWarnings.push_back(
            fmt::format("On {}, systemd ends the tasks when this user's last login there ends{}. To keep them, run "
                        "`loginctl enable-linger` there.",
                        host.name, isThisComputer(endpoint) ? "" : ", as it does if the connection is lost"));
    }
}

} // namespace signalbox
