#include "ui/figures/results/eta_figures.h"

#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/slice_figures.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

QString titleOf(EtaSource source) {
    static constexpr std::array titles{"Forecast", "Delta's formula", "Users' limits"};
    return titles[static_cast<std::size_t>(source)];
}

QString ownEtaTitle(const Totals& totals) {
    return totals.etaSource ? titleOf(*totals.etaSource) : QString("ETA");
}

std::vector<EtaSource> baselinesOf(const Totals& totals) {
    std::vector<EtaSource> sources;
    std::ranges::copy_if(allEtaSources, std::back_inserter(sources), [&](EtaSource source) {
        return source != totals.etaSource && totals.baselines[static_cast<std::size_t>(source)].count > 0;
    });
    return sources;
}

QString etaVerdict(const Snapshot& run) {
    const Totals& totals = run.totals;
    if (!totals.eta.meanAbsError) {
        return {};
    }
    QString text =
        "Finish times predicted on arrival were off by " + secondsText(*totals.eta.meanAbsError) + " on average";
    QStringList others;
    for (const EtaSource source : baselinesOf(totals)) {
        static constexpr std::array phrases{" from a forecast", " from Delta's formula", " from users' limits"};
        const auto index = static_cast<std::size_t>(source);
        const EtaScore& baseline = totals.baselines[index];
        // Over a few of the tasks, its error is no match for one over all.
        const bool partial = 10 * baseline.count < 9 * totals.eta.count;
        others << cellOf(baseline.meanAbsError, Unit::Seconds).text + phrases[index] +
                      (partial ? QString(" (for only %1 of the %2)")
                                     .arg(countText(baseline.count), countText(totals.eta.count))
                               : QString());
    }
    text += others.isEmpty() ? QString(".") : ", against " + others.join(" and ") + '.';
    if (totals.eta.coverage) {
        text += QStringLiteral(" %1 of %2 finished inside their 80% interval.")
                    .arg(formatValue(*totals.eta.coverage, Unit::Share), qs(wordsOf(run).task.many));
    }
    return text;
}

Table scoreTableFor(const Noun& task) {
    return {.columns = {{"Source", false},
                        {qs(task.manyTitle)},
                        {"Mean error"},
                        {"Median error"},
                        {"Bias"},
                        {"In interval"},
                        {"Interval score"}}};
}

std::vector<Cell> scoreRow(Cell name, const EtaScore& score) {
    return {std::move(name),
            cellOf(score.count),
            cellOf(score.meanAbsError, Unit::Seconds),
            cellOf(score.medianAbsError, Unit::Seconds),
            cellOf(score.bias, Unit::Seconds),
            cellOf(score.coverage, Unit::Share),
            cellOf(score.intervalScore, Unit::Seconds)};
}

Table etaScoreTable(const Totals& totals, const Noun& task) {
    Table table = scoreTableFor(task);
    table.rows.push_back(scoreRow({.text = ownEtaTitle(totals), .strong = true}, totals.eta));
    for (const EtaSource source : baselinesOf(totals)) {
        table.rows.push_back(scoreRow({titleOf(source)}, totals.baselines[static_cast<std::size_t>(source)]));
    }
    return table;
}

Chart coverageChart(const RunSummary& run, QString title, const TimeSeries& samples, const EtaScore& score,
                    QString emptyText) {
    Chart chart = chartOverTime(run, std::move(title), {.unit = Unit::Share, .min = 0, .max = 1}, std::move(emptyText));
    chart.series = {runningMeanSeries(samples, {}, Ink::Blue, std::clamp<std::size_t>(score.count / 20, 4, 40))};
    chart.guides = {{Guide::Kind::Horizontal, 0.8, "target"}};
    if (score.coverage) {
        chart.note = formatValue(*score.coverage, Unit::Share) + " of all";
    }
    return chart;
}

Chart meanErrorsChart(QString title, const std::vector<ScoredSource>& sources, QString emptyText) {
    Chart chart{.title = std::move(title), .x = {.unit = Unit::Seconds}, .emptyText = std::move(emptyText)};
    Series bars{.mark = Mark::Bars};
    for (const auto& [name, ink, score] : sources) {
        if (score.meanAbsError) {
            bars.points.emplace_back(*score.meanAbsError, static_cast<double>(chart.y.categories.size()));
            bars.inks.push_back(ink);
            chart.y.categories << name;
        }
    }
    chart.series = {std::move(bars)};
    return chart;
}

Cell sliceCell(const Slice& slice, Dimension dimension, const Catalog& catalog) {
    Cell cell{slice.name.empty() ? QString("(none)") : qs(slice.name)};
    if (dimension == Dimension::Function) {
        cell.swatch = functionInk(catalog.functionNames().find(slice.name));
    }
    return cell;
}

Table etaSliceTable(const Snapshot& run, Dimension dimension) {
    std::vector<Slice> slices = breakdown(run, dimension);
    const auto scored = [](const Slice& slice) { return slice.eta.count; };
    Table table{.columns = {{keepLargest(slices, scored, dimension, wordsOf(run)), false},
                            {qs(wordsOf(run).task.manyTitle)},
                            {"Mean time to finish"},
                            {"Mean error"},
                            {"Bias"},
                            {"In interval"}}};
    const std::vector<EtaSource> baselines = baselinesOf(run.totals);
    for (const EtaSource source : baselines) {
        table.columns.push_back({titleOf(source)});
    }

    for (const Slice& slice : slices) {
        table.rows.push_back({sliceCell(slice, dimension, run.inputs.catalog()), cellOf(slice.eta.count),
                              cellOf(slice.meanJct, Unit::Seconds), cellOf(slice.eta.meanAbsError, Unit::Seconds),
                              cellOf(slice.eta.bias, Unit::Seconds), cellOf(slice.eta.coverage, Unit::Share)});
        for (const EtaSource source : baselines) {
            table.rows.back().push_back(
                cellOf(slice.baselines[static_cast<std::size_t>(source)].meanAbsError, Unit::Seconds));
        }
    }
    return table;
}

QString scoreColumnsExplanation() {
    return "Bias is predicted minus actual. The interval score is the interval's width plus ten times the distance by "
           "which it missed: lower is better.";
}

QString etaScoreExplanation() {
    return "The ETA that is scored is the finish time predicted on arrival. " + scoreColumnsExplanation();
}

} // namespace signalbox::ui
