#pragma once

// Turns a log into what happened, in order of time.

#include "core/analysis/snapshot.h"
#include "core/model/watch_log.h"

namespace signalbox {

struct LogEvent {
    /// Their order within an instant. A job that took no time finishes after it starts.
    enum class Kind : std::uint8_t { Finish, Arrive, Start, FinishAtOnce, Leave, LastSeen };

    Time at;
    Kind kind = Kind::Arrive;
    TaskId task;

    auto operator<=>(const LogEvent&) const = default;
};

/// Appends the job's events: Arrive, Start if it did, and one of the other four.
void addLogEvents(const Workload& log, TaskId job, std::vector<LogEvent>& events);

/// Gives `record` the events of the run that the log describes, with each job's forecast if it has one. Returns the
/// time of the last.
Time playLog(const RunInputs& inputs, const IdVector<TaskId, ArrivalForecast>& forecasts,
             const std::function<void(const Event&)>& record);

/// The watch as it was at `time`, or at its latest poll if that is earlier. Only the latter has the latest forecasts
/// and Snapshot::cluster. It takes time in proportion to the log.
SnapshotPtr snapshotOf(const WatchLog& log, Time time = never, Depth depth = Depth::Full);

} // namespace signalbox
