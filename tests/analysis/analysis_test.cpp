#include "core/analysis/analysis.h"
#include "core/analysis/breakdown.h"
#include "core/analysis/sentences.h"
#include "core/model/errors.h"
#include "tests/support/script.h"
#include "tests/support/suite.h"

using namespace signalbox;
using test::Script;

namespace {

SnapshotPtr analyse(const Script& script, double until = toSeconds(never), Depth depth = Depth::Full) {
    Analysis analysis(RunInputs(script.scenario, Mode::Simulated), depth);
    analysis.add(script.events(until));
    return analysis.snapshot();
}

Script fourCpus() {
    Script script;
    script.endpoint({.name = "lab", .perNode = {Cpus::of(4), Bytes::unlimited()}});
    return script;
}

Allocation oneCpu(std::size_t node = 0) {
    return Allocation::on(NodeId(node), {Cpus::of(1)});
}

} // namespace

class AnalysisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void totalsMatchAWorkedExample() {
        Script script = fourCpus();
        script.run(script.arrive(100, {.cpus = Cpus::of(4), .slo = fromSeconds(50)}), 100, 150, 4);
        script.run(script.arrive(110, {.cpus = Cpus::of(2), .slo = fromSeconds(60)}), 150, 200, 2);
        script.run(script.arrive(120, {}, "g"), 150, 152);
        script.run(script.arrive(130, {}, "g"), 152, 160, 1, 3);
        script.at(500, TaskEnded{script.arrive(500), Outcome::Rejected, 0, {EndCause::TooLarge}});
        const SnapshotPtr run = analyse(script);
        const Totals& totals = run->totals;
        QCOMPARE(totals.tasks, (TaskCounts{.total = 5, .completed = 3, .failed = 1, .rejected = 1}));
        QCOMPARE(totals.makespan, 100.0);
        QCOMPARE(totals.wait, (Spread{70.0 / 3, 30, 40, 40, 40}));
        QCOMPARE(totals.jct, (Spread{172.0 / 3, 50, 90, 90, 90}));
        COMPARE_NEAR(*totals.boundedSlowdown, (1 + 1.8 + 3.2) / 3, 1e-12);
        QCOMPARE(totals.utilization, (Utilization{.cpu = 310.0 / 400}));
        QCOMPARE(totals.deadlineMisses, 1U);
        QCOMPARE(run->curve(Curve::Queued).overall().high, 3.0);
        QCOMPARE(run->tasks[3].exitCode, 3);
        QCOMPARE(whyEnded(*run, TaskId(3)), "Its last attempt failed with exit status 3.");
        QCOMPARE(quantiles(*run, TaskFigure::Jct, 2), (std::vector<double>{32, 50, 90}));

