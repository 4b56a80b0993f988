#pragma once

// What went on while tasks waited, within the snapshot's period. Each needs Depth::Full.

#include "core/analysis/snapshot.h"

namespace signalbox {

/// A stretch in which some waiting task asked for no more CPUs than were idle in its partition.
struct IdlePeriod {
    Time from;
    Time to;
    double cpuSeconds = 0; ///< Idle, and no more than the tasks that waited there asked for.
    std::size_t mostWaiting = 0;
};

struct IdleTime {
    Time from; ///< Where the search began: later than the period, if the log is incomplete before.
    std::vector<IdlePeriod> periods; ///< In order, and apart.
    double seconds = 0;
    double cpuSeconds = 0;
};

/// Only CPUs count, so the task may have lacked memory or GPUs, or been held by a rule. Nodes that are down, reserved
/// or cold are not idle, and a task does not wait until those that it comes after have ended.
IdleTime idleWhileWaiting(const Snapshot& run);

/// A log that was cut by when jobs ended, as Open XDMoD's are, has long jobs from well before its first end, and none
/// of the short ones. This gives that first end, before which the machine was fuller than it looks; none otherwise.
std::optional<Time> incompleteBefore(const RunInputs& inputs);

struct WaitShare {
    std::optional<WaitCause> cause; ///< None where the strategy had given none.
    double seconds = 0;             ///< Summed over tasks.
};

/// The time before each task's first start, by the cause that the strategy had last given; the largest first. Empty
/// unless the run is a simulation and its strategy gave causes.
std::vector<WaitShare> waitsByCause(const Snapshot& run);

/// For a table: "Not enough free resources".
std::string_view titleOf(std::optional<WaitCause> cause);
/// For JSON: "resources".
std::string_view nameOf(std::optional<WaitCause> cause);

} // namespace signalbox
