#pragma once

// A comparison in words, tables and charts, for the Compare page and for reports. Any thread may make them.

#include "core/compare/comparison.h"
#include "core/model/vocabulary.h"
#include "ui/figures/charts/table.h"

namespace signalbox::ui {

/// The relative change from `before` to `after`, with its sign.
Cell changeCell(std::optional<double> before, std::optional<double> after, std::optional<double> margin = {});

/// In plain words if it has them, and with a mark if it was given the true durations.
QString labelOf(const Contender& contender);
/// The title of a column of such labels.
QString contenderHeading(const Comparison& comparison);
/// Its strategy's colour, unless it shares its strategy with another, or others do.
Ink inkOf(const Contender& contender);
Unit unitOf(Metric metric);

/// The best by the comparison's metric that is not "as recorded".
std::size_t winnerOf(const Comparison& comparison);
/// The one to set against the baseline: the winner, or the next if the baseline won.
std::size_t challengerOf(const Comparison& comparison);
/// Which contender won, by how much, whether that could be chance, and on which metrics it is worse. For a
/// comparison with today's cluster it is the answer, which weighs the replay's error.
QString verdictOf(const Comparison& comparison);
/// How far a replay is from what its trace recorded.
QString distanceSentence(const QString& label, const ReplayDistance& distance, const Noun& task = taskWords.task);
/// What the marks in the ranking mean, and which settings make it misleading; empty if there is nothing to say.
QString rankingFootnote(const Comparison& comparison);

/// A row for each contender, in the order of Comparison::ranking().
Table rankingTable(const Comparison& comparison);
/// How one contender treats each user, partition or width, beside the baseline. It takes a pass over the tasks.
Table differencesTable(const Comparison& comparison, std::size_t contender, Dimension dimension);

/// The comparison's metric as bars, with confidence intervals.
Chart rankingChart(const Comparison& comparison);

// These overlay the first seeds of the baseline and the best few contenders whose results differ.

/// For Curve::Completed, Curve::Queued or a curve of use.
Chart overlaidCurves(const Comparison& comparison, Curve curve);
/// It sorts the tasks of each.
Chart overlaidDistributions(const Comparison& comparison, TaskFigure figure);

/// Whether its GPUs were busier than its CPUs. If so, GPU utilization is the one to show.
bool gpuBound(const Totals& totals);
/// Curve::GpuUse if the baseline is gpuBound(), else Curve::CpuUse.
Curve mainUseCurve(const Comparison& comparison);

} // namespace signalbox::ui
