#include "ui/figures/results/comparison_figures.h"

#include "core/compare/answer.h"
#include "core/model/vocabulary.h"
#include "ui/figures/results/eta_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

constexpr std::array overlayStrokes{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine, Qt::DashDotDotLine};

/// A metric's title inside a sentence.
QString phraseOf(Metric metric) {
    QString title = qs(specOf(metric).title);
    return title.size() > 1 && title[1].isLower() ? title.replace(0, 1, title[0].toLower()) : title;
}

const Noun& taskNounOf(const Comparison& comparison) {
    return vocabularyOf(comparison.contenders[comparison.baseline].snapshot->inputs.scenario()).task;
}

QString percentOf(double share) {
    return formatValue(std::abs(share), Unit::Share);
}

std::optional<double> meanOf(const Contender& contender, Metric metric) {
    const auto figure = contender.figure(metric);
    return figure ? std::optional(figure->mean) : std::nullopt;
}

/// As a share of the other's figure; negative if it is better.
std::optional<double> worseBy(const Contender& contender, const Contender& other, Metric metric) {
    const auto mine = meanOf(contender, metric);
    const auto theirs = meanOf(other, metric);
    if (!mine || !theirs || *theirs == 0) {
        return std::nullopt;
    }
    return (*mine - *theirs) / *theirs * (specOf(metric).higherIsBetter ? -1 : 1);
}

QString figureText(const Contender& contender, Metric metric) {
    return cellOf(meanOf(contender, metric), unitOf(metric)).text;
}

/// The winner's lead over `rival`, as the rest of a sentence that begins with the winner's name.
QString leadOver(const Contender& winner, const Contender& rival, const QString& rivalName, Metric metric) {
    if (winner.meanCompleted() != rival.meanCompleted()) {
        return QStringLiteral(" is best: it completes %1 tasks, against %2 for %3.")
            .arg(formatValue(winner.meanCompleted(), Unit::Count), formatValue(rival.meanCompleted(), Unit::Count),
                 rivalName);
    }
    const auto gap = winner.difference(rival, metric);
    if (!gap || gap->mean == 0) {
        return QStringLiteral(" and %1 are tied on %2, at %3.")
            .arg(rivalName, phraseOf(metric), figureText(winner, metric));
    }
    QString text = QStringLiteral(" is best on %1: %2, against %3 for %4")
                       .arg(phraseOf(metric), figureText(winner, metric), figureText(rival, metric), rivalName);
    if (const auto share = worseBy(winner, rival, metric)) {
        text += ", which is " + percentOf(*share) + (gap->mean < 0 ? " less" : " more");
    }
    if (!gap->margin) {
        return text + '.';
    }
    const QString seeds = ". Over " + counted(winner.runs.size(), "seed") + ", that difference ";
    return text + seeds +
           (std::abs(gap->mean) > *gap->margin ? "is beyond chance (95% confidence)." : "could be chance.");
}

/// The best few and the baseline, best first.
std::vector<const Contender*> overlaidContenders(const Comparison& comparison) {
    std::vector<const Contender*> shown;
    const Contender* baseline = &comparison.contenders[comparison.baseline];
    for (const std::size_t index : comparison.ranking(comparison.rankBy)) {
        const Contender* contender = &comparison.contenders[index];
        const auto alike = [&](const Contender* other) {
            const Totals& mine = contender->runs.front().totals;
            const Totals& theirs = other->runs.front().totals;
            return mine.jct == theirs.jct && mine.wait == theirs.wait && mine.utilization == theirs.utilization;
        };
        const bool baselineShown = std::ranges::count(shown, baseline) > 0;
        const bool hidden = alike(baseline) || std::ranges::any_of(shown, alike);
        if (contender == baseline || (!hidden && shown.size() + (baselineShown ? 0 : 1) < overlayStrokes.size())) {
            shown.push_back(contender);
        }
    }
    return shown;
}

template <typename Make>
Chart withOverlays(Chart chart, const Comparison& comparison, Make make) {
    for (const Contender* contender : overlaidContenders(comparison)) {
        chart.series.push_back(make(*contender));
        chart.series.back().stroke = overlayStrokes[chart.series.size() - 1];
    }
    if (chart.series.size() < comparison.contenders.size()) {
        chart.note = QStringLiteral("%1 of %2 drawn").arg(chart.series.size()).arg(comparison.contenders.size());
    }
    chart.emptyText = "There are no tasks to show.";
    return chart;
}

} // namespace

