// A cluster's limits, features and closures bind every batch strategy alike.

#include "tests/engine/cluster_builder.h"
#include "tests/support/suite.h"

#include <random>

using namespace signalbox;
using namespace signalbox::test;

namespace {

using enum UsageLimit::Scope;
using Counted = UsageLimit::Counted;

NodeClosure closureOf(NodeClosure::Kind kind, std::vector<std::string> nodes, double from, double to) {
    return {kind, "closed", std::move(nodes), timeAt(from), timeAt(to)};
}

/// The same inputs, with a change to their workload.
template <typename Change>
RunInputs withWorkload(const ClusterBuilder& cluster, Change change) {
    Scenario scenario = cluster.inputs().scenario();
    auto tasks = std::make_shared<Workload>(*scenario.workload);
    change(*tasks);
    scenario.workload = tasks;
    return {scenario, Mode::Simulated};
}

} // namespace

class ClusterRulesTest : public QObject {
    Q_OBJECT

    static ClusterBuilder builder() {
        QFETCH_GLOBAL(QString, strategy);
        return ClusterBuilder(strategy.toStdString());
    }

private Q_SLOTS:
    void initTestCase_data() {
        QTest::addColumn<QString>("strategy");
        for (const char* name : {"fcfs", "easy", "easy++", "first-fit", "edf", "multifactor", "auto", "slurm"}) {
            QTest::newRow(name) << name;
        }
    }

    void aJobThatALimitHoldsLetsOthersPass() {
        ClusterBuilder cluster = builder();
        cluster.nodes("n", 1, 8);
        cluster.rules().qos = {{.name = "normal", .limits = {{PerUser, Counted::Jobs, 1}}}};
        cluster.job({.arrival = 0, .duration = 100, .user = "a"});
        cluster.job({.arrival = 1, .duration = 100, .user = "a"});
        cluster.job({.arrival = 2, .duration = 100, .user = "b"});
        QCOMPARE(cluster.starts(), (Starts{0, 100, 2}));
        QCOMPARE(Trial(cluster).finish()[1].waits.back().cause, WaitCause::QosLimit);
    }

    void aGroupLimitCoversTheAccountsBelowIt() {
        ClusterBuilder cluster = builder();
        cluster.nodes("n", 1, 8);
        cluster.rules().associations = {{.account = "faculty", .parent = "root", .limits = {{Group, Counted::Cpus, 4}}},
                                        {.account = "x", .parent = "faculty"},
                                        {.account = "y", .parent = "faculty"}};
        cluster.job({.arrival = 0, .duration = 50, .cpus = 3}, {.account = "x"});
        cluster.job({.arrival = 1, .duration = 50, .cpus = 2}, {.account = "y"});
        cluster.job({.arrival = 2, .duration = 50, .cpus = 2}, {.account = "other"});
        cluster.job({.arrival = 3, .duration = 50, .cpus = 5}, {.account = "x"});
        QCOMPARE(cluster.starts(), (Starts{0, 50, 2, -1}));
        QCOMPARE(Trial(cluster).finish()[3].reason.cause, EndCause::OverLimit);
    }

    void aQosLimitReplacesTheAssociations() {
        ClusterBuilder cluster = builder();
        cluster.nodes("n", 1, 8);
        cluster.rules().qos = {{.name = "wide", .limits = {{PerUser, Counted::Jobs, 2}}}};
        cluster.rules().associations = {{.account = "x", .user = "a", .limits = {{PerUser, Counted::Jobs, 1}}}};
        for (const double arrival : {0, 1, 2}) {
            cluster.job({.arrival = arrival, .duration = 10, .user = "a"}, {.account = "x", .qos = "wide"});
        }
        QCOMPARE(cluster.starts(), (Starts{0, 1, 10}));
    }

    void jobsThatShareANodeCountItOnce() {
        ClusterBuilder cluster = builder();
        cluster.nodes("n", 2, 2);
        cluster.rules().qos = {{.name = "normal", .limits = {{PerUser, Counted::Nodes, 1}}}};
        for (const double arrival : {0, 1, 2}) {
            cluster.job({.arrival = arrival, .duration = 10, .user = "a"});
        }
        QCOMPARE(cluster.starts(), (Starts{0, 1, 10}));
    }

    void aLongLineUnderALimitRunsToItsEnd() {
        ClusterBuilder cluster = builder();
        cluster.nodes("n", 1, 8);
        cluster.rules().qos = {{.name = "normal", .limits = {{Group, Counted::Jobs, 2}}}};
        for (int job = 0; job < 200; ++job) {
            cluster.job({.duration = 10, .limit = 10.0 + job});
        }
        QCOMPARE(Trial(cluster).finish().makespan(), 1000.0);
    }

    void aJobGetsOnlyNodesWithItsFeatures() {
        ClusterBuilder cluster = builder();
        cluster.nodes("plain", 1, 1).features = {"ib"};
        cluster.nodes("big", 1, 1).features = {"ib", "big"};
        cluster.job({.arrival = 0, .duration = 10}, {.constraint = "ib&big"});
        cluster.job({.arrival = 1, .duration = 10}, {.constraint = "big|gpu"});
        cluster.job({.arrival = 2, .duration = 10}, {.constraint = "gpu"});
        QCOMPARE(cluster.starts(), (Starts{0, 10, -1}));
        QCOMPARE(Trial(cluster).finish()[2].reason.cause, EndCause::NoFeatures);
    }

