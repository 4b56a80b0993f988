#include "app/live/daemon.h"

#include "app/error_stream.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>

namespace signalbox::app {
namespace {

void redirectTo(const std::filesystem::path& log) {
    const posix::Fd input(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    const posix::Fd output(::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    std::cout.flush();
    awaitErrorStream(std::chrono::seconds(1));
    if (!input || !output || ::dup2(input.get(), STDIN_FILENO) < 0 || ::dup2(output.get(), STDOUT_FILENO) < 0 ||
        ::dup2(output.get(), STDERR_FILENO) < 0) {
        posix::fail("cannot write " + log.string());
    }
}

/// A caller may wait for the end of any pipe that it passed on.
void closeInheritedBut(int kept) {
    const auto first = static_cast<unsigned>(STDERR_FILENO + 1);
    ::close_range(first, static_cast<unsigned>(kept - 1), 0);
    ::closefrom(kept + 1);
}

ExitStatus awaitDaemon(pid_t daemon, const posix::Fd& pipe) {
    for (bool ended = false; !ended;) {
        pollfd wanted{.fd = pipe.get(), .events = POLLIN, .revents = 0};
        ::poll(&wanted, 1, -1);
        if (!posix::readSome(pipe.get(), ended).empty()) {
            return ExitStatus::Success;
        }
    }
    int status = 0;
    if (::waitpid(daemon, &status, 0) != daemon || !WIFEXITED(status)) {
        throw EnvironmentError("The process that was to go on in the background was killed.");
    }
    return static_cast<ExitStatus>(WEXITSTATUS(status));
}

} // namespace

ExitStatus runAsDaemon(const std::function<ExitStatus(const LeaveTerminal&)>& work) {
    posix::FdPair pipe = posix::makePipe();
    std::cout.flush();
    const pid_t daemon = ::fork();
    if (daemon < 0) {
        posix::fail("cannot start a process in the background");
    }
    if (daemon > 0) {
        pipe.theirs = {};
        return awaitDaemon(daemon, pipe.ours);
    }
    pipe.ours = {};
    closeInheritedBut(pipe.theirs.get());
    return work([&](const std::filesystem::path& log) {
        redirectTo(log);
        ::setsid();
        posix::writeAll(pipe.theirs.get(), "ready");
    });
}

} // namespace signalbox::app