Cell changeCell(std::optional<double> before, std::optional<double> after, std::optional<double> margin) {
    if (!before || !after || (*before == 0 && *after != 0)) {
        return cellOf(std::nullopt, Unit::Share);
    }
    const double change = *before == 0 ? 0 : (*after - *before) / *before;
    QString text = change == 0 ? QString("same") : (change > 0 ? "+" : "−") + percentOf(change);
    if (change >= 9) {
        text = "× " + formatValue(change + 1, Unit::Number);
    } else if (margin.value_or(0) > 0) {
        text += " ± " + percentOf(*margin / *before);
    }
    return {text, change};
}

QString labelOf(const Contender& contender) {
    return qs(contender.title.empty() ? contender.label : contender.title) + (contender.knowsDurations ? " †" : "");
}

QString contenderHeading(const Comparison& comparison) {
    const auto unchanged = [](const Contender& contender) { return contender.changes.empty(); };
    return std::ranges::all_of(comparison.contenders, unchanged) ? "Strategy" : "What was tried";
}

Ink inkOf(const Contender& contender) {
    if (contender.recorded()) {
        return Ink::Neutral;
    }
    return contender.variant ? seriesInk(*contender.variant) : strategyInk(contender.runs.front().info.strategy);
}

Unit unitOf(Metric metric) {
    const MetricSpec::Unit unit = specOf(metric).unit;
    return unit == MetricSpec::Unit::Seconds ? Unit::Seconds
           : unit == MetricSpec::Unit::Share ? Unit::Share
                                             : Unit::Number;
}

std::size_t winnerOf(const Comparison& comparison) {
    const std::vector<std::size_t> ranking = comparison.ranking(comparison.rankBy);
    const auto winner =
        std::ranges::find_if(ranking, [&](std::size_t i) { return !comparison.contenders[i].recorded(); });
    return winner != ranking.end() ? *winner : ranking.front();
}

std::size_t challengerOf(const Comparison& comparison) {
    if (const std::optional<Answer> answer = answerOf(comparison); answer && answer->asked != answer->baseline) {
        return answer->alternatives[answer->asked].contender;
    }
    std::vector<std::size_t> ranking = comparison.ranking(comparison.rankBy);
    std::erase(ranking, comparison.baseline);
    std::ranges::stable_partition(ranking, [&](std::size_t i) { return !comparison.contenders[i].recorded(); });
    return ranking.empty() ? comparison.baseline : ranking.front();
}

QString verdictOf(const Comparison& comparison) {
    if (const std::optional<Answer> answer = answerOf(comparison)) {
        const AnswerText text = textOf(*answer, comparison);
        return (QStringList{qs(text.answer)} + qsList(text.cautions)).join(' ');
    }
    const std::size_t best = winnerOf(comparison);
    const Contender& winner = comparison.contenders[best];
    std::vector<std::size_t> others = comparison.ranking(comparison.rankBy);
    std::erase_if(others, [&](std::size_t i) { return i == best || comparison.contenders[i].recorded(); });
    if (others.empty()) {
        return QStringLiteral("%1 has a %2 of %3.")
            .arg(labelOf(winner), phraseOf(comparison.rankBy), figureText(winner, comparison.rankBy));
    }
    const bool againstBaseline = std::ranges::count(others, comparison.baseline) > 0;
    const Contender& rival = comparison.contenders[againstBaseline ? comparison.baseline : others.front()];
    const QString rivalName = labelOf(rival) + (againstBaseline ? " (the baseline)" : " (the runner-up)");
    QString text = labelOf(winner) + leadOver(winner, rival, rivalName, comparison.rankBy);

    QStringList costs;
    for (const Metric metric : {Metric::MeanJct, Metric::MaxWait, Metric::Makespan, Metric::DeadlineMisses}) {
        const bool fromNone = meanOf(rival, metric) == 0.0 && meanOf(winner, metric).value_or(0) > 0;
        if (fromNone || worseBy(winner, rival, metric).value_or(0) > 0.05) {
            costs << QStringLiteral("%1 (%2 against %3)")
                         .arg(phraseOf(metric), figureText(winner, metric), figureText(rival, metric));
        }
    }
    text += costs.isEmpty() ? QString() : " It is worse on " + costs.join(" and ") + '.';
    if (winner.knowsDurations) {
        const auto withoutDurations =
            std::ranges::find_if(others, [&](std::size_t i) { return !comparison.contenders[i].knowsDurations; });
        text += " It is given the true durations, which no live run has";
        text += withoutDurations == others.end()
                    ? QString(".")
                    : "; the best without them is " + labelOf(comparison.contenders[*withoutDurations]) + '.';
    }
    return text;
}