    void onlyItsOwnJobsReachIntoAReservation() {
        ClusterBuilder cluster = builder();
        cluster.nodes("n", 1, 4);
        cluster.rules().closures = {closureOf(NodeClosure::Kind::Reservation, {"n"}, 100, 200)};
        cluster.job({.arrival = 0, .duration = 10, .limit = 150});
        cluster.job({.arrival = 1, .duration = 10, .limit = 50});
        cluster.job({.arrival = 2, .duration = 10}, {.reservation = "closed"});
        QCOMPARE(cluster.starts(), (Starts{200, 1, 100}));
        QCOMPARE(Trial(cluster).finish()[0].waits.back().cause, WaitCause::NodesClosed);
    }

    void downTimeIsNotKnownBeforehand() {
        ClusterBuilder cluster = builder();
        cluster.nodes("n", 1, 4);
        cluster.rules().closures = {closureOf(NodeClosure::Kind::Down, {"n"}, 100, 200),
                                    {NodeClosure::Kind::Down, "broken", {"n"}, timeAt(500), never}};
        cluster.job({.arrival = 0, .duration = 150});
        cluster.job({.arrival = 110, .duration = 10});
        cluster.job({.arrival = 600, .duration = 10});
        QCOMPARE(cluster.starts(), (Starts{0, 200, -1}));
        QCOMPARE(Trial(cluster).finish()[2].reason.cause, EndCause::NodesClosed);
    }

    void aJobSpansUnlikeNodesUnevenly() {
        ClusterBuilder cluster = builder();
        cluster.nodes("big", 1, 64);
        cluster.nodes("small", 1, 24);
        cluster.job({.arrival = 0, .duration = 10, .cpus = 30});
        cluster.job({.arrival = 1, .duration = 10, .cpus = 88, .nodes = 2});
        Trial trial(cluster);
        QCOMPARE(trial.finish()[1].start, 10.0);
        QCOMPARE(trial[1].tries[0].allocation.shares[1].held.cpus, Cpus::of(24));
    }

    void aWithdrawnJobLeavesWhenItsLogSays() {
        ClusterBuilder cluster = builder();
        cluster.nodes("n", 1, 1);
        cluster.job({.arrival = 0, .duration = 30});
        cluster.job({.arrival = 1, .duration = 9});
        cluster.job({.arrival = 40, .duration = 5});
        Trial trial(withWorkload(cluster, [](Workload& tasks) {
            tasks.row(TaskId(1)).truth.withdrawn = tasks.row(TaskId(2)).truth.withdrawn = true;
        }));
        trial.finish();
        QCOMPARE((Starts{trial[1].start, trial[1].finish, trial[2].start, trial[2].finish}), (Starts{-1, 10, 40, 40}));
        QCOMPARE(trial[2].reason.cause, EndCause::Withdrawn);
        QCOMPARE(trial.count(Outcome::Completed), 1U);
    }

    void aPeriodBeginsWithTheJobsThatWereRunning() {
        ClusterBuilder cluster = builder();
        cluster.nodes("n", 3, 1);
        cluster.job({.arrival = 0, .duration = 100});
        cluster.job({.arrival = 10, .duration = 100});
        Trial trial(withWorkload(cluster, [](Workload& tasks) {
            tasks.periodStart = timeAt(50);
            tasks.recordings = {{timeAt(20), timeAt(120), "n/3"}, {timeAt(70), timeAt(170), "n/2"}};
        }));
        trial.finish();
        QCOMPARE((Starts{trial[0].start, trial[1].start}), (Starts{20, 50}));
        QCOMPARE(trial[0].tries[0].allocation.shares[0].node, NodeId(2));
    }

    void randomWorkKeepsEveryRule() {
        for (std::uint64_t seed = 1; seed <= 6; ++seed) {
            std::mt19937_64 random(seed);
            const auto upTo = [&](int most) { return static_cast<double>(random() % static_cast<unsigned>(most) + 1); };
            ClusterBuilder cluster = builder();
            cluster.nodes("a", 3, 4).features = {"a"};
            cluster.nodes("b", 2, 8).features = {"b"};
            cluster.rules().qos = {{.name = "normal", .limits = {{PerUser, Counted::Cpus, 12}}}};
            cluster.rules().closures = {closureOf(NodeClosure::Kind::Reservation, {"a/1", "b/1"}, 300, 500),
                                        closureOf(NodeClosure::Kind::Down, {"b/2"}, 100, 350)};
            std::vector<Job> jobs;
            for (int index = 0; index < 80; ++index) {
                const double nodes = upTo(2);
                jobs.push_back({.arrival = upTo(600),
                                .duration = upTo(60),
                                .cpus = nodes * upTo(4),
                                .limit = 60 + upTo(60),
                                .user = std::to_string(random() % 3),
                                .nodes = static_cast<std::uint32_t>(nodes)});
                cluster.job(jobs.back(), {.constraint = index % 3 == 0 ? "b" : ""});
            }
            Trial trial(cluster);
            QCOMPARE(trial.finish().count(Outcome::Completed), jobs.size());
            for (std::size_t index = 0; index < jobs.size(); ++index) {
                const double start = trial[index].start;
                double ofUser = 0;
                for (std::size_t other = 0; other < jobs.size(); ++other) {
                    const bool runs = trial[other].start <= start && trial[other].finish > start;
                    ofUser += runs && jobs[other].user == jobs[index].user ? jobs[other].cpus : 0;
                }
                QVERIFY(ofUser <= 12);
                for (const Share& share : trial[index].tries.back().allocation.shares) {
                    const std::size_t node = share.node.index();
                    QVERIFY(index % 3 != 0 || node >= 3);
                    QVERIFY((node != 0 && node != 3) || start >= 500 || start + jobs[index].limit <= 300);
                    QVERIFY(node != 4 || start < 100 || start >= 350);
                }
            }
        }
    }
};

SIGNALBOX_SUITE(ClusterRulesTest)
#include "cluster_rules_test.moc"
