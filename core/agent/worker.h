#pragma once

#include "core/agent/idle_slots.h"
#include "core/agent/job_processes.h"

#include <set>

namespace signalbox::agent {

/// The processes that a slot keeps from one call to the next. None of them outlives this object.
class Worker {
public:
    /// Throws std::system_error if nothing was started.
    Worker(const Launch& launch, SlotContext& slot);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    [[nodiscard]] bool suits(const Launch& launch) const { return WorkerKind::of(launch).digest == kind_.digest; }
    [[nodiscard]] bool runs() const { return processes_.leaderRuns(); }

    /// Nothing if it has died since its last call, so that a new worker can take this one. Throws std::runtime_error if
    /// the call cannot be made.
    std::optional<Ended> call(const Launch& launch, const Definitions& definitions);
    /// Waits until the agent says something. False if the worker dies first, or has been idle for long enough.
    bool idle();

private:
    /// Waits for a process to end or for `fd` to be readable, and returns whether it is. Drops what is printed.
    bool waitOnce(int fd, posix::Clock::time_point deadline);

    SlotContext& slot_;
    WorkerKind kind_;
    JobProcesses processes_;
    std::set<std::string> defined_;
    bool warm_ = false;
};

} // namespace signalbox::agent
