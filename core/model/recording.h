#pragma once

#include "core/model/units.h"

#include <optional>
#include <string>
#include <string_view>

namespace signalbox {

/// A job's last state in a log, in Slurm's words. Sessions store it by value: add to the end, and never reorder.
enum class RecordedState : std::uint8_t {
    Unknown, ///< The log does not say.
    Completed,
    Failed,
    Cancelled,
    Timeout,
    OutOfMemory,
    NodeFail,
    BootFail,
    Deadline,
    Preempted,
    Requeued,
    Resizing,
    Revoked,
    Running,
    Suspended,
    Pending,
};

/// Such as "OUT_OF_MEMORY". Empty for Unknown.
std::string_view nameOf(RecordedState state);
/// From the text that sacct writes, such as "CANCELLED by 1000". Unknown if it is none of them.
RecordedState recordedStateNamed(std::string_view text);

/// What a log says became of a task. Only the run named "as recorded", and the scoring of a replay, read it.
struct Recording {
    Time start = never;  ///< `never` for a job that did not start.
    Time finish = never; ///< Of a job that did not start: when it left the queue.
    std::string host;    ///< Its nodes as a host list, such as "n[1-3],m7". Some logs give only the first.
    RecordedState state = RecordedState::Unknown;
    std::optional<std::uint8_t> exitCode; ///< 128 + N after signal N.
    Duration held{};                      ///< From its submission until it was eligible, which is its arrival.
    Duration cpuTime = forever;           ///< What it used, over all its CPUs.
    std::optional<Bytes> memoryUsed;      ///< At its peak, over all its nodes.
    Time estimatedStart = never;          ///< The batch system's own first estimate.
};

/// Ties a run's clock to the calendar.
struct CalendarOrigin {
    Duration since1970{}; ///< Of the run's time 0.
    std::string zone;     ///< The log's own time zone, by its IANA name; empty if it names none.
    /// The log wrote local times and no zone was given. They were read as UTC, and are shown as they were written.
    bool zoneless = false;

    bool operator==(const CalendarOrigin&) const = default;
};

} // namespace signalbox
