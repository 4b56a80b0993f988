#pragma once

// The latest predictions, without those whose time has passed: a real job may pend for longer than forecast.

#include "core/analysis/recorded_states.h"
#include "core/analysis/snapshot.h"

namespace signalbox {

/// The task's predicted finish. Empty if it is still waiting although it should have finished by now. A log's forecasts
/// are not refreshed, so there the same holds for a job that is running.
inline Estimate currentEta(const Snapshot& run, const TaskRecord& task) {
    const bool overdue = !task.ended() && task.latestEta.expected < run.now;
    const bool waitsLive = run.inputs.mode() == Mode::Live && task.phase == TaskPhase::Waiting;
    return overdue && (waitsLive || isRecorded(run.inputs)) ? Estimate() : task.latestEta;
}

/// Empty once it has passed.
inline Estimate currentStartEta(const Snapshot& run, const TaskRecord& task) {
    const bool passed = task.latestStartEta.expected < run.now;
    return passed && (run.inputs.mode() == Mode::Live || isRecorded(run.inputs)) ? Estimate() : task.latestStartEta;
}

/// Empty if it has passed while tasks are still waiting.
inline Estimate currentPredictedEnd(const Snapshot& run) {
    const bool waitsLive = run.inputs.mode() == Mode::Live && run.totals.tasks.waiting > 0;
    return waitsLive && run.predictedEnd.expected < run.now ? Estimate() : run.predictedEnd;
}

} // namespace signalbox
