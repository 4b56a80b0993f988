#pragma once

#include "core/agent/protocol.h"
#include "core/posix/posix.h"

#include <map>

namespace signalbox::agent {

/// What is special about an agent in a pilot job: when it leaves, and which ends of jobs it believes.
///
/// Slurm ends a job by sending SIGTERM to all its processes, in no set order, and mostly SIGCONT before that. A task
/// may therefore die, fail or even exit with 0 because of the pilot's end, just before the agent learns of that. So a
/// suspect end is held back for a moment, and from SIGTERM on every end is an eviction. So is a start
/// without an end in the journal, which is what SIGKILL or the node's failure leaves.
///
/// The folders of a pilot's agents lie side by side, and the process is in its own.
class PilotDuty {
public:
    /// Begins to catch the signals.
    explicit PilotDuty(std::chrono::seconds idle);

    /// SIGTERM has come.
    [[nodiscard]] static bool evicted();

    /// The console has said something. It does so at every heartbeat, since its link can die without closing.
    void noteUse();
    /// False once no node of the pilot has had a job or a console for the idle time.
    bool goesOn(bool running);

    /// True if the end is not to be recorded now. takeSettled() then gives it later.
    bool holdsBack(const Ended& ended);
    /// The ends whose moment has passed or, with `asEvicted`, all of them as evictions.
    std::vector<Ended> takeSettled(bool asEvicted);

    /// When to call takeSettled() and goesOn() at the latest.
    [[nodiscard]] posix::Clock::time_point nextDue() const;

private:
    /// A console needs this long to connect, or to connect again.
    static constexpr std::chrono::seconds shortestIdle{10};

    posix::Clock::duration idle_;
    posix::Clock::time_point lastUse_ = posix::Clock::now();
    std::multimap<posix::Clock::time_point, Ended> held_;
    bool markedIdle_ = false;
};

} // namespace signalbox::agent
