#pragma once

// How good a run's ETAs were, in words and tables, for the ETA page and for reports.

#include "core/analysis/breakdown.h"
#include "ui/figures/charts/table.h"

namespace signalbox::ui {

/// "Forecast", "Delta's formula", "Users' limits".
QString titleOf(EtaSource source);
/// The title of the source of the run's own ETAs.
QString ownEtaTitle(const Totals& totals);
/// The sources that were scored beside the run's own.
std::vector<EtaSource> baselinesOf(const Totals& totals);

/// A sentence or two. Empty if no task with an ETA has completed.
QString etaVerdict(const Totals& totals);
/// A row for the run's own ETAs, then one for each baseline.
Table etaScoreTable(const Totals& totals);
/// The slices that have ETAs, most tasks first. It takes a pass over the tasks.
Table etaSliceTable(const Snapshot& run, Dimension dimension);

/// What the columns of etaScoreTable() mean.
QString etaScoreExplanation();

/// The first cell of a slice's row, with its function's colour if it is one.
Cell sliceCell(const Slice& slice, Dimension dimension, const Catalog& catalog);

} // namespace signalbox::ui