QString distanceSentence(const QString& label, const ReplayDistance& distance, const Noun& task) {
    return QStringLiteral("Replayed under %1, the mean wait is %2, against %3 as recorded. Start times differ from the "
                          "recorded ones by %4 on average (median %5), over %6.")
        .arg(label, secondsText(distance.replayedMeanWait), secondsText(distance.recordedMeanWait),
             secondsText(distance.meanAbsStartError), secondsText(distance.medianAbsStartError),
             counted(distance.tasks, qs(task.one)));
}

QString rankingFootnote(const Comparison& comparison) {
    QStringList notes;
    if (const std::size_t seeds = comparison.contenders[winnerOf(comparison)].runs.size(); seeds > 1) {
        notes << "Figures are means over " + counted(seeds, "seed") +
                     ", ± gives the 95% confidence interval, and curves are of the first seed.";
    }
    if (std::ranges::any_of(comparison.contenders, &Contender::knowsDurations)) {
        notes << "† is given the true durations, which no live run has.";
    }
    std::ranges::transform(settingWarnings(comparison), std::back_inserter(notes), qs);
    return notes.join(' ');
}

Table rankingTable(const Comparison& comparison) {
    const Metric lead = comparison.rankBy;
    const Contender& baseline = comparison.contenders[comparison.baseline];
    std::vector<Metric> more{Metric::MeanJct, Metric::MeanWait, Metric::MaxWait, Metric::Makespan,
                             mainUseCurve(comparison) == Curve::GpuUse ? Metric::GpuUtilization
                                                                       : Metric::CpuUtilization};
    if (std::ranges::any_of(comparison.contenders,
                            [](const Contender& one) { return meanOf(one, Metric::DeadlineMisses) > 0.0; })) {
        more.push_back(Metric::DeadlineMisses);
    }
    std::erase(more, lead);
    Table table{
        .columns = {
            {"#"}, {contenderHeading(comparison), false}, {"Completed"}, {qs(specOf(lead).title)}, {"From baseline"}}};
    for (const Metric metric : more) {
        table.columns.push_back({qs(specOf(metric).title)});
    }
    // Whether there is a winner against today's cluster is for the answer to say.
    const std::size_t winner = comparison.today ? comparison.contenders.size() : winnerOf(comparison);
    for (const std::size_t index : comparison.ranking(lead)) {
        const Contender& contender = comparison.contenders[index];
        Cell figure = cellOf(meanOf(contender, lead), unitOf(lead));
        if (const auto spread = contender.figure(lead); spread && spread->margin > 0.0) {
            figure.text += " ± " + formatValue(*spread->margin, unitOf(lead));
        }
        figure.strong = index == winner;
        const auto gap = contender.difference(baseline, lead);
        table.rows.push_back({cellOf(table.rows.size() + 1),
                              {.text = labelOf(contender), .swatch = inkOf(contender), .strong = index == winner},
                              cellOf(contender.meanCompleted(), Unit::Count),
                              figure,
                              index == comparison.baseline ? Cell{"baseline", 0}
                                                           : changeCell(meanOf(baseline, lead), meanOf(contender, lead),
                                                                        gap ? gap->margin : std::nullopt)});
        for (const Metric metric : more) {
            table.rows.back().push_back(cellOf(meanOf(contender, metric), unitOf(metric)));
        }
    }
    return table;
}

