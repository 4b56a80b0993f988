#pragma once

// The standard charts of one run, for the window and for reports alike. Any thread may make them.

#include "core/analysis/snapshot.h"
#include "ui/figures/charts/chart.h"

namespace signalbox::ui {

// These read no task's record, so they work at Depth::Curves. Those of use cost what meanUseOf() does.

/// The allocated share of each resource, and in a live run the measured one.
Chart utilizationChart(const Snapshot& run);
/// The same in two parts, for a run with far memory.
Chart processorChart(const Snapshot& run);
Chart memoryChart(const Snapshot& run);
/// Tasks waiting and running.
Chart queueChart(const Snapshot& run);
/// Tasks completed so far.
Chart progressChart(const Snapshot& run);
/// How long the tasks that had arrived were expected still to take, with the 80% interval.
Chart predictedEndChart(const RunSummary& run);
/// The mean error of recent ETAs, beside the baselines'.
Chart etaErrorChart(const RunSummary& run);
/// The share of tasks that finished inside their interval.
Chart etaCoverageChart(const RunSummary& run);
/// The mean error over the whole run, beside the baselines'.
Chart etaBaselinesChart(const RunSummary& run);
/// Each endpoint's mean share of CPUs allocated; only the busiest and idlest if there are many.
Chart endpointLoadChart(const Snapshot& run);

/// Predicted against actual time from arrival to finish. Of more than `mostTasks` it draws an even sample and says so.
/// It may take a pass over the tasks.
Chart predictedVsActualChart(const Snapshot& run, std::size_t mostTasks = 20'000);

/// The share of tasks that had started, and that had finished, within a given time of arriving. It sorts all tasks:
/// keep it off the window's thread.
Chart completionTimesChart(const Snapshot& run);

// Parts, for charts of other series.

Series stroked(Series series, Qt::PenStyle stroke);
/// A level as steps. Where its points were merged, `keepPeaks` shows their extremes, and otherwise their mean.
Series levelSeries(const TimeSeries& level, QString name, Ink ink, Mark mark = Mark::Steps, bool keepPeaks = true);
/// Samples as a line through their means in about `columns` stretches of time.
Series runningMeanSeries(const TimeSeries& samples, QString name, Ink ink, std::size_t columns = 40);
/// A cumulative distribution from evenly spaced quantiles.
Series distributionSeries(const std::vector<double>& quantiles, QString name, Ink ink);
/// An empty chart whose x axis is the run's clock, from its first arrival to now.
Chart chartOverTime(const RunSummary& run, QString title, Axis y, QString emptyText);

} // namespace signalbox::ui