        const std::vector<Slice> functions = breakdown(*run, Dimension::Function);
        QCOMPARE(functions.size(), 2U);
        QCOMPARE(functions[1].name, "g");
        QCOMPARE(functions[1].tasks, 2U);
        QCOMPARE(functions[1].meanWait, 30.0);
        const std::vector<Slice> widths = breakdown(*run, Dimension::Width);
        QCOMPARE(widths.size(), 3U);
        QCOMPARE(widths[2].name, "3-4 CPUs");
    }

    void scoresTheEtaMadeOnArrival() {
        Script script = fourCpus();
        for (const double finish : {10.0, 30.0}) {
            const TaskId task = script.arrive(0);
            script.at(0, TaskPredicted{.task = task, .onArrival = true, .finish = {timeAt(12), timeAt(8), timeAt(20)}});
            script.at(0, TaskPredicted{task, EtaSource::Requested, true, true, {}, {timeAt(100)}});
            script.at(5, TaskPredicted{.task = task, .finish = {timeAt(finish)}});
            script.run(task, 0, finish);
        }
        script.run(script.arrive(0), 0, 5);
        const SnapshotPtr run = analyse(script);
        QCOMPARE(run->totals.eta, (EtaScore{2, 10, 2, -8, 0.5, (12 + 12 + 100) / 2}));
        QCOMPARE(run->totals.baselines[2], (EtaScore{2, 80, 70, 80}));
        QCOMPARE(run->tasks[1].latestEta.expected, timeAt(30));
        QCOMPARE(run->curve(Curve::EtaCoverage).overall().mean, 0.5);
    }

    void aProbeCountsInUtilizationButNotAsItsJobsWork() {
        Script script = fourCpus();
        const TaskId job = script.arrive(0);
        const AttemptId probe{job, AttemptId::beforeProbes + 1};
        script.start(0, probe, Allocation::on(NodeId(0), {Cpus::of(4)}));
        script.at(20, AttemptEnded{probe, Exit::Measured});
        script.run(job, 20, 100);
        const SnapshotPtr run = analyse(script);
        QCOMPARE(run->totals.utilization.cpu, (4 * 20 + 80) / 400.0);
        QCOMPARE(run->totals.attempts.total, 1U);
        QCOMPARE(run->tasks[0].start, timeAt(20));
        QCOMPARE(run->tasks[0].ran, fromSeconds(80));
        QCOMPARE(analyse(script, 10)->tasks[0].phase, TaskPhase::Waiting);
    }

    void chargesATeamOnceAndFarMemoryApart() {
        Script script;
        script.endpoint(
            {.name = "rack", .perNode = {Cpus::of(2), mebibytes(100), Gpus::of(2)}, .farMemory = mebibytes(50)});
        Allocation shared = Allocation::on(NodeId(0), {Cpus::of(1), Bytes(), Gpus::of(1)});
        shared.team = TeamId(7);
        for (const double finish : {4.0, 10.0}) {
            const AttemptId attempt{script.arrive(0), 1};
            script.start(0, attempt, shared);
            script.finish(finish, attempt);
        }
        const AttemptId squeezed{script.arrive(0), 1};
        Allocation memory = Allocation::on(NodeId(0), {Cpus(), mebibytes(100)});
        script.start(0, squeezed, memory);
        memory.shares[0] = {.node = NodeId(0), .held = {Cpus(), mebibytes(60)}, .farMemory = mebibytes(40)};
        script.at(5, AttemptResized{squeezed, memory});
        script.finish(10, squeezed);

        const SnapshotPtr run = analyse(script);
        QCOMPARE(run->totals.utilization, (Utilization{0.5, 0.8, 0.5, 0.4}));
        QCOMPARE(run->nodeSeries(NodeId(0), NodeFigure::FarMemory).overall().high, mebibytes(40).value());
        QCOMPARE((*run)[NodeId(0)].held, Resources{});
        QCOMPARE(analyse(script, 6)->attemptsOn(NodeId(0)).size(), 2U);
    }

    void countsAnEndpointOnlyWhileItIsInTheRun() {
        Script script = fourCpus();
        script.scenario.endpoints.push_back({{.name = "later", .perNode = {Cpus::of(4)}}});
        script.run(script.arrive(0), 0, 30, 4);
        script.at(10, EndpointChanged{EndpointId(1), Health::Alive});
        script.at(12, EndpointChanged{EndpointId(1), Health::Dead});
        script.at(15, EndpointChanged{EndpointId(1), Health::Alive});
        script.at(20, EndpointChanged{.endpoint = EndpointId(1), .service = Service::Removed});
        const SnapshotPtr run = analyse(script);
        QCOMPARE(run->totals.utilization.cpu, 0.75);
        QCOMPARE(run->outages.size(), 1U);
        QCOMPARE(run->outages[0].to, timeAt(15));
        QCOMPARE(whyIdle(*analyse(script, 11), EndpointId(1)), "No task is waiting.");
        QVERIFY(whyIdle(*analyse(script, 13), EndpointId(1)).contains("heartbeats"));
    }

    void followsBackupsAndRetries() {
        Script script = fourCpus();
        const EndpointId spare = script.endpoint({.name = "spare"});
        const TaskId late = script.arrive(0);
        script.start(0, {late, 1}, oneCpu());
        script.start(20, {late, 2}, oneCpu(1), spare, AttemptKind::Backup);
        script.finish(40, {late, 2});
        script.at(41, AttemptEnded{{late, 1}, Exit::Superseded});
        const TaskId retried = script.arrive(0, {.slo = fromSeconds(100)});
        script.run(retried, 0, 5, 1, 1);
        script.start(50, {retried, 2}, oneCpu(), EndpointId(0), AttemptKind::Retry);
        script.finish(60, {retried, 2});

        QCOMPARE(analyse(script, 10)->totals.deadlineMisses, 1U);
        const SnapshotPtr run = analyse(script);
        QCOMPARE(run->totals.tasks, (TaskCounts{.total = 2, .completed = 2}));
        QCOMPARE(run->totals.attempts, (AttemptCounts{.total = 4, .retries = 1, .backups = 1, .backupsWon = 1}));
        QCOMPARE(run->totals.deadlineMisses, 0U);
        QCOMPARE((*run)[late].endpoint, spare);
        QCOMPARE(run->attemptsOf(late).size(), 2U);
        // The retry takes the first track again, which the losing attempt has left.
        QCOMPARE((*run)[NodeId(0)].tracks.size(), 2U);
        QCOMPARE((*run)[NodeId(0)].tracks[0].size(), 2U);
        QCOMPARE(analyse(script, toSeconds(never), Depth::Totals)->totals, run->totals);
    }

    void blockingIndexIsWaitOverTimeLeft() {
        Script script = fourCpus();
        script.run(script.arrive(0, {.truth = {fromSeconds(10)}}), 40, 50);
        script.run(script.arrive(20, {.truth = {fromSeconds(20)}}), 40, 60);
        COMPARE_NEAR(analyse(script)->curve(Curve::BlockingIndex).overall().high, (40.0 / 10 + 20.0 / 20) / 2, 1e-9);
    }

    void everyDepthAgreesAndSnapshotsNeverChange() {
        Script script = fourCpus();
        for (int task = 0; task < 1500; ++task) {
            script.run(script.arrive(task), task + task % 3, task + 3.5, 1, task % 700 == 0 ? 1 : 0);
        }
        const std::vector<Event> events = script.events();
        const std::size_t half = script.events(700).size();
        Analysis analysis(RunInputs(script.scenario, Mode::Simulated));
        analysis.add(std::span(events).first(half));
        analysis.advanceTo(timeAt(700.25));
        const SnapshotPtr early = analysis.frame();
        analysis.add(std::span(events).subspan(half));
        const SnapshotPtr last = analysis.snapshot();

        QCOMPARE(early->now, timeAt(700.25));
        QCOMPARE(early->totals, analyse(script, 700)->totals);
        QCOMPARE(early->tasks[699].phase, TaskPhase::Running);
        QCOMPARE(&early->tasks[0], &last->tasks[0]);
        for (const Depth depth : {Depth::Totals, Depth::Curves, Depth::Tasks, Depth::Full}) {
            QCOMPARE(analyse(script, toSeconds(never), depth)->totals, last->totals);
        }
    }

    void explainsWaitsAndChoices() {
        Script script = fourCpus();
        const EndpointId cloud = script.endpoint({.name = "cloud"});
        const TaskId first = script.arrive(0, {}, "f", "first");
        const Candidate::Seconds second(1);
        script.at(0, AttemptBound{.attempt = {first, 1},
                                  .endpoint = EndpointId(0),
                                  .choice = {Rule::SmallestEta,
                                             2,
                                             {},
                                             {{{EndpointId(0), second, 10 * second, 4 * second, 20 * second},
                                               {.endpoint = cloud, .run = 48 * second}}}}});
        script.at(0, AttemptSent{{first, 1}, Allocation::on(NodeId(0), {Cpus::of(3)})});
        const TaskId wide = script.arrive(1, {.cpus = Cpus::of(4)});
        script.at(1, TaskWaiting{wide, {.cause = WaitCause::Resources, .until = timeAt(90)}});
        const TaskId small = script.arrive(2);
        script.at(2, TaskWaiting{small, {.cause = WaitCause::Reservation, .other = wide, .until = timeAt(90)}});

        const SnapshotPtr run = analyse(script);
        QCOMPARE(whyHere(*run, AttemptIndex(0)),
                 "It went to lab because it was predicted to finish soonest there. It was "
                 "expected to take 31 s there, against 48 s on cloud.");
        QCOMPARE(whyWaiting(*run, wide).why, "It needs 4 CPUs, with only 2 CPUs free.");
        QCOMPARE(whyWaiting(*run, wide).unblock,
                 "It can start once running tasks free enough CPUs, expected at 00:01:30.");
        QCOMPARE(whyIdle(*run, cloud),
                 "Task 3 would fit there, but is held. It fits now, but would delay task 2, which is ahead of it.");
        QVERIFY(whyWaiting(*run, first).why.empty());
        QVERIFY(whyIdle(*run, EndpointId(0)).empty());
    }

    void refusesEventsAboutUnknownTasks() {
        Script script = fourCpus();
        script.at(1, TaskArrived{TaskId(5)});
        QVERIFY_THROWS_EXCEPTION(InputError, analyse(script));
    }
};

SIGNALBOX_SUITE(AnalysisTest)
#include "analysis_test.moc"
