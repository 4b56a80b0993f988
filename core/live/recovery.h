#pragma once

#include "core/backends/live_executor.h"
#include "core/engine/driver.h"
#include "core/run/recorder.h"

namespace signalbox {

/// Picks up a run where the saved events of an earlier console leave it.
class Recovery {
public:
    /// Asks the executor about every attempt that may have been launched, and records the events that the crash cut
    /// off. It turns the event loop until this computer's agent has accounted for the intents that were committed
    /// ahead, and throws EnvironmentError if it does not.
    Recovery(Recorder& recorder, LiveExecutor& executor, std::uint32_t retries);

    /// For a driver that has made no step.
    void restore(Driver& driver) const;

    void observe(const Report& report);
    /// True once every attempt has been accounted for, or it is no use waiting longer.
    [[nodiscard]] bool settled(Time now) const;
    [[nodiscard]] std::string summary() const;

private:
    enum class Finding : std::uint8_t { NoAnswer, Pending, Running, Finished, NeverStarted, Lost };

    void adoptAhead(const Snapshot& saved);
    void recoverTask(const Snapshot& saved, TaskId id, std::vector<Event>& missing);
    [[nodiscard]] Launch launchOf(AttemptId attempt, EndpointId endpoint, const Allocation& allocation) const;

    Recorder& recorder_;
    LiveExecutor& executor_;
    std::uint32_t retries_;
    Time began_;
    Time savedUntil_; ///< The last instant of the saved events.
    Time lastAnswer_;
    std::size_t endedBefore_;
    std::vector<Recovered> tasks_;
    IdVector<EndpointId, EndpointRecord> endpoints_;
    std::map<AttemptId, Finding> findings_;
};

} // namespace signalbox
