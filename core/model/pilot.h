#pragma once

// A pilot is one batch job that runs the agent, which then runs many tasks.
//
// An endpoint with pilots has `max` berths, each of `nodes` consecutive nodes. A berth holds one pilot at a time, and
// its nodes take work only while that pilot runs.

#include "core/model/ids.h"
#include "core/model/resources.h"

#include <optional>
#include <string>

namespace signalbox {

/// A berth's position among those of its endpoint.
using BerthId = Id<struct BerthTag>;

/// An endpoint's `pilot`. The check before a launch fills in what is left open, from the partition and the work.
struct PilotSpec {
    static constexpr Duration usualTime = std::chrono::hours(1);

    std::optional<Duration> time; ///< Each pilot's time limit.
    std::uint32_t nodes = 1;
    std::optional<Cpus> cpus;      ///< On each of its nodes. Otherwise the endpoint's `cpus`, or the whole node.
    std::optional<Cpus> totalCpus; ///< The most that all pilots together may hold.
    std::uint32_t max = 4;         ///< The most pilots at once, pending or running.
    Duration idle = std::chrono::minutes(1); ///< A pilot that has had no task for this long ends.

    bool operator==(const PilotSpec&) const = default;

    [[nodiscard]] Duration timeOrUsual() const { return time.value_or(usualTime); }
};

// Sessions store these two by value: add to the end of each, and never reorder.

enum class PilotPhase : std::uint8_t { Pending, Running, Ended };

enum class PilotEnd : std::uint8_t {
    Released, ///< It was no longer needed.
    TimeLimit,
    Interrupted, ///< It was preempted or cancelled from outside, or its node failed.
    Failed,      ///< It could not be submitted, or its agent never answered.
};

// The words used in files, JSON and the window.
std::string_view nameOf(PilotPhase phase);
std::string_view nameOf(PilotEnd end);

/// Ask the batch system for a pilot in an empty berth. Answered by PilotChanged: any number of times as Pending, as
/// Running if it starts, and always once as Ended.
struct StartPilot {
    EndpointId endpoint;
    BerthId berth;
};

/// Cancel the berth's pilot, which has no task. An empty berth needs no answer.
struct EndPilot {
    EndpointId endpoint;
    BerthId berth;
};

/// A report, and an event. It may be repeated in one phase, when any part changes.
struct PilotChanged {
    EndpointId endpoint;
    BerthId berth;
    PilotPhase phase = PilotPhase::Pending;
    BatchJobId job; ///< None until the batch system has accepted it, and in a simulation.
    /// Pending: the batch system's estimate, if it has one. Running: when it began, if that was before now.
    Time start = never;
    Time until = never; ///< Running: when its tasks must have ended.
    PilotEnd end = PilotEnd::Released;
    /// Pending: the batch system's reason. Running: its hosts. Ended: what went wrong, as a sentence. May be empty.
    std::string message;
};

} // namespace signalbox
