#pragma once

// Sessions store these enumerations by value: add to the end of each, and never reorder.

#include <cstdint>
#include <string_view>

namespace signalbox {

/// How a task ended.
enum class Outcome : std::uint8_t { Completed, Failed, Rejected, Cancelled, Lost };

/// Why an attempt exists.
enum class AttemptKind : std::uint8_t {
    First,
    Retry,   ///< After a failure.
    Backup,  ///< Beside a late attempt.
    Restart, ///< After preemption or rescaling; it carries on from the checkpoint.
    Moved,   ///< Its predecessor never started, or was on an endpoint that died.
    Probe,   ///< See AttemptId::isProbe().
};

/// How an attempt ended.
enum class Exit : std::uint8_t {
    Succeeded,
    Failed, ///< A status other than 0, a signal or an exception.
    TimedOut,
    MissingProgram,
    MissingModule,
    OutOfMemory,
    MissingOutput,
    TransferFailed,
    LaunchFailed, ///< The endpoint could not start it; it did not run.
    Lost,         ///< Its node died under it, or nobody knows what became of it.
    Cancelled,    ///< By the operator.
    Preempted,
    Superseded, ///< Another attempt of the task won.
    Withdrawn,  ///< Taken back before it started.
    Evicted,    ///< Its pilot ended under it.
    Measured,   ///< A probe has its result.
};

enum class Health : std::uint8_t { Unknown, Alive, Dead };

enum class Warmth : std::uint8_t { Cold, Warming, Warm };

/// Whether an endpoint is given new work.
enum class Service : std::uint8_t { Open, Draining, Quarantined, Removed };

/// Where a prediction came from. A batch system's own is only ever a baseline, and only of the start.
enum class EtaSource : std::uint8_t { Forecast, Formula, Requested, BatchSystem };

/// When a file that the destination already has is copied again.
enum class SyncLevel : std::uint8_t { Exists, Size, Mtime, Checksum };

enum class LogLevel : std::uint8_t { Debug, Info, Warning, Error };

/// True for the failures that would recur for this function on the same endpoint.
constexpr bool blocksEndpoint(Exit exit) {
    return exit == Exit::MissingProgram || exit == Exit::MissingModule || exit == Exit::OutOfMemory;
}

/// True if the attempt's end says nothing of its task: it was taken back or cancelled, or its node or pilot went.
constexpr bool isInterruption(Exit exit) {
    return exit == Exit::Withdrawn || exit == Exit::Cancelled || exit == Exit::Lost || exit == Exit::Evicted;
}

// The words used in files, JSON and the window.
std::string_view nameOf(Outcome outcome);
std::string_view nameOf(AttemptKind kind);
std::string_view nameOf(Exit exit);
std::string_view nameOf(Health health);
std::string_view nameOf(Warmth warmth);
std::string_view nameOf(Service service);
std::string_view nameOf(EtaSource source);
std::string_view nameOf(SyncLevel level);
std::string_view nameOf(LogLevel level);

} // namespace signalbox
