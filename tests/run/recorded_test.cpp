#include "core/analysis/sentences.h"
#include "core/analysis/usage_summary.h"
#include "core/analysis/waiting.h"
#include "core/formats/load.h"
#include "core/run/as_recorded.h"
#include "core/run/guesses.h"
#include "tests/support/files.h"
#include "tests/support/small_log.h"
#include "tests/support/suite.h"

#include <numeric>

using namespace signalbox;
using namespace signalbox::test;

class RecordedTest : public QObject {
    Q_OBJECT

    Scratch folder_;

    /// `nodes` is a slurm.conf, or empty for no description of the machine.
    [[nodiscard]] Scenario logOn(std::string_view nodes = {}, std::string_view log = smallLog) const {
        return loadScenario({.endpoints = nodes.empty() ? "" : folder_.write("slurm.conf", nodes),
                             .trace = folder_.write("sacct.txt", log),
                             .wholeLog = true})
            .scenario;
    }

    /// Such as "n2:3 n3:2".
    static QString cpusByNode(const Snapshot& run, std::size_t task) {
        QStringList parts;
        for (const Share& share : run[run.tasks[task].lastAttempt].allocation.shares) {
            parts
                << QString("%1:%2").arg(run.inputs.catalog().nodeName(share.node).c_str()).arg(share.held.cpus.value());
        }
        return parts.join(' ');
    }

private Q_SLOTS:
    void jobsKeepTheirStatesAndGetNoReasons() {
        const SnapshotPtr run = runAsRecorded(logOn()).snapshot;
        QCOMPARE(run->totals.tasks,
                 (TaskCounts{.total = 6, .completed = 3, .cancelled = 1, .waiting = 1, .running = 1}));
        QStringList words;
        for (std::size_t index = 0; index < run->tasks.size(); ++index) {
            words << std::string(shownState(run->inputs, TaskId(index), run->tasks[index]).word).c_str();
        }
        QCOMPARE(words.join(','), "completed,failed,timed out,never started,running,waiting");
        QCOMPARE(run->tasks[1].exitCode, 3);
        QCOMPARE(run->tasks[3].finish - run->tasks[3].arrival, std::chrono::minutes(30));
        QCOMPARE(run->now - run->begin, std::chrono::hours(6));
        QCOMPARE(whyEnded(*run, TaskId(1)), "The log says that it failed, with exit status 3.");
        QCOMPARE(whyWaiting(*run, TaskId(5)).why, "The log does not say why it waited.");
        QCOMPARE(whyHere(*run, AttemptIndex(0)), "The log says when it started, but not why.");
    }

    void withoutAMachineTheNodesAreTheLogs() {
        const SnapshotPtr run = runAsRecorded(logOn()).snapshot;
        QCOMPARE(run->inputs.catalog().nodeCount(), 3U);
        QCOMPARE(run->inputs.catalog().totalResources().cpus, Cpus::of(9));
        QCOMPARE(cpusByNode(*run, 1), "n2:3 n3:2");
        QVERIFY(sizeIsGuessed(run->inputs));
        QCOMPARE(guessesAbout(run->inputs).size(), 2U);
        QCOMPARE(guessAbout(run->inputs, TaskId(0)), "");
        QVERIFY(guessAbout(run->inputs, TaskId(1)).contains("how much of each"));
    }

    void aDescribedMachineIsNoGuess() {
        const SnapshotPtr run = runAsRecorded(logOn("NodeName=n[1-2] CPUs=4\nNodeName=n3 CPUs=1\n"
                                                    "PartitionName=main Nodes=n[1-3]\n"))
                                    .snapshot;
        QVERIFY(!sizeIsGuessed(run->inputs));
        QCOMPARE(cpusByNode(*run, 1), "n2:4 n3:1");
    }

    void aNodeThatIsNoLongerDescribedKeepsItsName() {
        const SnapshotPtr run =
            runAsRecorded(logOn("NodeName=n[1-2] CPUs=4\nPartitionName=main Nodes=n[1-2]\n")).snapshot;
        QCOMPARE(cpusByNode(*run, 1), "n2:3 n3:2");
        QVERIFY(!sizeIsGuessed(run->inputs, EndpointId(0)) && sizeIsGuessed(run->inputs, EndpointId(1)));
    }

    void onAnotherMachineEveryNodeIsAGuess() {
        const SnapshotPtr run =
            runAsRecorded(logOn("NodeName=m[1-4] CPUs=4\nPartitionName=main Nodes=m[1-4]\n")).snapshot;
        QCOMPARE(run->inputs.catalog().nodeCount(), 4U);
        QVERIFY(guessAbout(run->inputs, TaskId(0)).contains("the log names n1"));
        QVERIFY(guessesAbout(run->inputs).front().contains("4 jobs"));
    }

