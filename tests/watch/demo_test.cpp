#include "core/analysis/recorded_states.h"
#include "core/run/log_player.h"
#include "core/watch/demo/demo_source.h"
#include "core/watch/limit_ledger.h"
#include "tests/support/suite.h"

#include <set>

using namespace signalbox;
using namespace std::chrono_literals;

namespace {

struct DrivenDemo {
    std::chrono::system_clock::time_point clock{1'800'000'000s};
    std::unique_ptr<ClusterSource> source = demoSource([this] { return clock; });
    WatchLog log;

    void pollAfter(Duration delay, Duration history = std::chrono::days(14)) {
        clock += delay;
        source->poll(log, history, {});
    }

    [[nodiscard]] const Workload& jobs() const { return *log.scenario.workload; }
    [[nodiscard]] bool isMine(TaskId job) const { return jobs().users[jobs().rows()[job].user] == log.status.user; }

    [[nodiscard]] std::set<std::string> mine(RecordedState state) const {
        std::set<std::string> names;
        for (const TaskId job : jobs().rows().ids()) {
            if (isMine(job) && jobs().recordings[job].state == state) {
                names.insert(jobs().name(job));
            }
        }
        return names;
    }
};

} // namespace

class DemoTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { demo_.pollAfter(0s); }

    void opensOnABusyClusterWithAPast() {
        const ClusterStatus& status = demo_.log.status;
        QVERIFY(status.simulated);
        QVERIFY(demo_.jobs().size() > 2000);
        QCOMPARE(status.nodes.size(), 48U);
        QCOMPARE(std::ranges::count(status.nodes, NodeStatus::State::Drained, &NodeStatus::state), 1);

        std::set<std::string> reasons;
        for (const QueueEntry& entry : status.queue) {
            reasons.insert(demo_.isMine(entry.job) ? entry.reason : "");
        }
        for (const char* reason :
             {"JobHeldUser", "Dependency", "QOSMaxCpuPerUserLimit", "ReqNodeNotAvail, Reserved for maintenance"}) {
            QVERIFY2(reasons.contains(reason), reason);
        }
        QVERIFY(std::ranges::count(status.queue, "Resources", &QueueEntry::reason) > 0);
        QVERIFY(std::ranges::count(status.queue, "Priority", &QueueEntry::reason) > 0);
    }

    void itsNodesHoldWhatItsRunningJobsDo() {
        const SnapshotPtr snapshot = snapshotOf(demo_.log);
        QCOMPARE(snapshot->totals.tasks.waiting, demo_.log.status.queue.size());
        Cpus bySlurm;
        Cpus byLog;
        for (std::size_t node = 0; node < snapshot->nodes.size(); ++node) {
            QCOMPARE(demo_.log.status.nodes[node].name, snapshot->inputs.catalog().nodeName(NodeId(node)));
            bySlurm += demo_.log.status.nodes[node].allocated.cpus;
            byLog += snapshot->nodes[node].held.cpus;
        }
        QCOMPARE(byLog.value(), bySlurm.value());
        QVERIFY(bySlurm.value() > 0.6 * snapshot->inputs.catalog().totalResources().cpus.value());
    }

    void theLimitThatItNamesIsUsedUp() {
        const RunInputs inputs(demo_.log.scenario, Mode::Watched);
        std::vector<QueueEntry> queue = demo_.log.status.queue;
        noteBindingLimits(inputs, queue);
        for (const QueueEntry& entry : queue) {
            QCOMPARE(entry.limit && excessOver(*entry.limit, inputs.task(entry.job)) > 0,
                     entry.reason.starts_with("QOS"));
        }
    }

    void showsNothingOfTheFuture() {
        const Time now = demo_.log.status.polledAt;
        for (const TaskId job : demo_.jobs().rows().ids()) {
            const TaskRow& row = demo_.jobs().rows()[job];
            const Recording& recording = demo_.jobs().recordings[job];
            const bool started = recording.start != never;
            QVERIFY((started ? recording.start : row.arrival) + row.truth.duration <= now);
            QVERIFY(!isUnfinished(recording) || !recording.exitCode);
            QVERIFY(recording.estimatedStart == never);
        }
        QVERIFY(std::ranges::all_of(demo_.log.status.queue,
                                    [](const QueueEntry& entry) { return entry.batchEstimate == never; }));
        for (const NodeClosure& closure : demo_.log.scenario.rules->closures) {
            QCOMPARE(closure.from > now, closure.kind == NodeClosure::Kind::Reservation);
        }
    }

    void aJobOfMineEndsAndAnotherStartsInTheFirstMinute() {
        const std::set<std::string> before = demo_.mine(RecordedState::Running);
        demo_.pollAfter(60s);
        const std::set<std::string> after = demo_.mine(RecordedState::Running);
        QVERIFY(!std::ranges::includes(after, before));
        QVERIFY(!std::ranges::includes(before, after));
    }

    void aSavedLogCarriesOnAsIfNothingHadHappened() {
        DrivenDemo resumed{.clock = demo_.clock, .log = demo_.log};
        resumed.pollAfter(1h);
        demo_.pollAfter(20min);
        demo_.pollAfter(40min);
        QVERIFY(resumed.log.status == demo_.log.status);
        QCOMPARE(resumed.jobs().size(), demo_.jobs().size());
    }

    void goesOnPastTheJobsThatItBeganWith() {
        for (int poll = 0; poll < 4; ++poll) {
            demo_.pollAfter(10h);
            QVERIFY(!demo_.mine(RecordedState::Running).empty());
            QVERIFY(std::ranges::count(demo_.log.status.queue, QueueEntry::Hold::Held, &QueueEntry::hold) > 0);
        }
        QVERIFY(demo_.jobs().rows().back().arrival > demo_.log.status.polledAt - 1h);
    }

    void aStoppedPollChangesNothing() {
        DrivenDemo demo;
        QVERIFY_THROWS_EXCEPTION(EnvironmentError, demo.source->poll(demo.log, 1h, [] { return true; }));
        QVERIFY(demo.log.status == ClusterStatus());
    }

private:
    DrivenDemo demo_;
};

SIGNALBOX_SUITE(DemoTest)
#include "demo_test.moc"
