#pragma once

#include "core/analysis/recorded_states.h"
#include "core/run/simulations.h"

namespace signalbox {

/// Whether the trace says when any of its tasks really ran.
bool hasRecording(const Scenario& scenario);

/// The run that the trace describes, on the nodes that it names. A job that ran to an end counts as completed however
/// it ended (see shownState()), and one that never started as cancelled. One that had not ended stays waiting or
/// running.
RunResult runAsRecorded(Scenario scenario, RecordOptions options = {});

/// The same, and unless the setting `eta` is off, each job is forecast as it arrives, from what was known then. That
/// takes far longer. Once `stopped` is true, the remaining jobs get no forecast.
RunResult forecastAsRecorded(Scenario scenario, RecordOptions options = {}, const std::function<bool()>& stopped = {});

/// How far a replay is from what was recorded, over the tasks that ran to an end in both. Those that were running as
/// the log's period began are left out, since a replay is told when they started. Seconds.
struct ReplayDistance {
    std::size_t tasks = 0;
    double recordedMeanWait = 0;
    double replayedMeanWait = 0;
    double meanAbsStartError = 0;
    double medianAbsStartError = 0;
};

/// Empty if the run's trace has no recording. Needs Depth::Tasks.
std::optional<ReplayDistance> distanceFromRecording(const Snapshot& replay);

} // namespace signalbox
