#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

/// How predicted starts fared over time. Each series has a sample as each task starts whose start is scored.
struct StartCurves {
    // Absolute errors, in seconds.
    TimeSeries own;
    TimeSeries noWait;
    TimeSeries limits;
    TimeSeries coverage; ///< 1 inside the interval, else 0.
    // The mean error so far, over the tasks that had an estimate from both.
    TimeSeries batchSystemSoFar;
    TimeSeries ownSoFar;
};

/// It sorts the tasks, and needs Depth::Tasks.
StartCurves startCurvesOf(const Snapshot& run);

} // namespace signalbox