    void aReplayIsNotARecord() {
        Scenario scenario = logOn();
        scenario.strategy = "fcfs";
        const SnapshotPtr run = simulateToEnd(scenario).snapshot;
        QVERIFY(guessesAbout(run->inputs).empty());
        QCOMPARE(run->totals.recorded, RecordedCounts());
    }

    void theChartHoldsAllTheHours() {
        const Usage usage = usageOf(*runAsRecorded(logOn()).snapshot, Grouping::User);
        COMPARE_NEAR(usage.total.cpuHours, 22, 1e-9);
        for (const UsageRow& row : usage.rows) {
            COMPARE_NEAR(std::accumulate(row.cpus.begin(), row.cpus.end(), 0.0) * 6 / Usage::steps, row.cpuHours, 1e-9);
        }
        COMPARE_NEAR(usage.rows[0].cpus[Usage::steps * 5 / 24], 9, 1e-9); // At 23:15.
    }

    void aGroupSelectsExactlyItsTasks() {
        const SnapshotPtr run = runAsRecorded(logOn()).snapshot;
        for (const Grouping grouping : allGroupings) {
            for (const UsageRow& row : usageOf(*run, grouping).rows) {
                const auto picked = [&](TaskId id) { return row.group.selection.matches(*run, id); };
                QCOMPARE(std::ranges::count_if(run->inputs.scenario().workload->rows().ids(), picked), row.jobs);
            }
        }
    }

    void usedMemoryAndCpuTimeCountOnlyWhereRecorded() {
        Scenario scenario = logOn();
        QVERIFY(!usageOf(*runAsRecorded(scenario).snapshot, Grouping::User).total.memoryUsed);
        const auto tasks = std::make_shared<Workload>(*scenario.workload);
        tasks->row(TaskId(0)).memory = mebibytes(400);
        tasks->recordings[TaskId(0)].memoryUsed = mebibytes(100);
        tasks->recordings[TaskId(0)].cpuTime = std::chrono::hours(12);
        scenario.workload = tasks;
        const Usage usage = usageOf(*runAsRecorded(scenario).snapshot, Grouping::User);
        QCOMPARE(std::pair(usage.rows[0].memoryUsed.value_or(0), usage.rows[0].cpuUsed.value_or(0)),
                 std::pair(0.25, 0.75));
        QVERIFY(!usage.rows[1].memoryUsed && !usage.rows[1].cpuUsed);
    }

    void idleCpusCountWhileTheyWouldSuffice() {
        const IdleTime idle = idleWhileWaiting(*runAsRecorded(logOn()).snapshot);
        QCOMPARE(idle.periods.size(), 3U);
        QCOMPARE(idle.periods[1].mostWaiting, 2U);
        QCOMPARE(std::pair(inHours(idle.seconds), inHours(idle.cpuSeconds)), std::pair(4.0, 5 + 4 + 0.5 + 0.5 + 4));
    }

    void closedNodesAndOtherPartitionsAreNotIdle() {
        Scenario scenario = logOn("NodeName=n[1-3] CPUs=4\nNodeName=x CPUs=64\nPartitionName=main Nodes=n[1-3]\n"
                                  "PartitionName=other Nodes=x\n");
        const auto rules = std::make_shared<ClusterRules>();
        const Time begin = scenario.workload->rows().front().arrival;
        rules->closures = {{NodeClosure::Kind::Down, "fan", {"n3"}, begin, begin + std::chrono::minutes(45)}};
        scenario.rules = rules;
        // Job 2 asks for 5 CPUs, and until n3 is back only n2's 4 are idle.
        QCOMPARE(idleWhileWaiting(*runAsRecorded(scenario).snapshot).periods[0].from, begin + std::chrono::minutes(45));
    }

    void aLogsPeriodIsTheDefault() {
        Scenario scenario = logOn();
        const auto tasks = std::make_shared<Workload>(*scenario.workload);
        tasks->periodStart = tasks->rows().front().arrival + std::chrono::hours(2);
        scenario.workload = tasks;
        COMPARE_NEAR(usageOf(*usagePeriod(runAsRecorded(scenario).snapshot), Grouping::User).total.cpuHours, 11.5,
                     1e-9);
    }
};

SIGNALBOX_SUITE(RecordedTest)
#include "recorded_test.moc"
