#pragma once

#include "core/run/simulations.h"

namespace signalbox {

inline constexpr std::string_view asRecordedName = "as recorded";

/// Whether the trace says when any of its tasks really ran.
bool hasRecording(const Scenario& scenario);

/// The run that the trace describes. A task that it gives no times for counts as cancelled.
RunResult runAsRecorded(Scenario scenario, RecordOptions options = {});

/// How far a replay is from what was recorded, over the tasks that completed in both. Seconds.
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
