#include "core/agent/pilot_duty.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace signalbox::agent {
namespace {

/// How far apart the signals to two processes of one job may come, on a busy node or on two nodes.
constexpr std::chrono::seconds signalSpread(1);
/// A task that reacts to SIGTERM by failing needs a moment for that, so plain failures need not wait as long.
constexpr std::chrono::milliseconds failurePause(100);
constexpr std::uint32_t firstSignalStatus = 128;
constexpr const char* idleMark = "idle";

std::atomic<bool> sawTerm;
std::atomic<posix::Clock::time_point> lastCont;

void noteSlurmSignal(int signal) {
    if (signal == SIGTERM) {
        sawTerm = true;
    } else {
        lastCont = posix::Clock::now();
    }
}

bool allNodesIdle() {
    std::error_code gone;
    for (std::filesystem::directory_iterator node("..", gone), end; node != end; node.increment(gone)) {
        if (::access((node->path() / idleMark).c_str(), F_OK) != 0) {
            return false;
        }
    }
    return true;
}

} // namespace

PilotDuty::PilotDuty(std::chrono::seconds idle) : idle_(std::max(idle, shortestIdle)) {
    std::signal(SIGTERM, noteSlurmSignal);
    std::signal(SIGCONT, noteSlurmSignal);
}

bool PilotDuty::evicted() {
    return sawTerm;
}

void PilotDuty::noteUse() {
    lastUse_ = posix::Clock::now();
    if (std::exchange(markedIdle_, false)) {
        ::unlink(idleMark);
    }
}

bool PilotDuty::goesOn(bool running) {
    if (running || !held_.empty()) {
        noteUse();
    }
    if (posix::Clock::now() - lastUse_ < idle_) {
        return true;
    }
    markedIdle_ = markedIdle_ || posix::Fd(::open(idleMark, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
    // If the folder has gone or is full, the nodes cannot agree.
    return markedIdle_ && ::access(idleMark, F_OK) == 0 && !allNodesIdle();
}

bool PilotDuty::holdsBack(const Ended& ended) {
    // These are the agent's own doing, whatever Slurm has done since.
    if (ended.cause == Cause::TimedOut || ended.cause == Cause::NotStarted) {
        return false;
    }
    const posix::Clock::time_point now = posix::Clock::now();
    if (evicted() || now < lastCont.load() + signalSpread || ended.cause == Cause::Lost ||
        (ended.cause == Cause::Exited && ended.status > firstSignalStatus)) {
        held_.emplace(now + signalSpread, ended);
    } else if (ended.cause == Cause::Exited && ended.status != 0) {
        held_.emplace(now + failurePause, ended);
    } else {
        return false;
    }
    return true;
}

std::vector<Ended> PilotDuty::takeSettled(bool asEvicted) {
    std::vector<Ended> settled;
    while (!held_.empty() && (asEvicted || held_.begin()->first <= posix::Clock::now())) {
        Ended& ended = settled.emplace_back(std::move(held_.extract(held_.begin()).mapped()));
        if (asEvicted) {
            ended = {.key = ended.key,
                     .cause = Cause::Evicted,
                     .runMicros = ended.runMicros,
                     .outBytes = ended.outBytes,
                     .errBytes = ended.errBytes};
        }
    }
    return settled;
}

posix::Clock::time_point PilotDuty::nextDue() const {
    const posix::Clock::time_point glance = posix::Clock::now() + std::chrono::seconds(1);
    return held_.empty() ? glance : std::min(glance, held_.begin()->first);
}

} // namespace signalbox::agent
