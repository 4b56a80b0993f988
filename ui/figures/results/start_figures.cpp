#include "ui/figures/results/start_figures.h"

#include "core/analysis/start_curves.h"
#include "core/analysis/start_scores.h"
#include "core/model/watch_log.h"
#include "ui/figures/results/eta_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/slice_figures.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

const char* const noWaitTitle = "No wait";
const char* const limitsTitle = "Running ahead on limits";

QString meanErrorText(const StartScore& score) {
    return cellOf(score.error.meanAbsError, Unit::Seconds).text;
}

/// Errors that read the same are a draw.
bool isCloser(const StartScore& score, const StartScore& other) {
    return score.error.count > 0 && score.error.meanAbsError < other.error.meanAbsError &&
           meanErrorText(score) != meanErrorText(other);
}

QString cautionAboutFew(const StartScore& score) {
    constexpr std::size_t enough = 30;
    return score.error.count < enough ? " That is too few to judge by." : "";
}

QString startsEmptyText(const Snapshot& run) {
    return run.depth < Depth::Tasks ? QString("Reading the run's tasks…")
                                    : QStringLiteral("This fills in as %1 start that were given a predicted start.")
                                          .arg(qs(wordsOf(run).task.many));
}

Chart predictedWaitsChart(const Snapshot& run, std::size_t mostTasks) {
    Chart chart{.title = "Predicted against actual wait",
                .x = {.title = "Actual wait", .unit = Unit::Seconds, .log = true},
                .y = {.title = "Predicted", .unit = Unit::Seconds, .log = true},
                .series = {{.mark = Mark::Scatter}},
                .guides = {{.kind = Guide::Kind::Diagonal}},
                .emptyText = startsEmptyText(run)};
    // A log's times are whole seconds, and fractions of one would take up half of each axis.
    const double least = isRecorded(run.inputs) ? 1 : 0;
    const std::size_t stride = 1 + run.totals.starts.own.error.count / mostTasks;
    for (std::size_t index = 0; index < run.tasks.size(); index += stride) {
        if (const TaskRecord& task = run.tasks[index]; startIsScored(run.inputs, task)) {
            chart.series.front().points.emplace_back(std::max(least, waitOf(task)),
                                                     std::max(least, toSeconds(task.startEta.expected - task.arrival)));
        }
    }
    chart.note =
        stride > 1 ? QStringLiteral("1 %1 in %2 drawn").arg(qs(wordsOf(run).task.one), countText(stride)) : QString();
    return chart;
}

Chart startErrorChart(const Snapshot& run, const StartCurves& curves) {
    Chart chart =
        chartOverTime(run, "Start error", {.title = "Mean error", .unit = Unit::Seconds}, startsEmptyText(run));
    chart.series = {runningMeanSeries(curves.own, ownEtaTitle(run.totals), Ink::Blue),
                    stroked(runningMeanSeries(curves.noWait, noWaitTitle, Ink::Orange), Qt::DotLine)};
    if (!curves.limits.empty()) {
        chart.series.push_back(stroked(runningMeanSeries(curves.limits, limitsTitle, Ink::Neutral), Qt::DashLine));
    }
    chart.note = curves.own.empty() ? QString() : "mean " + meanErrorText(run.totals.starts.own);
    return chart;
}

Chart startCoverageChart(const Snapshot& run, const StartCurves& curves) {
    return coverageChart(run, "Started inside the interval", curves.coverage, run.totals.starts.own.error,
                         curves.own.empty() ? startsEmptyText(run) : "Only forecasts give a start a range.");
}

Chart slurmContestChart(const Snapshot& run, const StartCurves& curves) {
    constexpr std::size_t columns = 200;
    Chart chart = chartOverTime(run, "Signalbox against Slurm", {.title = "Mean error so far", .unit = Unit::Seconds},
                                startsEmptyText(run));
    chart.series = {runningMeanSeries(curves.ownSoFar, "Signalbox", Ink::Blue, columns),
                    stroked(runningMeanSeries(curves.batchSystemSoFar, "Slurm", Ink::Pink, columns), Qt::DashDotLine)};
    chart.note = "the same " + counted(run.totals.starts.batchSystem.error.count, "job");
    return chart;
}

Chart startSourcesChart(const Snapshot& run) {
    const StartScores& scores = run.totals.starts;
    return meanErrorsChart("Mean start error by source",
                           {{ownEtaTitle(run.totals), Ink::Blue, scores.own.error},
                            {noWaitTitle, Ink::Orange, scores.noWait.error},
                            {limitsTitle, Ink::Neutral, scores.limits.error}},
                           startsEmptyText(run));
}

} // namespace

QString startVerdict(const Snapshot& run) {
    const StartScores& scores = run.totals.starts;
    if (scores.own.error.count == 0) {
        return {};
    }
    const Noun& task = wordsOf(run).task;
    QString text = QStringLiteral("Starts predicted on arrival were off by %1 on average, against %2 from guessing no "
                                  "wait")
                       .arg(meanErrorText(scores.own), meanErrorText(scores.noWait));
    if (scores.limits.error.count > 0) {
        text += QStringLiteral(" and %1 from running ahead on limits").arg(meanErrorText(scores.limits));
    }
    text += QStringLiteral(", over %1.").arg(countOf(scores.own.error.count, task));
    if (const QString caution = cautionAboutFew(scores.own); !caution.isEmpty()) {
        text += caution;
    } else if (isCloser(scores.noWait, scores.own) || isCloser(scores.limits, scores.own)) {
        text += isCloser(scores.limits, scores.noWait) ? " So running ahead on limits did better."
                                                       : " So guessing no wait did better.";
    }
    if (const std::optional<double>& coverage = scores.own.error.coverage) {
        text += QStringLiteral(" %1 started inside their 80% interval.").arg(formatValue(*coverage, Unit::Share));
    }
    return text;
}