Table differencesTable(const Comparison& comparison, std::size_t contender, Dimension dimension) {
    const Contender& baseline = comparison.contenders[comparison.baseline];
    Table table{
        .columns = {{capitalised(qs(wordFor(dimension, vocabularyOf(baseline.snapshot->inputs.scenario())))), false},
                    {qs(taskNounOf(comparison).manyTitle)},
                    {"Baseline wait"},
                    {"Mean wait"},
                    {"Change"},
                    {"Baseline JCT"},
                    {"Mean JCT"},
                    {"Change"}}};
    std::vector<SliceDifference> slices = differencesBy(baseline, comparison.contenders[contender], dimension);
    if (dimension != Dimension::Width) {
        std::ranges::stable_sort(slices, std::greater(),
                                 [](const SliceDifference& slice) { return slice.baseline.tasks; });
    }
    for (const auto& [before, after] : slices) {
        table.rows.push_back({sliceCell(before, dimension, baseline.snapshot->inputs.catalog()), cellOf(before.tasks),
                              cellOf(before.meanWait, Unit::Seconds), cellOf(after.meanWait, Unit::Seconds),
                              changeCell(before.meanWait, after.meanWait), cellOf(before.meanJct, Unit::Seconds),
                              cellOf(after.meanJct, Unit::Seconds), changeCell(before.meanJct, after.meanJct)});
    }
    return table;
}

Chart rankingChart(const Comparison& comparison) {
    const MetricSpec& metric = specOf(comparison.rankBy);
    Chart chart{.title = qs(metric.title),
                .note = metric.higherIsBetter ? "higher is better" : "lower is better",
                .x = {.unit = unitOf(metric.metric)},
                .emptyText = "This figure does not apply to these runs."};
    Series bars{.mark = Mark::Bars};
    for (const std::size_t index : comparison.ranking(metric.metric)) {
        const Contender& contender = comparison.contenders[index];
        if (const auto figure = contender.figure(metric.metric)) {
            bars.points.emplace_back(figure->mean, static_cast<double>(chart.y.categories.size()));
            bars.low.push_back(std::max(figure->mean - figure->margin.value_or(0), 0.0));
            bars.high.push_back(figure->mean + figure->margin.value_or(0));
            bars.inks.push_back(inkOf(contender));
            chart.y.categories << labelOf(contender);
        }
    }
    chart.series = {std::move(bars)};
    return chart;
}

Chart overlaidCurves(const Comparison& comparison, Curve curve) {
    const QString tasks = qs(taskNounOf(comparison).manyTitle);
    Chart chart{.x = {.unit = Unit::Seconds}, .y = {.title = tasks, .unit = Unit::Count}, .overTime = true};
    chart.x.calendar = comparison.contenders[comparison.baseline].snapshot->calendar;
    const bool use = curve != Curve::Completed && curve != Curve::Queued;
    if (use) {
        chart.title = curve == Curve::GpuUse ? "GPU utilization" : "CPU utilization";
        chart.y = {.unit = Unit::Share, .min = 0, .max = 1};
    } else {
        chart.title = tasks + (curve == Curve::Completed ? " completed" : " waiting");
    }
    return withOverlays(std::move(chart), comparison, [&](const Contender& contender) {
        const Snapshot& run = *contender.snapshot;
        Series series = levelSeries(run.curve(curve), labelOf(contender), inkOf(contender), Mark::Steps, false);
        if (curve == Curve::Completed && !series.points.empty()) {
            series.points.emplace_back(toSeconds(run.now), static_cast<double>(run.totals.tasks.completed));
        }
        if (use && run.curve(curve).points().size() > 40) {
            // Several jagged lines would only hide each other.
            series = runningMeanSeries(run.curve(curve), series.name, series.ink, 30);
        }
        return series;
    });
}

Chart overlaidDistributions(const Comparison& comparison, TaskFigure figure) {
    const bool wait = figure == TaskFigure::Wait;
    Chart chart{
        .title = wait ? "Waits" : "Completion times",
        .x = {.title = wait ? "From arrival to start" : "From arrival to finish", .unit = Unit::Seconds, .log = true},
        .y = {.title = "Share of " + qs(taskNounOf(comparison).many), .unit = Unit::Share, .min = 0, .max = 1}};
    return withOverlays(std::move(chart), comparison, [&](const Contender& contender) {
        return distributionSeries(quantiles(*contender.snapshot, figure), labelOf(contender), inkOf(contender));
    });
}

bool gpuBound(const Totals& totals) {
    return totals.utilization.gpu > 0.0 && totals.utilization.gpu >= totals.utilization.cpu;
}

Curve mainUseCurve(const Comparison& comparison) {
    return gpuBound(comparison.contenders[comparison.baseline].runs.front().totals) ? Curve::GpuUse : Curve::CpuUse;
}

} // namespace signalbox::ui
