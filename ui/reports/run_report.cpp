#include "core/analysis/usage_text.h"
#include "core/model/vocabulary.h"
#include "core/model/watch_log.h"
#include "core/run/guesses.h"
#include "ui/figures/policy/policy_figures.h"
#include "ui/figures/results/comparison_figures.h"
#include "ui/figures/results/eta_figures.h"
#include "ui/figures/results/mean_use.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/start_figures.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/timeline/timeline_picture.h"
#include "ui/reports/usage_sections.h"
#include "ui/widgets/text.h"

#include <QDateTime>

namespace signalbox::ui {
namespace {

/// "3 failed and 1 was lost"; empty if all counts are 0.
QString listOfCounts(std::initializer_list<std::pair<std::size_t, const char*>> counts) {
    QStringList parts;
    for (const auto& [count, words] : counts) {
        if (count > 0) {
            parts << countText(count) + ' ' + QString(words).replace("were", count == 1 ? "was" : "were");
        }
    }
    const QString last = parts.isEmpty() ? QString() : parts.takeLast();
    return parts.isEmpty() ? last : parts.join(", ") + " and " + last;
}

const Noun& taskNounOf(const Snapshot& run) {
    return vocabularyOf(run.inputs.scenario()).task;
}

QString conclusionOf(const RunResult& run) {
    const QString task = qs(taskNounOf(*run.snapshot).one);
    const Totals& totals = run.snapshot->totals;
    const TaskCounts& tasks = totals.tasks;
    QString text = "Under " + qs(run.info.strategy) + ", ";
    text += tasks.completed == tasks.total && tasks.total > 1 ? "all " : countText(tasks.completed) + " of ";
    text += counted(tasks.total, task) + " completed";
    text += totals.makespan && tasks.completed > 0 ? " in " + secondsText(*totals.makespan) : QString();
    const QString rest = listOfCounts({{tasks.failed, "failed"},
                                       {tasks.rejected, "were rejected"},
                                       {tasks.cancelled, "were cancelled"},
                                       {tasks.lost, "were lost"},
                                       {tasks.total - tasks.ended(), "had not ended"}});
    text += rest.isEmpty() ? QString(".") : "; " + rest + '.';
    if (totals.wait && totals.wait->max > 0) {
        text += QStringLiteral(" A %1 waited %2 on average and %3 at most.")
                    .arg(task, secondsText(totals.wait->mean), secondsText(totals.wait->max));
    } else if (totals.wait) {
        text += QStringLiteral(" No %1 had to wait.").arg(task);
    }
    if (totals.deadlineMisses > 0) {
        text += ' ' + counted(totals.deadlineMisses, "deadline") +
                (totals.deadlineMisses == 1 ? " was missed." : " were missed.");
    }
    return text;
}

block::Tiles tilesOf(const Totals& totals) {
    block::Tiles row{{{"Completed", countText(totals.tasks.completed)}}};
    const bool gpus = gpuBound(totals);
    for (const Metric metric : {Metric::Makespan, Metric::MeanWait, Metric::MeanJct,
                                gpus ? Metric::GpuUtilization : Metric::CpuUtilization, Metric::EtaError}) {
        if (const auto value = specOf(metric).of(totals)) {
            row.tiles.push_back({qs(specOf(metric).title), formatValue(*value, unitOf(metric))});
        }
    }
    return row;
}

QString kindOfRun(const RunInfo& info, const Snapshot& run) {
    if (info.mode != Mode::Watched) {
        return info.recorded ? "What the log recorded" : info.mode == Mode::Live ? "Live run" : "Simulated run";
    }
    if (!run.cluster) {
        return "A watched cluster";
    }
    const QString kind = run.cluster->simulated ? "A simulated cluster" : "A watched cluster";
    return run.cluster->polledAt == never ? kind : kind + ", as of " + clockText(run, run.cluster->polledAt);
}

QString subtitleOf(const RunInfo& info, const Snapshot& run) {
    QStringList parts{kindOfRun(info, run)};
    if (!info.recorded && (run.calendar || run.range)) {
        parts << qs(periodText(run));
    }
    if (info.number > 0) {
        parts << QStringLiteral("run %1 of its session").arg(info.number);
    }
    if (info.startedAt > 0 && info.mode == Mode::Simulated) {
        parts << "made " + QDateTime::fromMSecsSinceEpoch(info.startedAt).toString("yyyy-MM-dd HH:mm t");
    }
    if (info.progress != RunProgress::Finished && info.mode != Mode::Watched) {
        parts << qs(nameOf(info.progress));
    }
    return parts.join(" · ");
}

void addUtilization(Document& document, const Snapshot& run) {
    const auto [use, from] = meanUseOf(run);
    QStringList shares;
    for (const auto& [share, name] : {std::pair{use.cpu, "CPUs"},
                                      {use.gpu, "GPUs"},
                                      {use.memory, "memory"},
                                      {use.farMemory, "far memory"},
                                      {use.bandwidth, "bandwidth"}}) {
        if (share > 0.0) {
            shares << formatValue(*share, Unit::Share) + " of the " + name;
        }
    }
    document.blocks.emplace_back(block::Heading{"Utilization"});
    addParagraph(document,
                 shares.isEmpty()
                     ? QString("Nothing was allocated.")
                     : QStringLiteral("%1, %2 held %3%4.")
                           .arg(from ? "From " + clockText(run, *from) + ", before which the log is incomplete"
                                : run.range || run.inputs.mode() == Mode::Watched
                                    ? QString("In this period")
                                    : QString("From the first arrival to the last finish"),
                                qs(taskNounOf(run).many), shares.join(", "),
                                sizeIsGuessed(run.inputs) ? " of the machine as it is guessed" : ""));
    addCharts(document, {utilizationChart(run)});
    if (isRecorded(run.inputs)) {
        addCharts(document, {queueChart(run)});
        return;
    }
    addCharts(document, {queueChart(run), progressChart(run)});
    if (run.endpoints.size() > 1) {
        addCharts(document, {endpointLoadChart(run)});
    }
}

void addPolicy(Document& document, const Snapshot& run) {
    if (const std::optional<PolicyKind> kind = policyKindOf(run)) {
        PolicyFigures figures = policyFigures(run, *kind);
        block::Tiles totals;
        for (const auto& [name, value] : figures.totals) {
            totals.tiles.push_back({name, value});
        }
        document.blocks.emplace_back(block::Heading{figures.title});
        document.blocks.emplace_back(std::move(totals));
        addCharts(document, std::move(figures.charts));
    }
}

void addTimes(Document& document, const Snapshot& run) {
    if (!run.totals.wait || !run.totals.jct) {
        return;
    }
    const Noun& task = taskNounOf(run);
    const QString heading = isClusterLog(run.inputs.scenario()) || isRecorded(run.inputs)
                                ? qs(task.manyTitle) + " that ran to an end"
                                : "Completed " + qs(task.many);
    Table spreads{
        .columns = {{heading, false}, {"Mean"}, {"Median"}, {"95th percentile"}, {"99th percentile"}, {"Longest"}}};
    for (const auto& [name, spread] : {std::pair{"Wait, from arrival to start", *run.totals.wait},
                                       {"Completion time (JCT), from arrival to finish", *run.totals.jct}}) {
        spreads.rows.push_back({{name}});
        for (const double value : {spread.mean, spread.p50, spread.p95, spread.p99, spread.max}) {
            spreads.rows.back().push_back(cellOf(value, Unit::Seconds));
        }
    }
    document.blocks.emplace_back(block::Heading{"Waits and completion times"});
    addTable(document, std::move(spreads));
    addCharts(document, {completionTimesChart(run)});
}

void addBreakdowns(Document& document, const Snapshot& run) {
    for (const Dimension dimension : {Dimension::Function, Dimension::Partition, Dimension::Width}) {
        std::vector<Slice> slices = breakdown(run, dimension);
        if (dimension != Dimension::Width) {
            std::ranges::stable_sort(slices, std::greater(), &Slice::tasks);
        }
        Table table{.columns = {{capitalised(qs(wordFor(dimension, wordsOf(run)))), false},
                                {qs(taskNounOf(run).manyTitle)},
                                {"Completed"},
                                {"Mean wait"},
                                {"Longest wait"},
                                {"Mean run"},
                                {"Mean JCT"}}};
        for (const Slice& slice : slices) {
            table.rows.push_back({sliceCell(slice, dimension, run.inputs.catalog()), cellOf(slice.tasks),
                                  cellOf(slice.completed), cellOf(slice.meanWait, Unit::Seconds),
                                  cellOf(slice.maxWait, Unit::Seconds), cellOf(slice.meanRun, Unit::Seconds),
                                  cellOf(slice.meanJct, Unit::Seconds)});
        }
        if (worthListing(table, run.totals)) {
            addTable(document, std::move(table));
        }
    }
}

void addEtaAccuracy(Document& document, const Snapshot& run) {
    const bool recorded = isRecorded(run.inputs);
    if (recorded && run.totals.eta.count == 0) {
        return;
    }
    document.blocks.emplace_back(block::Heading{recorded ? "Predicted finishes" : "ETA accuracy"});
    if (run.totals.eta.count == 0) {
        addParagraph(document, "None that completed was given an ETA when it arrived.");
        return;
    }
    addParagraph(document, recorded ? etaVerdict(run) : QString()); // Any other run's is in its conclusion.
    addTable(document, etaScoreTable(run.totals, taskNounOf(run)));
    addParagraph(document, etaScoreExplanation(), block::Paragraph::Weight::Aside);
    addCharts(document, {predictedVsActualChart(run, std::max<std::size_t>(run.tasks.size(), 1)), etaErrorChart(run),
                         etaCoverageChart(run), recorded ? etaBaselinesChart(run) : predictedEndChart(run)});
}

void addStartAccuracy(Document& document, const Snapshot& run) {
    const bool scored = run.totals.starts.own.error.count > 0;
    if (!scored && run.inputs.mode() != Mode::Watched) {
        return;
    }
    document.blocks.emplace_back(block::Heading{"Predicted starts"});
    if (!scored) {
        addParagraph(document, whyNoStartScores(run));
        return;
    }
    for (const QString& text : {startVerdict(run), slurmVerdict(run), forecastProvenance(run)}) {
        addParagraph(document, text);
    }
    addTable(document, startScoreTable(run));
    addParagraph(document, startScoreExplanation(run.totals), block::Paragraph::Weight::Aside);
    auto [waits, error, coverage, contest] = startCharts(run);
    addCharts(document, {std::move(waits), std::move(error), std::move(coverage), std::move(contest)});
}

void addFailures(Document& document, const Snapshot& run) {
    const AttemptCounts& attempts = run.totals.attempts;
    addFailureTable(document, failureTable(run));
    const QString extras = listOfCounts({{attempts.retries, "followed a failure"},
                                         {attempts.backups, "ran as a backup"},
                                         {attempts.backupsWon, "won as a backup"},
                                         {attempts.preemptions, "were preempted"},
                                         {attempts.moves, usesPilots(run) ? "were moved to another pilot or endpoint"
                                                                          : "were moved to another endpoint"}});
    addParagraph(document,
                 extras.isEmpty() ? QString() : "Of " + counted(attempts.total, "attempt") + ", " + extras + '.');
    Table outages{.columns = {{"Outage of", false}, {"From"}, {"Until"}, {"Lasting"}}};
    for (const OutageRecord& outage : run.outages) {
        outages.rows.push_back({{qs(run.inputs.catalog()[outage.endpoint].name)},
                                {clockText(run, outage.from)},
                                {outage.to == never ? QString("the end") : clockText(run, outage.to)},
                                {secondsText(toSeconds(std::min(outage.to, run.now) - outage.from))}});
    }
    addTable(document, std::move(outages));
}

void addTimeline(Document& document, const SnapshotPtr& run) {
    if (!run->attempts.empty()) {
        document.blocks.emplace_back(block::Heading{"Timeline"});
        document.blocks.emplace_back(block::Figures{{timelineFigure(run, {Document::width, 440})}});
    }
}

void addPilots(Document& document, const Snapshot& run) {
    if (run.pilots.empty()) {
        return;
    }
    Table table{.columns = {{"Nodes", false}, {"State", false}, {"Submitted"}, {"Queued"}, {"Ran"}, {"Tasks"}}};
    const bool live = run.inputs.mode() == Mode::Live;
    if (live) {
        table.columns.insert(table.columns.end(), {{"Slurm job"}, {"Details", false}});
    }
    for (const PilotRecord& pilot : run.pilots) {
        const std::optional<Duration> held = timeHeld(run, pilot);
        table.rows.push_back({{berthText(run, pilot)},
                              {qs(stateWordOf(pilot))},
                              {clockText(run, pilot.asked)},
                              {secondsText(toSeconds(timeQueued(run, pilot)))},
                              {held ? secondsText(toSeconds(*held)) : QString()},
                              cellOf(std::size_t{pilot.attempts})});
        if (live) {
            table.rows.back().insert(table.rows.back().end(), {Cell{jobText(pilot)}, Cell{detailsOf(run, pilot)}});
        }
    }
    const auto evicted = std::ranges::count_if(run.attempts, [&](const AttemptRecord& attempt) {
        return attempt.exit == Exit::Evicted && (!run.range || run.range->contains(attempt.ended));
    });
    document.blocks.emplace_back(block::Heading{"Pilots"});
    addParagraph(document,
                 (run.range ? "This period had " : "The run asked for ") + counted(run.pilots.size(), "pilot job") +
                     ". Utilization counts a pilot's nodes only while it ran." +
                     (evicted > 0
                          ? " The end of a pilot stopped " + counted(static_cast<std::size_t>(evicted), "attempt") + '.'
                          : QString()));
    addTable(document, std::move(table));
}

void addRecordedRun(Document& document, const SnapshotPtr& whole, const QString& notes) {
    const SnapshotPtr run = usagePeriod(whole);
    addRecordedSummary(document, *run);
    addNotes(document, notes);
    addUsage(document, *run);
    addEndings(document, *run);
    addTimes(document, *run);
    addIdleTime(document, *run);
    // Of the whole run, so that they are the figures of the ETA page and the JSON.
    addStartAccuracy(document, *whole);
    addEtaAccuracy(document, *whole);
    addUtilization(document, *run);
    addTimeline(document, run);
    addInputs(document, *run, {});
}

void addScheduledRun(Document& document, const RunResult& run, const QString& notes) {
    const Snapshot& snapshot = *run.snapshot;
    const RunInfo& info = run.info;
    constexpr auto lead = block::Paragraph::Weight::Lead;
    if (const auto distance = distanceFromRecording(snapshot)) {
        addParagraph(document,
                     distanceSentence(qs(info.strategy), *distance, vocabularyOf(snapshot.inputs.scenario()).task),
                     lead);
    }
    addParagraph(document, conclusionOf(run), lead);
    if (snapshot.range) {
        addParagraph(document,
                     QStringLiteral("The figures are of the %1 that waited or ran at some time in this period.")
                         .arg(qs(taskNounOf(snapshot).many)));
    }
    addParagraph(document, etaVerdict(snapshot));
    document.blocks.emplace_back(tilesOf(snapshot.totals));
    addReplayLimits(document, run);
    addNotes(document, notes);

    const bool switched = !snapshot.strategy.empty() && snapshot.strategy != info.strategy;
    addInputs(document, snapshot,
              {{"Strategy", qs(info.strategy) + (switched ? ", later " + qs(snapshot.strategy) : QString())},
               {"Seed", QString::number(info.seed)}});
    addUtilization(document, snapshot);
    addPolicy(document, snapshot);
    const bool cluster = isClusterLog(snapshot.inputs.scenario());
    const bool shared = cluster || snapshot.inputs.catalog().users().size() > 1;
    const SnapshotPtr period = usagePeriod(run.snapshot);
    if (shared) {
        addUsage(document, *period);
    }
    addTimes(document, snapshot);
    if (!cluster) {
        addBreakdowns(document, snapshot);
    }
    if (shared) {
        addIdleTime(document, *period);
    }
    addEtaAccuracy(document, snapshot);
    addStartAccuracy(document, snapshot);
    addTimeline(document, run.snapshot);
    addPilots(document, snapshot);
    addFailures(document, snapshot);
}

} // namespace

Document runReport(const RunResult& run, const ReportOptions& options) {
    const Snapshot& snapshot = *run.snapshot;
    const RunInfo& info = run.info;
    const QString scenario = qs(snapshot.inputs.scenario().name);
    const QString name = qs(info.name.empty() ? info.strategy : info.name);
    Document document{.title = options.title, .subtitle = subtitleOf(info, snapshot)};
    if (document.title.isEmpty()) {
        const QString tasks = counted(snapshot.totals.tasks.total, qs(taskNounOf(snapshot).one));
        const QString subject = scenario.isEmpty() ? tasks : scenario;
        // A watch is named after its cluster.
        document.title = info.mode == Mode::Watched && !info.name.empty() ? name : subject + ": " + name;
    }
    const QString notes = options.notes.isEmpty() ? qs(info.notes) : options.notes;
    if (info.recorded) {
        addRecordedRun(document, run.snapshot, notes);
    } else {
        addScheduledRun(document, run, notes);
    }
    addReproduction(document, {&info}, options.session);
    return document;
}

} // namespace signalbox::ui
