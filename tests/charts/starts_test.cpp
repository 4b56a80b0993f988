#include "core/analysis/current_estimates.h"
#include "core/analysis/usage_summary.h"
#include "core/analysis/waiting.h"
#include "core/export/exports.h"
#include "core/formats/load.h"
#include "core/run/log_player.h"
#include "tests/support/files.h"
#include "tests/support/small_log.h"
#include "tests/support/suite.h"
#include "ui/figures/results/start_figures.h"
#include "ui/reports/reports.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <sstream>

using namespace signalbox;
using namespace signalbox::ui;
using namespace std::chrono_literals;

/// What is shown and exported of a watch, and of its predicted starts.
class StartsTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    /// The small log at 05:00, seven hours after it began. Each job was forecast to wait an hour, or two by limits.
    /// Slurm expected job 3, which waited two hours, to start `slurmError` later than it did.
    [[nodiscard]] WatchLog watchedLog(Duration slurmError = 10min) const {
        WatchLog log{loadScenario({.endpoints = scratch_.write("slurm.conf", "NodeName=n[1-3] CPUs=4 Gres=gpu:2\n"
                                                                             "PartitionName=main Nodes=ALL\n"),
                                   .trace = scratch_.write("sacct.txt", test::smallLog),
                                   .wholeLog = true})
                         .scenario};
        log.scenario.strategy = asRecordedName;
        const auto jobs = std::make_shared<Workload>(*log.scenario.workload);
        jobs->periodStart.reset();
        jobs->recordings[TaskId(2)].estimatedStart = jobs->recordings[TaskId(2)].start + slurmError;
        log.scenario.workload = jobs;
        for (const TaskRow& job : jobs->rows()) {
            const Time at = job.arrival;
            log.forecasts.push_back({{{at + 1h, at + 30min, at + 90min}, {at + 2h}}, at + 2h, at + 3h});
        }
        log.status.polledAt = jobs->rows().front().arrival + 7h;
        return log;
    }

    static RunResult watched(const WatchLog& log) {
        return {{.mode = Mode::Watched, .recorded = true}, snapshotOf(log)};
    }

private Q_SLOTS:
    void theVerdictSaysWhoWasCloser() {
        const SnapshotPtr run = snapshotOf(watchedLog());
        QCOMPARE(startVerdict(*run),
                 "Starts predicted on arrival were off by 37 min 30 s on average, against 52 min 30 s from guessing no "
                 "wait and 1 h 8 min from running ahead on limits, over 4 jobs. That is too few to judge by. 50% "
                 "started inside their 80% interval.");
        QVERIFY(slurmVerdict(*run).contains("Slurm was closer: Signalbox was off by 1 h on average, and Slurm by 10"));
        QVERIFY(slurmVerdict(*snapshotOf(watchedLog(3h))).contains("Signalbox was closer"));
        QVERIFY(slurmVerdict(*snapshotOf(watchedLog(1h))).contains("neither was closer"));
        QCOMPARE(startScoreTable(*run).rows.size(), 5U);
        QCOMPARE(startCharts(*run).predictedWaits.series.front().points.at(2), QPointF(7200, 3600));

        Snapshot losing = *run;
        losing.totals.starts.own.error = {.count = 100, .meanAbsError = 4000};
        QVERIFY(startVerdict(losing).endsWith("So guessing no wait did better."));
    }

    void aReportSaysWhatIsSimulatedMissingOrForecastAfterwards() {
        WatchLog log = watchedLog();
        log.status.simulated = true;
        log.status.blindSpots = {"The site hides <nodes>."};
        log.status.gaps = {{log.status.polledAt - 2h, log.status.polledAt - 1h}};
        const QString html = toHtml(runReport(watched(log), {}));
        for (const char* words : {"A simulated cluster, as of 2026-03-02 05:00", "The site hides &lt;nodes&gt;.",
                                  "not watched for 1 h (2 Mar 2026 03:00 to 04:00)", "<h2>Predicted starts",
                                  "were forecast afterwards", "Signalbox against Slurm", "<h2>Predicted finishes"}) {
            QVERIFY2(html.contains(words), words);
        }
        log.forecasts.clear();
        QVERIFY(toHtml(runReport(watched(log), {})).contains("No job has yet started that was given a forecast."));
    }

    void scriptsGetEveryPredictionAndScore() {
        const RunResult run = watched(watchedLog());
        std::ostringstream csv;
        writeTasksCsv(csv, *run.snapshot);
        const QStringList rows = QString::fromStdString(csv.str()).split('\n');
        QVERIFY(rows[0].endsWith(",finish_date,start_eta_s,start_eta_low_s,start_eta_high_s,requested_start_eta_s,"
                                 "requested_eta_s,slurm_start_eta_s"));
        QVERIFY2(rows[3].endsWith(",10800,9000,12600,14400,18000,15000"), qPrintable(rows[3]));

        std::ostringstream text;
        writeRunJson(text, run.info, run.snapshot->totals);
        const QJsonDocument json = QJsonDocument::fromJson(QByteArray::fromStdString(text.str()));
        QCOMPARE(json["start_eta"]["mean_abs_error_s"].toDouble(), 2250.0);
        QCOMPARE(json["start_eta"]["interval_score_s"].toDouble(), 3600.0 + 2 * 18000.0 / 4);
        QCOMPARE(json["start_eta_baselines"]["no_wait"]["mean_abs_error_s"].toDouble(), 3150.0);
        QCOMPARE(json["start_eta_baselines"]["slurm"]["mean_abs_error_s"].toDouble(), 600.0);
        QCOMPARE(json["start_eta_beside_slurm"]["mean_abs_error_s"].toDouble(), 3600.0);
    }

    void unfinishedJobsCountUntilTheLatestPoll() {
        WatchLog log = watchedLog();
        const SnapshotPtr run = snapshotOf(log);
        // Job 5 has now run for 2.5 hours.
        QCOMPARE(usageOf(*run, Grouping::User).total.cpuHours, 23.0);
        COMPARE_NEAR(*run->totals.utilization.cpu, 23.0 / (7 * 12), 1e-12);
        QCOMPARE(currentEta(*run, run->tasks[4]), Estimate());
        QCOMPARE(currentStartEta(*run, run->tasks[5]), Estimate());

        log.status.queue = {{.job = TaskId(5), .hold = QueueEntry::Hold::Held}};
        QCOMPARE(idleWhileWaiting(*run).seconds - idleWhileWaiting(*snapshotOf(log)).seconds, 5400.0);
    }
};

SIGNALBOX_SUITE(StartsTest)
#include "starts_test.moc"
