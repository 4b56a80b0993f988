#include "core/agent/scope.h"

#include "core/agent/cgroup.h"
#include "core/agent/container.h"
#include "core/agent/spawn.h"
#include "core/agent/system_text.h"
#include "core/posix/posix.h"

#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

namespace signalbox::agent {
namespace {

struct ProgramEnd {
    bool succeeded = false;
    std::string printed; ///< On both streams.
};

ProgramEnd runToEnd(const std::vector<std::string>& argv, const std::vector<std::string>& env) {
    posix::FdPair pipe = posix::makePipe();
    const pid_t child = spawn(argv, env, {.out = pipe.theirs.get(), .err = pipe.theirs.get()});
    pipe.theirs = {};
    ProgramEnd end;
    pollfd wanted{.fd = pipe.ours.get(), .events = POLLIN, .revents = 0};
    for (bool ended = false; !ended;) {
        ::poll(&wanted, 1, -1);
        end.printed += posix::readSome(wanted.fd, ended);
    }
    int status = 1;
    end.succeeded = ::waitpid(child, &status, 0) == child && status == 0;
    return end;
}

/// systemd-run finds the user's systemd by XDG_RUNTIME_DIR, which cron, su and an sshd without PAM do not set.
std::vector<std::string> userSystemdVariables() {
    const std::string usual = "/run/user/" + std::to_string(::geteuid());
    if (std::getenv("XDG_RUNTIME_DIR") != nullptr || ::access(usual.c_str(), W_OK) != 0) {
        return {};
    }
    return {"XDG_RUNTIME_DIR=" + usual};
}

} // namespace

std::string runInScope(const std::vector<std::string>& words) {
    const std::string unit = "signalbox-" + posix::randomToken().substr(0, 12) + ".scope";
    std::vector<std::string> argv{"systemd-run",
                                  "--user",
                                  "--scope",
                                  "--quiet",
                                  "--collect",
                                  "--property=Delegate=yes",
                                  "--unit=" + unit,
                                  "--description=Signalbox's tasks",
                                  "--",
                                  std::filesystem::read_symlink("/proc/self/exe"),
                                  "scoped",
                                  unit};
    argv.insert(argv.end(), words.begin(), words.end());
    ProgramEnd end = runToEnd(argv, userSystemdVariables());
    if (!end.succeeded) {
        end.printed.erase(end.printed.find_last_not_of(".\n") + 1);
        if (constexpr std::string_view own = "signalbox-agent: "; end.printed.starts_with(own)) {
            end.printed.erase(0, own.size());
        }
        std::ranges::replace(end.printed, '\n', ' ');
        throw std::runtime_error(end.printed.empty() ? "systemd-run failed" : end.printed);
    }
    return end.printed;
}

std::filesystem::path settleInScope(const std::string& unit) {
    const std::filesystem::path scope = unifiedCgroup(readProc("self/cgroup"), readProc("self/mountinfo"));
    if (scope.filename() != unit) {
        throw std::runtime_error("systemd-run did not start it in a scope of cgroup v2");
    }
    if (!offersMemoryController(scope)) {
        throw std::runtime_error(std::string(noMemoryController));
    }
    const std::filesystem::path own = scope / "agent";
    if (::mkdir(own.c_str(), S_IRWXU) != 0 || !joinCgroup(own)) {
        posix::fail("cannot move into " + own.string());
    }
    return scope;
}

bool userLingers() {
    try {
        return runToEnd({"loginctl", "show-user", std::to_string(::geteuid()), "--property=Linger"}, {})
            .printed.contains("Linger=yes");
    } catch (const std::system_error&) {
        return false;
    }
}

} // namespace signalbox::agent
