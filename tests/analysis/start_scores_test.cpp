#include "core/analysis/analysis.h"
#include "core/analysis/breakdown.h"
#include "core/analysis/cut.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/start_curves.h"
#include "tests/support/script.h"
#include "tests/support/suite.h"

using namespace signalbox;
using test::Script;

namespace {

/// One event at a time, as a log is played.
SnapshotPtr scoredRun(const Script& script, double until = toSeconds(never), Depth depth = Depth::Full) {
    Analysis analysis(RunInputs(script.scenario, Mode::Simulated), depth);
    for (const Event& event : script.events(until)) {
        analysis.add({&event, 1});
    }
    return analysis.snapshot();
}

Script oneNode() {
    Script script;
    script.endpoint({.name = "lab", .perNode = {Cpus::of(4), Bytes::unlimited()}});
    return script;
}

/// With 10 s on each side.
TaskPredicted startAt(TaskId task, double start) {
    return {.task = task,
            .onArrival = true,
            .start = {timeAt(start), timeAt(start - 10), timeAt(start + 10)},
            .finish = {timeAt(start + 50)}};
}

TaskPredicted baselineStart(TaskId task, EtaSource source, double start) {
    return {task, source, true, true, {timeAt(start)}, {}};
}

/// All arrive at 0 and are predicted to start at 60, or by limits at 300. They start at 60, at 180 and never, and Slurm
/// expects the second at 200.
Script threeJobs() {
    Script script = oneNode();
    for (const char* function : {"f", "g", "g"}) {
        const TaskId task = script.arrive(0, {}, function);
        script.at(0, startAt(task, 60));
        script.at(0, baselineStart(task, EtaSource::Requested, 300));
    }
    script.at(0, baselineStart(TaskId(1), EtaSource::BatchSystem, 200));
    script.run(TaskId(0), 60, 100);
    script.run(TaskId(1), 180, 400);
    script.at(250, TaskEnded{TaskId(2), Outcome::Cancelled});
    return script;
}

} // namespace

class StartScoresTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void matchAWorkedExample() {
        const SnapshotPtr run = scoredRun(threeJobs());
        const StartScores& scores = run->totals.starts;
        QCOMPARE(scores.own.error, (EtaScore{2, 60, 0, -60, 0.5, 20 + 1100 / 2}));
        COMPARE_NEAR(*scores.own.logError, std::log(2.0) / 2, 1e-12);
        QCOMPARE(scores.noWait.error, (EtaScore{2, 120, 60, -120}));
        QCOMPARE(scores.limits.error, (EtaScore{2, 180, 120, 180}));
        QCOMPARE(scores.batchSystem.error, (EtaScore{1, 20, 20, 20}));
        QCOMPARE(scores.ownBesideBatchSystem.error.meanAbsError, 120.0);

        const StartCurves curves = startCurvesOf(*run);
        QCOMPARE(curves.own.overall().mean, 60.0);
        QCOMPARE(curves.coverage.overall().mean, 0.5);
        QCOMPARE(curves.batchSystemSoFar.points().back().mean, 20.0);
        QCOMPARE(curves.ownSoFar.points().back().from, timeAt(180));
    }

    void aTaskCountsFromTheInstantThatItStarts() {
        QCOMPARE(scoredRun(threeJobs(), 179)->totals.starts.own.error.count, 1U);
        QCOMPARE(scoredRun(threeJobs(), 180)->totals.starts, scoredRun(threeJobs())->totals.starts);
    }

    void partsAreScoredAsTheWholeIs() {
        const SnapshotPtr run = scoredRun(threeJobs());
        QCOMPARE(cutTo(*run, {})->totals.starts, run->totals.starts);
        const StartScores late = cutTo(*run, {timeAt(150)})->totals.starts;
        QCOMPARE(late.own, run->totals.starts.ownBesideBatchSystem);
        QCOMPARE(breakdown(*run, Dimension::Function).at(1).starts, late);
    }

    void aJobThatRanBeforeItsLogsPeriodIsLeftOut() {
        Script script = threeJobs();
        const auto log = std::make_shared<Workload>(*script.scenario.workload);
        log->periodStart = timeAt(70);
        script.scenario.workload = log;
        QCOMPARE(scoredRun(script)->totals.starts.own.error.count, 1U);
        QCOMPARE(scoredRun(script)->totals.eta.count, 2U); // A replay still had to predict its finish.
        script.scenario.strategy = asRecordedName;
        QCOMPARE(scoredRun(script)->totals.eta.count, 1U);
    }

    void aPredictionMayFollowTheStartButNotARetry() {
        Script script = oneNode();
        const TaskId task = script.arrive(0);
        script.run(task, 5, 20, 1, 1);
        script.at(6, startAt(task, 4));
        script.at(6, baselineStart(task, EtaSource::Requested, 8));
        const TaskId unpredicted = script.arrive(0);
        script.run(unpredicted, 0, 20, 1, 1);
        for (const TaskId retried : {task, unpredicted}) {
            script.at(50, TaskArrived{retried});
            script.at(50, startAt(retried, 70));
            script.at(50, baselineStart(retried, EtaSource::Requested, 90));
            script.start(70, {retried, 2}, Allocation::on(NodeId(0), {Cpus::of(1)}));
            script.finish(80, {retried, 2});
        }
        const SnapshotPtr run = scoredRun(script);
        QCOMPARE(run->totals.starts.own.error, (EtaScore{1, 1, 1, -1, 1, 20}));
        QCOMPARE(run->totals.starts.limits.error.meanAbsError, 3.0);
        QCOMPARE(cutTo(*run, {})->totals.starts, run->totals.starts);
    }

    void everyDepthAgreesWhenTasksTakeNoTime() {
        Script script = oneNode();
        for (int second = 0; second < 600; ++second) {
            const TaskId task = script.arrive(second);
            script.at(second, startAt(task, second + second % 7));
            script.run(task, second + 1, second + 1);
        }
        const Totals full = scoredRun(script)->totals;
        QCOMPARE(full.starts.own.error.count, 600U);
        QCOMPARE(scoredRun(script, toSeconds(never), Depth::Totals)->totals, full);
    }
};

SIGNALBOX_SUITE(StartScoresTest)
#include "start_scores_test.moc"
