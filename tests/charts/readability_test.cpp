// Figures stay true and readable however long, large or odd the run is.

#include "core/analysis/breakdown.h"
#include "core/analysis/sentences.h"
#include "core/analysis/usage_summary.h"
#include "core/compare/variant_words.h"
#include "core/formats/demos.h"
#include "core/formats/load.h"
#include "core/run/as_recorded.h"
#include "core/run/command_edit.h"
#include "core/run/simulations.h"
#include "tests/charts/sample_runs.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "ui/figures/charts/chart_layout.h"
#include "ui/figures/results/eta_figures.h"
#include "ui/figures/results/mean_use.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/tables/column_widths.h"
#include "ui/pages/timeline/timeline_view.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::ui;

class ReadabilityTest : public QObject {
    Q_OBJECT

    static SnapshotPtr simulated(const std::string& text) {
        return simulateToEnd(loadScenario({.scenarioText = text}).scenario).snapshot;
    }

private Q_SLOTS:
    void aLongQueueIsMeansInsideItsExtremes() {
        const SnapshotPtr run = simulated("strategy: fcfs\nsettings: {eta: off}\nendpoints: [{name: a, cpus: 2}]\n"
                                          "generate: {count: 2000, over: 2000, mix: [{function: f, duration: 1.7}]}");
        const Chart chart = queueChart(*run);
        QVERIFY(chart.series.at(0).points.size() < 300);
        QCOMPARE(std::ranges::max(chart.series.at(2).high), run->curve(Curve::Queued).overall().high);
    }

    void noTimeIsLeftWhileThereIsNoTask() {
        const SnapshotPtr run = simulated("strategy: fcfs\nsettings: {eta: requested}\nendpoints: [{name: a}]\ntasks: "
                                          "[{duration: 10, time_limit: 500}, {arrival: 400, duration: 10, "
                                          "time_limit: 500}]");
        const std::vector<QPointF> line = predictedEndChart(*run).series.at(0).points;
        QCOMPARE(valueAt(line, false, 0).value(), 500.0);
        QCOMPARE(valueAt(line, false, 200).value(), 0.0);
    }

    void aBaselineThatKnewFewTasksSaysSo() {
        Snapshot run = *test::storyRun().snapshot;
        QVERIFY(!etaVerdict(run).contains("only"));
        run.totals.eta.count = 60;
        QVERIFY2(etaVerdict(run).contains("from users' limits (for only 3 of the 60)"), qPrintable(etaVerdict(run)));
    }

    void theLogNamesTheEndpointOfTheAttemptThatEnded() {
        const SnapshotPtr run = simulateToEnd(findDemo("outage").scenario()).snapshot;
        int lost = 0;
        for (const LogEntry& entry : run->log) {
            if (const auto* end = std::get_if<AttemptEnded>(&entry.event.what); end && end->exit == Exit::Lost) {
                QCOMPARE(run->inputs.catalog()[entry.endpoint].name, "campus");
                ++lost;
            }
        }
        QVERIFY(lost > 0);
    }

    void aTeamsGpusAreCountedOnceInUsage() {
        const SnapshotPtr run = simulateToEnd(findDemo("race-muri").scenario()).snapshot;
        const UsageRow total = usageOf(*run, Grouping::User).total;
        const double held = run->heldSeconds(NodeId(0), Resource::Gpu) + run->heldSeconds(NodeId(1), Resource::Gpu);
        QVERIFY(std::abs(total.gpuHours * 3600 - held) < 1e-3);
        QVERIFY(std::ranges::max(total.gpus) < 2.001);
    }

    void aLegendNamesEverySeries() {
        Chart chart{.title = "Variants"};
        for (int nodes = 1; nodes <= 6; ++nodes) {
            chart.series.push_back(
                {.name = QString("auto with %1 nodes in the big partition").arg(nodes), .points = {{0, 1}}});
        }
        const ChartLayout layout(chart, {380, 230}, figureFont(), {});
        QCOMPARE(layout.legend.size(), 6U);
        QCOMPARE(layout.legendOverflow, "");
    }

    void sizesAreInCpusUnlessAllTasksAskForGpus() {
        const auto firstSize = [](const char* tasks) {
            return breakdown(*simulated(fmt::format("endpoints: [{{name: a, cpus: 4, gpus: 2}}]\ntasks: {}", tasks)),
                             Dimension::Width)
                .front()
                .name;
        };
        QCOMPARE(firstSize("[{duration: 1, cpus: 2}, {duration: 1, cpus: 2, gpus: 1}]"), "2 CPUs");
        QCOMPARE(firstSize("[{duration: 1, gpus: 1}]"), "1 GPU");
    }

