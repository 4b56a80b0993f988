#pragma once

// The words and badges in which every part of the window speaks of a watched cluster.

#include "core/analysis/snapshot.h"
#include "core/model/watch_log.h"
#include "ui/figures/charts/chart.h"

namespace signalbox::ui {

inline bool isWatch(const Snapshot& run) {
    return run.inputs.mode() == Mode::Watched;
}

/// Whether it is a watch at its latest poll, and not at an earlier moment or cut to a range.
inline bool looksAhead(const Snapshot& run) {
    return run.cluster && !run.range;
}

inline bool isActive(const TaskRecord& job) {
    return job.phase == TaskPhase::Waiting || job.phase == TaskPhase::Running;
}

Time submissionOf(const Snapshot& run, TaskId job);

// These four need Snapshot::cluster, and otherwise say no or nothing.
bool isMine(const Snapshot& run, TaskId job);
bool isHeld(const Snapshot& run, TaskId job);
/// The latest forecast of a waiting or running job. A held one has none.
JobForecast forecastFor(const Snapshot& run, TaskId job);
/// Slurm's latest estimate of a waiting job's start.
Time slurmEstimateFor(const Snapshot& run, TaskId job);

/// As short as it can be for a reader on the day of the run's `now`: "14:32", "Fri 09:10", "3 Jan 09:10".
QString nearTimeText(const RunSummary& run, Time time);
/// "≈ 14:32 (14:10 – 15:40)"; empty if nothing is expected.
QString forecastText(const RunSummary& run, const Estimate& estimate);

/// False at an earlier moment, and where the site hides its nodes.
inline bool knowsNodeStates(const Snapshot& run) {
    return looksAhead(run) && !run.cluster->nodes.empty();
}
/// Null if it is not known.
const NodeStatus* statusOf(const Snapshot& run, NodeId node);
NodeStatus::State nodeStateOf(const Snapshot& run, NodeId node);
std::string_view wordFor(NodeStatus::State state);
Badge badgeOf(NodeStatus::State state);
/// Drained, draining or down.
bool isOutOfService(NodeStatus::State state);

/// Tints the periods of a chart over time that were not watched.
void markGaps(Chart& chart, const Snapshot& run);

} // namespace signalbox::ui