QString slurmVerdict(const Snapshot& run) {
    const StartScore& slurm = run.totals.starts.batchSystem;
    const StartScore& own = run.totals.starts.ownBesideBatchSystem;
    if (slurm.error.count == 0) {
        return {};
    }
    const char* const outcome = isCloser(own, slurm)   ? "Signalbox was closer"
                                : isCloser(slurm, own) ? "Slurm was closer"
                                                       : "neither was closer";
    return QStringLiteral("Over the %1 for which Slurm also estimated a start, %2: Signalbox was off by %3 on average, "
                          "and Slurm by %4.%5 Slurm's is its first estimate, which often comes later than "
                          "Signalbox's.")
        .arg(counted(slurm.error.count, "job"), outcome, meanErrorText(own), meanErrorText(slurm),
             cautionAboutFew(slurm));
}

QString whyNoStartScores(const Snapshot& run) {
    const QString task = qs(wordsOf(run).task.one);
    if (run.range) {
        return QStringLiteral("No %1 of this period has both a predicted start and a real one. Try a longer period.")
            .arg(task);
    }
    if (run.inputs.mode() == Mode::Watched) {
        return "No job has yet started that was given a forecast. Each job gets one as it becomes eligible, and is "
               "scored as it starts, so this fills in while the cluster is watched.";
    }
    if (run.totals.etaSource && run.totals.tasks.ended() < run.totals.tasks.total) {
        return QStringLiteral("Each %1's predicted start is scored when it starts. None has yet.").arg(task);
    }
    return isRecorded(run.inputs)
               ? QString("No job of this run was given a forecast. To have them forecast and scored, show the log as "
                         "recorded again, with forecasts switched on in the settings.")
               : QStringLiteral("No %1 that has started had a predicted start. A %1 gets one only if forecasts are "
                                "switched on in the settings, and it has a time limit or others like it have run.")
                     .arg(task);
}

QString forecastProvenance(const Snapshot& run) {
    if (run.inputs.mode() == Mode::Watched) {
        const bool simulated = run.cluster && run.cluster->simulated;
        return QString("Jobs from before the watching began, and those that arrived and started between two polls, "
                       "were forecast afterwards, from only what was known at their arrival.") +
               (simulated ? " The cluster is simulated, so these scores say nothing of a real one." : "");
    }
    return isRecorded(run.inputs) ? "Each job was forecast afterwards, from only what the log shows to have been known "
                                    "at its arrival, and is scored against what really happened."
                                  : "";
}

Table startScoreTable(const Snapshot& run) {
    Table table = scoreTableFor(wordsOf(run).task);
    table.columns.push_back({"Log error"});
    const auto add = [&](const QString& name, const StartScore& score, bool own = false) {
        if (score.error.count > 0) {
            table.rows.push_back(scoreRow({.text = name, .strong = own}, score.error));
            table.rows.back().push_back(score.logError ? Cell{QString::number(*score.logError, 'f', 2), score.logError}
                                                       : Cell());
        }
    };
    const StartScores& scores = run.totals.starts;
    add(ownEtaTitle(run.totals), scores.own, true);
    add(noWaitTitle, scores.noWait);
    add(limitsTitle, scores.limits);
    add("Slurm's first estimate", scores.batchSystem);
    add(ownEtaTitle(run.totals) + ", same jobs as Slurm", scores.ownBesideBatchSystem, true);
    return table;
}

QString startScoreExplanation(const Totals& totals) {
    return QString("The start that is scored is the one predicted on arrival. ") +
           (totals.starts.limits.error.count > 0
                ? "Running ahead on limits plays the queue forward with everything taking its whole time limit. "
                : "") +
           scoreColumnsExplanation() +
           " The log error counts short waits as much as long ones: 0.69 is a factor of two.";
}

Table startSliceTable(const Snapshot& run, Dimension dimension) {
    std::vector<Slice> slices = breakdown(run, dimension);
    const auto scored = [](const Slice& slice) { return slice.starts.own.error.count; };
    Table table{.columns = {{keepLargest(slices, scored, dimension, wordsOf(run)), false},
                            {qs(wordsOf(run).task.manyTitle)},
                            {"Mean error"},
                            {"Bias"},
                            {"In interval"},
                            {noWaitTitle}}};
    const bool byLimits = run.totals.starts.limits.error.count > 0;
    if (byLimits) {
        table.columns.push_back({limitsTitle});
    }

    for (const Slice& slice : slices) {
        const EtaScore& own = slice.starts.own.error;
        table.rows.push_back({sliceCell(slice, dimension, run.inputs.catalog()), cellOf(own.count),
                              cellOf(own.meanAbsError, Unit::Seconds), cellOf(own.bias, Unit::Seconds),
                              cellOf(own.coverage, Unit::Share),
                              cellOf(slice.starts.noWait.error.meanAbsError, Unit::Seconds)});
        if (byLimits) {
            table.rows.back().push_back(cellOf(slice.starts.limits.error.meanAbsError, Unit::Seconds));
        }
    }
    return table;
}

StartCharts startCharts(const Snapshot& run, std::size_t mostTasks) {
    const StartCurves curves = startCurvesOf(run);
    return {predictedWaitsChart(run, mostTasks), startErrorChart(run, curves), startCoverageChart(run, curves),
            run.totals.starts.batchSystem.error.count > 0 ? slurmContestChart(run, curves) : startSourcesChart(run)};
}

} // namespace signalbox::ui
