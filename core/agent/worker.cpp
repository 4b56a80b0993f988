#include "core/agent/worker.h"

#include "core/agent/descendants.h"
#include "core/agent/running_job.h"

#include <poll.h>

#include <array>
#include <csignal>

namespace signalbox::agent {
namespace {

constexpr auto longestIdle = std::chrono::minutes(10);
/// For a worker's own exit handlers. It is short, since the end of the run waits for it.
constexpr auto workerExitWait = std::chrono::seconds(2);

} // namespace

Worker::Worker(const Launch& launch, SlotContext& slot)
    : slot_(slot), kind_(WorkerKind::of(launch)), processes_(launch, slot) {}

Worker::~Worker() {
    processes_.closeChannel();
    const posix::Clock::time_point deadline = posix::Clock::now() + workerExitWait;
    while (processes_.leaderRuns() && posix::Clock::now() < deadline) {
        waitOnce(-1, deadline);
    }
    signalDescendants(SIGTERM);
    while (processes_.anyLeft()) {
        const posix::Clock::time_point now = posix::Clock::now();
        if (now >= deadline) {
            signalDescendants(SIGKILL);
        }
        waitOnce(-1, std::max(deadline, now + std::chrono::milliseconds(20)));
    }
}

std::optional<Ended> Worker::call(const Launch& launch, const Definitions& definitions) {
    processes_.limitMemory(launch.memoryLimit);
    SendQueue request;
    for (const std::string& name : launch.definitions) {
        const auto definition = definitions.find(name);
        if (definition == definitions.end()) {
            throw std::runtime_error("the agent has not been sent the call's function");
        }
        if (defined_.insert(name).second) {
            request.add(definition->second);
        }
    }
    request.add(launch.call);
    RunningJob job(launch, processes_, slot_, std::move(request));
    Ended ended = job.finish();
    return std::exchange(warm_, true) && job.missedCall() ? std::nullopt : std::optional(std::move(ended));
}

bool Worker::idle() {
    const posix::Clock::time_point deadline = posix::Clock::now() + longestIdle;
    while (runs() && posix::Clock::now() < deadline) {
        if (waitOnce(slot_.agent.fd(), deadline)) {
            return runs();
        }
    }
    return false;
}

bool Worker::waitOnce(int fd, posix::Clock::time_point deadline) {
    std::array<pollfd, 4> fds{{{fd, POLLIN, 0},
                               {slot_.childSignals.get(), POLLIN, 0},
                               {processes_.out(), POLLIN, 0},
                               {processes_.err(), POLLIN, 0}}};
    ::poll(fds.data(), fds.size(), posix::millisecondsUntil(deadline));
    if (fds[1].revents != 0) {
        processes_.reap();
    }
    for (const pollfd& pipe : {fds[2], fds[3]}) {
        if (bool ended = false; pipe.revents != 0) {
            posix::readSome(pipe.fd, ended);
        }
    }
    return fds[0].revents != 0;
}

} // namespace signalbox::agent
