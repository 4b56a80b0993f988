#include "core/agent/daemon.h"

#include "core/agent/scope.h"
#include "core/agent/server.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <functional>

namespace signalbox::agent {
namespace {

[[noreturn]] void becomeAgent(Server& server) {
    ::setsid();
    {
        const posix::Fd nothing(::open("/dev/null", O_RDWR));
        for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
            ::dup2(nothing.get(), fd);
        }
    }
    server.serve();
    ::_exit(0);
}

/// Does nothing if another agent holds the folder, which may be starting or leaving.
void tryToStart(const std::filesystem::path& folder, const std::filesystem::path& scope) {
    posix::makePrivateFolder(folder);
    const posix::Fd lock(::open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!lock || ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK) {
            return;
        }
        posix::fail("cannot lock " + folder.string());
    }
    // Made before the fork, so that its errors reach the console.
    Server server(folder, scope);
    const pid_t child = ::fork();
    if (child < 0) {
        posix::fail("cannot start a process");
    }
    if (child == 0) {
        becomeAgent(server);
    }
}

posix::Fd connectOrStart(const std::filesystem::path& folder, const std::function<void()>& start) {
    const posix::Clock::time_point giveUp = posix::Clock::now() + std::chrono::seconds(30);
    for (bool first = true; posix::Clock::now() < giveUp; first = false) {
        if (posix::Fd agent = posix::connectTo(Server::socketIn(folder))) {
            return agent;
        }
        if (!first) {
            ::usleep(20'000);
        }
        start();
    }
    errno = ETIMEDOUT;
    posix::fail("the agent in " + folder.string() + " does not answer");
}

} // namespace

posix::Fd reachAgent(const std::filesystem::path& folder, const std::filesystem::path& scope) {
    return connectOrStart(folder, [&] { tryToStart(std::filesystem::absolute(folder), scope); });
}

posix::Fd reachAgentInScope(const std::filesystem::path& folder) {
    return connectOrStart(folder, [&] { runInScope({"start", folder}); });
}

void relay(const posix::Fd& agent) {
    std::array<pollfd, 2> fds{{{STDIN_FILENO, POLLIN, 0}, {agent.get(), POLLIN, 0}}};
    const std::array targets{agent.get(), STDOUT_FILENO};
    for (bool ended = !posix::writeAll(STDOUT_FILENO, relayMark); !ended;) {
        ::poll(fds.data(), fds.size(), -1);
        for (std::size_t side = 0; side < fds.size() && !ended; ++side) {
            if (fds[side].revents != 0 && !posix::writeAll(targets[side], posix::readSome(fds[side].fd, ended))) {
                ended = true;
            }
        }
    }
}

} // namespace signalbox::agent
