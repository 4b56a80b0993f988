#pragma once

// The latest predictions, without those whose time has passed: in a live run, a job may pend for longer than forecast.

#include "core/analysis/snapshot.h"

namespace signalbox {

/// The task's predicted finish. Empty if it is still waiting although it should have finished by now.
inline Estimate currentEta(const Snapshot& run, const TaskRecord& task) {
    const bool waitsLive = run.inputs.mode() == Mode::Live && task.phase == TaskPhase::Waiting;
    return waitsLive && task.latestEta.expected < run.now ? Estimate() : task.latestEta;
}

/// Empty once it has passed.
inline Estimate currentStartEta(const Snapshot& run, const TaskRecord& task) {
    return run.inputs.mode() == Mode::Live && task.latestStartEta.expected < run.now ? Estimate() : task.latestStartEta;
}

/// Empty if it has passed while tasks are still waiting.
inline Estimate currentPredictedEnd(const Snapshot& run) {
    const bool waitsLive = run.inputs.mode() == Mode::Live && run.totals.tasks.waiting > 0;
    return waitsLive && run.predictedEnd.expected < run.now ? Estimate() : run.predictedEnd;
}

} // namespace signalbox
