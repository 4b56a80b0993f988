#pragma once

#include "core/agent/answer.h"
#include "core/agent/job_processes.h"

namespace signalbox::agent {

/// One job, from its start until none of its processes is left, or until its worker has answered.
class RunningJob {
public:
    /// `request` is sent on the channel first.
    RunningJob(const Launch& launch, JobProcesses& processes, SlotContext& slot, SendQueue request = {});

    Ended finish();
    /// After finish(): the worker died by itself before it had read the whole call, so it cannot have begun it.
    [[nodiscard]] bool missedCall() const;

private:
    [[nodiscard]] OutputLog makeLog(JobFile file, std::uint64_t cap) const;
    [[nodiscard]] bool over() const;
    void waitOnce();
    /// These move the job's output and its channel's bytes along, and return whether there were any.
    bool pumpOutput();
    bool pumpChannel();
    void reap();
    void handleAgentMessages();
    void moveLimit(std::uint64_t limit);
    void stopLeftovers();
    void beginEnding(Cause cause);

    const Launch& launch_;
    JobProcesses& processes_;
    SlotContext& slot_;
    SendQueue toJob_;
    OutputLog outLog_;
    OutputLog errLog_;
    std::optional<AnswerReader> answer_; ///< For a call.
    posix::Clock::time_point began_;
    posix::Clock::time_point deadline_ = posix::Clock::time_point::max(); ///< For TERM, and once ending, for KILL.
    bool ending_ = false;
    bool stopAsked_ = false;
    bool agentGone_ = false;
    Ended result_;
};

} // namespace signalbox::agent
