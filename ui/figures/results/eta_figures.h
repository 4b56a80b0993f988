#pragma once

// How good a run's ETAs were, in words and tables, for the ETA page and for reports.

#include "core/analysis/breakdown.h"
#include "core/model/vocabulary.h"
#include "ui/figures/charts/table.h"

namespace signalbox::ui {

/// "Forecast", "Delta's formula", "Users' limits".
QString titleOf(EtaSource source);
/// The title of the source of the run's own ETAs.
QString ownEtaTitle(const Totals& totals);
/// The sources that were scored beside the run's own.
std::vector<EtaSource> baselinesOf(const Totals& totals);

/// A sentence or two. Empty if no task with an ETA has completed.
QString etaVerdict(const Snapshot& run);
/// A row for the run's own ETAs, then one for each baseline.
Table etaScoreTable(const Totals& totals, const Noun& task);
/// The slices that have ETAs, most tasks first. It takes a pass over the tasks.
Table etaSliceTable(const Snapshot& run, Dimension dimension);

/// What the columns of etaScoreTable() mean.
QString etaScoreExplanation();

// Parts that the figures of starts share.

/// A table of scores without its rows.
Table scoreTableFor(const Noun& task);
std::vector<Cell> scoreRow(Cell name, const EtaScore& score);
QString scoreColumnsExplanation();

/// The share of `samples`, each 1 or 0, that were inside their interval, over time.
Chart coverageChart(const RunSummary& run, QString title, const TimeSeries& samples, const EtaScore& score,
                    QString emptyText);

struct ScoredSource {
    QString name;
    Ink ink;
    EtaScore score;
};

/// A bar for each source that has a score.
Chart meanErrorsChart(QString title, const std::vector<ScoredSource>& sources, QString emptyText);

/// The first cell of a slice's row, with its function's colour if it is one.
Cell sliceCell(const Slice& slice, Dimension dimension, const Catalog& catalog);

} // namespace signalbox::ui