    void meanUseLeavesOutTheDaysThatALogLacks() {
        // One job from ten days before the log, and then a day of jobs that fill the other three CPUs.
        constexpr int first = 864'000;
        std::string log =
            fmt::format("id,arrival,recorded_start,recorded_finish,cpus\nlong,0,0,{},1\n", first + 86'400);
        for (int start = first; start < first + 86'400; start += 432) {
            log += fmt::format("j{0},{0},{0},{1},3\n", start, start + 432);
        }
        const test::Scratch scratch;
        const SnapshotPtr run = runAsRecorded(loadScenario({.scenarioText = "endpoints: [{name: a, cpus: 4}]",
                                                            .trace = scratch.write("log.csv", log)})
                                                  .scenario)
                                    .snapshot;
        QVERIFY(run->totals.utilization.cpu < 0.35);
        QCOMPARE(meanUseOf(*run).from, timeAt(first + 432));
        QCOMPARE(utilizationChart(*run).note, "mean CPU 100%");
    }

    void aWaitingTaskHasOneExpectedStart() {
        // The strategy reckons with the first task's limit, and the forecast with the times that it has learned.
        const RunHandlePtr handle = startSimulation(
            loadScenario({.scenarioText = "strategy: easy\nendpoints: [{name: a, cpus: 1}]\n"
                                          "tasks: [{duration: 10, time_limit: 1000, matrix: {n: 1..30}}]"})
                .scenario);
        QVERIFY(handle->waitUntilOver(std::chrono::minutes(2)));
        const SnapshotPtr run = handle->snapshotAt(timeAt(201));
        const Time start = (*run)[TaskId(21)].latestStartEta.expected;
        QVERIFY(start >= run->now && start < timeAt(1200));
        QVERIFY(whyWaiting(*run, TaskId(21)).unblock.contains(signalbox::formatClock(start)));
    }

    void variantsAreNamedInWords() {
        QCOMPARE(labelInWords("auto, endpoints.n1-n2.nodes=10", "auto"), "auto with 10 nodes in n1-n2");
        QCOMPARE(labelInWords("easy, load=1.2, endpoints.a.b.gpus=1 #3", "easy"),
                 "easy with load at 1.2 and 1 GPU in each node of a.b #3");
        QCOMPARE(labelInWords("rule, rank=max(limit,2h), load=2", "rule"),
                 "rule with the order max(limit,2h) and load at 2");
        QCOMPARE(labelInWords("easy, but mine", "easy"), "easy, but mine");
        QCOMPARE(keyInWords("functions.fit.time_limit"), "Time limit of fit");
    }

    void columnsAreCutAndThenLeftOut() {
        const std::array<ColumnNeed, 4> needs{{{50, 50, 0}, {100, 300, 1}, {80, 80, 2}, {}}};
        QCOMPARE(columnWidthsFor(needs, 900), (std::vector{50, 300, 80, 0}));
        QCOMPARE(columnWidthsFor(needs, 250), (std::vector{50, 120, 80, 0}));
        QCOMPARE(columnWidthsFor(needs, 200), (std::vector{50, 150, 0, 0}));
        QCOMPARE(columnWidthsFor(needs, 10), (std::vector{50, 0, 0, 0}));
    }

    void anEditOfACommandChangesOnlyWholeWordsThatOccurOnce() {
        const CommandEdit typo("pyton fit.py 1", "python fit.py 1");
        QCOMPARE(typo.appliedTo("nice pyton  fit.py 2"), "nice python  fit.py 2");
        QCOMPARE(typo.appliedTo("ipyton fit.py 2"), std::nullopt);
        QCOMPARE(typo.appliedTo("pyton a; pyton b"), std::nullopt);
        QCOMPARE(CommandEdit("fit 1", "fit --fast 1").appliedTo("fit 2"), "fit --fast 2");
        QCOMPARE(CommandEdit("fit 1", "nice fit 1").appliedTo("fit 2"), "nice fit 2");
        QCOMPARE(CommandEdit("fit -x 1", "fit 1").appliedTo("fit -x 2"), "fit  2");
        QCOMPARE(CommandEdit("fit 1", "fit  1").appliedTo("fit 2"), std::nullopt);
    }

    void aLargeTimelineIsDrawnInTheBackground() {
        applyTheme(ThemeChoice::Light);
        TimelineView view;
        view.resize(600, 300);
        view.show();
        const SnapshotPtr run = test::gridRun(4, 2, 2000);
        view.setRun(run);
        QVERIFY(!view.settled() && view.run() == nullptr);
        view.setFilter({.state = "failed"});
        QTRY_VERIFY_WITH_TIMEOUT(view.settled(), 120'000);
        QCOMPARE(view.run(), run);
        const auto coloured = [&] { return test::pixelsOf(view.grab().toImage(), color(functionInk(FunctionId(0)))); };
        QVERIFY(coloured() < 1000);
        view.setFilter({});
        QTRY_VERIFY_WITH_TIMEOUT(view.settled(), 120'000);
        QVERIFY(coloured() > 20'000);
    }
};

SIGNALBOX_SUITE(ReadabilityTest)
#include "readability_test.moc"
