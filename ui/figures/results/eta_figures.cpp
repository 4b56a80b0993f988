#include "ui/figures/results/eta_figures.h"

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

QString etaVerdict(const Totals& totals) {
    if (!totals.eta.meanAbsError) {
        return {};
    }
    QString text =
        "Finish times predicted on arrival were off by " + secondsText(*totals.eta.meanAbsError) + " on average";
    QStringList others;
    for (const EtaSource source : baselinesOf(totals)) {
        static constexpr std::array phrases{" from a forecast", " from Delta's formula", " from users' limits"};
        const auto index = static_cast<std::size_t>(source);
        others << cellOf(totals.baselines[index].meanAbsError, Unit::Seconds).text + phrases[index];
    }
    text += others.isEmpty() ? QString(".") : ", against " + others.join(" and ") + '.';
    if (totals.eta.coverage) {
        text += ' ' + formatValue(*totals.eta.coverage, Unit::Share) + " of tasks finished inside their 80% interval.";
    }
    return text;
}

Table etaScoreTable(const Totals& totals) {
    Table table{.columns = {{"Source", false},
                            {"Tasks"},
                            {"Mean error"},
                            {"Median error"},
                            {"Bias"},
                            {"In interval"},
                            {"Interval score"}}};
    const auto add = [&](Cell name, const EtaScore& score) {
        table.rows.push_back({std::move(name), cellOf(score.count), cellOf(score.meanAbsError, Unit::Seconds),
                              cellOf(score.medianAbsError, Unit::Seconds), cellOf(score.bias, Unit::Seconds),
                              cellOf(score.coverage, Unit::Share), cellOf(score.intervalScore, Unit::Seconds)});
    };
    add({.text = ownEtaTitle(totals), .strong = true}, totals.eta);
    for (const EtaSource source : baselinesOf(totals)) {
        add({titleOf(source)}, totals.baselines[static_cast<std::size_t>(source)]);
    }
    return table;
}

Cell sliceCell(const Slice& slice, Dimension dimension, const Catalog& catalog) {
    Cell cell{slice.name.empty() ? QString("(none)") : qs(slice.name)};
    if (dimension == Dimension::Function) {
        cell.swatch = functionInk(catalog.functionNames().find(slice.name));
    }
    return cell;
}

Table etaSliceTable(const Snapshot& run, Dimension dimension) {
    Table table{.columns = {{capitalised(qs(nameOf(dimension))), false},
                            {qs(wordsOf(run).task.manyTitle)},
                            {"Mean JCT"},
                            {"Mean error"},
                            {"Bias"},
                            {"In interval"}}};
    const std::vector<EtaSource> baselines = baselinesOf(run.totals);
    for (const EtaSource source : baselines) {
        table.columns.push_back({titleOf(source)});
    }
    std::vector<Slice> slices = breakdown(run, dimension);
    std::erase_if(slices, [](const Slice& slice) { return slice.eta.count == 0; });
    std::ranges::stable_sort(slices, std::greater(), [](const Slice& slice) { return slice.eta.count; });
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

QString etaScoreExplanation() {
    return "The ETA that is scored is the finish time predicted when the task arrived. Bias is predicted minus actual. "
           "The interval score is the interval's width plus ten times the distance by which it missed: lower is "
           "better.";
}

} // namespace signalbox::ui
