#pragma once

#include "core/agent/cgroup.h"
#include "core/agent/connection.h"

namespace signalbox::agent {

/// What a slot lends to each of its jobs.
struct SlotContext {
    Connection agent;
    posix::Fd childSignals;  ///< Readable when a child has ended.
    std::string agentFolder; ///< Leads to that folder even after it has been moved.
};

/// A script or program that a slot has started, and all that descends from it. A slot has one at a time.
class JobProcesses {
public:
    /// Throws std::system_error if nothing was started.
    JobProcesses(const Launch& launch, const SlotContext& slot);
    JobProcesses(const JobProcesses&) = delete;
    JobProcesses& operator=(const JobProcesses&) = delete;
    ~JobProcesses();

    /// Takes note of those that have ended.
    void reap();
    [[nodiscard]] posix::Clock::time_point began() const { return began_; }
    /// Whether the process that was started still runs.
    [[nodiscard]] bool leaderRuns() const { return leader_ != 0; }
    [[nodiscard]] bool anyLeft() const { return anyLeft_; }
    /// The leader's; 128 + N after signal N.
    [[nodiscard]] std::uint32_t status() const { return status_; }

    [[nodiscard]] int out() const { return out_.ours.get(); }
    [[nodiscard]] int err() const { return err_.ours.get(); }
    /// -1 if there is none.
    [[nodiscard]] int channel() const { return channel_.ours.get(); }
    void closeChannel() { channel_ = {}; }
    /// Whether bytes that were sent on the channel still wait there.
    [[nodiscard]] bool leftUnread() const;

    /// Does nothing without a cgroup. Throws std::system_error.
    void limitMemory(std::uint64_t limit) const;
    [[nodiscard]] std::uint64_t peakMemory() const { return group_ ? group_->peak() : 0; }

private:
    std::vector<std::string> shellArguments(const std::string& script, Key key);

    const SlotContext& slot_;
    // We keep the job's ends open too, which spares a wake-up for their closing just before its exit.
    posix::FdPair out_ = posix::makePipe();
    posix::FdPair err_ = posix::makePipe();
    posix::FdPair channel_;
    std::string scriptFile_;
    std::optional<MemoryGroup> group_;
    posix::Clock::time_point began_;
    pid_t leader_ = 0;
    std::uint32_t status_ = 0;
    bool anyLeft_ = true;
};

} // namespace signalbox::agent
