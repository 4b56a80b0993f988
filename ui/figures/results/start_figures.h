#pragma once

// How good a run's predicted starts were, in words, tables and charts, for the ETA page and for reports.

#include "core/analysis/breakdown.h"
#include "ui/figures/charts/table.h"

namespace signalbox::ui {

/// A few sentences on them and their baselines. Empty if no task with a predicted start has started.
QString startVerdict(const Snapshot& run);
/// Whether Signalbox or Slurm has been closer. Empty if no job that both gave a time has started.
QString slurmVerdict(const Snapshot& run);
/// Why no start has been scored, and what would change that.
QString whyNoStartScores(const Snapshot& run);
/// When, and from what, the forecasts of a recorded run or a watch were made. Empty for other runs.
QString forecastProvenance(const Snapshot& run);

/// A row for the run's own predictions and for each baseline; then, if Slurm gave any, one for its estimates and one
/// for the run's own of the same jobs.
Table startScoreTable(const Snapshot& run);
/// What its rows and columns mean.
QString startScoreExplanation(const Totals& totals);

// These take a pass over the tasks, or sort them: keep them off the window's thread.

/// The slices that have scored starts, most tasks first.
Table startSliceTable(const Snapshot& run, Dimension dimension);

struct StartCharts {
    Chart predictedWaits; ///< Against the actual ones.
    Chart error;          ///< Over time, beside the baselines'.
    Chart coverage;
    /// The score so far against Slurm if it gave estimates, else the mean error of each source.
    Chart contest;
};

/// Of more than `mostTasks`, `predictedWaits` draws an even sample and says so.
StartCharts startCharts(const Snapshot& run, std::size_t mostTasks = std::numeric_limits<std::size_t>::max());

} // namespace signalbox::ui
