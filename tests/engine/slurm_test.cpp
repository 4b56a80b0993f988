#include "core/strategy/slurm/fair_share.h"
#include "tests/engine/cluster_builder.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// One node, held for 100 s, so that the jobs which are added then start in order of priority.
ClusterBuilder busyNode(Settings settings, double cpus = 1) {
    ClusterBuilder cluster("slurm", std::move(settings));
    cluster.nodes("n", 1, cpus, {"main", "other"});
    cluster.job({.duration = 100, .cpus = cpus, .user = "heavy"}, {.account = "x"});
    return cluster;
}

ClusterBuilder preemptible(const std::string& mode) {
    ClusterBuilder cluster("slurm", {{"preempt_type", "qos"}, {"preempt_mode", mode}});
    cluster.nodes("n", 2, 2);
    cluster.rules().qos = {{.name = "low"}, {.name = "normal"}, {.name = "high", .preempts = {"low"}}};
    cluster.job({.arrival = 0, .duration = 1000, .cpus = 2}, {.qos = "normal"});
    cluster.job({.arrival = 1, .duration = 1000}, {.qos = "low"});
    cluster.job({.arrival = 2, .duration = 1000}, {.qos = "low"});
    cluster.job({.arrival = 50, .duration = 10}, {.qos = "high"});
    return cluster;
}

} // namespace

class SlurmTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void withNoWeightsTheOrderIsArrival() {
        ClusterBuilder cluster = busyNode({});
        cluster.job({.arrival = 1, .duration = 10, .user = "heavy"});
        cluster.job({.arrival = 2, .duration = 10, .user = "light"});
        QCOMPARE(cluster.starts(), (Starts{0, 100, 110}));
    }

    void fairShareGoesByAccountBeforeUser() {
        ClusterBuilder cluster = busyNode({{"priority_weight_fairshare", "1000"}, {"priority_calc_period", "10"}});
        cluster.job({.arrival = 1, .duration = 5, .user = "heavy"}, {.account = "x"});
        cluster.job({.arrival = 2, .duration = 5, .user = "colleague"}, {.account = "x"});
        cluster.job({.arrival = 3, .duration = 5, .user = "stranger"}, {.account = "y"});
        QCOMPARE(cluster.starts(), (Starts{0, 110, 105, 100}));
    }

    void fairTreeRanksUsersAndMergesTiedAccounts() {
        slurm_model::FairShare tree({.associations = {{.account = "a", .parent = "root", .shares = 3},
                                                      {.account = "b", .parent = "root", .shares = 1},
                                                      {.account = "a", .user = "a1"},
                                                      {.account = "a", .user = "a2"},
                                                      {.account = "b", .user = "b1"},
                                                      {.account = "b", .user = "b2"}}});
        const auto id = [&](const std::string& user) { return tree.associationOf(user.substr(0, 1), user, ""); };
        const auto factors = [&] {
            tree.rankByFairTree();
            return std::vector{tree.factor(id("a1")), tree.factor(id("a2")), tree.factor(id("b1")),
                               tree.factor(id("b2"))};
        };
        QCOMPARE(factors(), (std::vector<double>{1, 1, 1, 1}));
        tree.addUsage(id("a1"), 200);
        tree.addUsage(id("b1"), 100);
        QCOMPARE(factors(), (std::vector{0.75, 1.0, 0.25, 0.5}));
        // Now each account has used exactly its share.
        tree.addUsage(id("a2"), 100);
        QCOMPARE(factors(), (std::vector{0.5, 0.75, 0.25, 1.0}));
        tree.applyClassicFormula(1);
        QCOMPARE(tree.factor(id("b2")), std::exp2(-0.125 / 0.125));
    }

    void qosPartitionAndTresAddToPriority() {
        for (const Settings& settings : std::vector<Settings>{{{"priority_weight_qos", "100"}},
                                                              {{"priority_weight_partition", "100"}},
                                                              {{"priority_weight_size", "100"}},
                                                              {{"priority_weight_tres", "cpu=100,gres/gpu=5"}}}) {
            ClusterBuilder cluster = busyNode(settings, 4);
            cluster.rules().qos = {{.name = "normal", .priority = 1}, {.name = "high", .priority = 2}};
            cluster.rules().partitions = {{.name = "main"}, {.name = "other", .jobFactor = 2}};
            cluster.job({.arrival = 1, .duration = 10, .cpus = 3});
            cluster.job({.arrival = 2, .duration = 10, .cpus = 4, .partition = "other"}, {.qos = "high"});
            QCOMPARE(cluster.starts(), (Starts{0, 110, 100}));
        }
    }

    void aHigherTierBeatsAnyPriority() {
        ClusterBuilder cluster = busyNode({{"priority_weight_age", "1000000"}, {"priority_calc_period", "10"}});
        cluster.rules().partitions = {{.name = "main"}, {.name = "other", .tier = 2}};
        cluster.job({.arrival = 1, .duration = 10});
        cluster.job({.arrival = 50, .duration = 10, .partition = "other"});
        QCOMPARE(cluster.starts(), (Starts{0, 110, 100}));
    }

    void backfillRunsOnItsPeriod() {
        for (const auto& [settings, start] :
             {std::pair(Settings{{"bf_interval", "30"}}, 30.0), std::pair(Settings{{"backfill", "false"}}, 1010.0)}) {
            ClusterBuilder cluster("slurm", settings);
            cluster.nodes("n", 2, 1);
            cluster.job({.arrival = 0, .duration = 1000});
            cluster.job({.arrival = 1, .duration = 10, .cpus = 2, .nodes = 2});
            cluster.job({.arrival = 2, .duration = 100});
            QCOMPARE(cluster.starts(), (Starts{0, 1000, start}));
        }
    }

    void aPassSeesAnEventHalfASecondLate() {
        ClusterBuilder cluster = busyNode({{"pass_delay", "0.5"}});
        cluster.job({.arrival = 1, .duration = 10});
        QCOMPARE(cluster.starts(), (Starts{0.5, 101}));
    }

    /// The job on the first node ends at 100, but is taken to end in one batch with that on the second, at 140.
    void backfillPlansByBatchesOfEnds() {
        for (const auto& [secondEnd, start] : {std::pair(140.0, 3.0), std::pair(400.0, 100.0)}) {
            ClusterBuilder cluster("slurm");
            cluster.nodes("n", 2, 4);
            cluster.job({.arrival = 0, .duration = 100, .cpus = 3});
            cluster.job({.arrival = 0, .duration = secondEnd, .cpus = 4});
            cluster.job({.arrival = 1, .duration = 10, .cpus = 2});
            cluster.job({.arrival = 3, .duration = 120});
            QCOMPARE(cluster.starts()[3], start);
        }
    }

    void withoutRunsEachNodeIsWeighedAlone() {
        for (const auto& [selection, node] : {std::pair("first-fit", 0U), {"best-fit", 2U}, {"least-loaded", 1U}}) {
            ClusterBuilder cluster("slurm", {{"node_selection", selection}});
            cluster.nodes("middling", 1, 4);
            cluster.nodes("large", 1, 8);
            cluster.nodes("small", 1, 2);
            cluster.job({});
            QCOMPARE(Trial(cluster).finish()[0].tries[0].allocation.shares[0].node, NodeId(node));
        }
    }

    void backfillKeepsWholeNodes() {
        ClusterBuilder cluster("slurm");
        cluster.nodes("n", 1, 4);
        cluster.job({.arrival = 0, .duration = 1000, .cpus = 2});
        cluster.job({.arrival = 1, .duration = 10, .cpus = 3});
        cluster.job({.arrival = 2, .duration = 5000});
        QCOMPARE(cluster.starts(), (Starts{0, 1000, 1000}));
    }

    void backfillPlansMoreThanTheFirstJob() {
        for (const auto& [window, start] : {std::pair("1d", 2010.0), std::pair("1500", 3.0)}) {
            ClusterBuilder cluster("slurm", {{"bf_window", window}});
            cluster.nodes("n", 3, 1);
            cluster.job({.arrival = 0, .duration = 1000, .cpus = 2, .nodes = 2});
            cluster.job({.arrival = 1, .duration = 1000, .cpus = 2, .nodes = 2});
            cluster.job({.arrival = 2, .duration = 10, .cpus = 3, .nodes = 3});
            cluster.job({.arrival = 3, .duration = 5000});
            QCOMPARE(cluster.starts()[3], start);
        }
    }

    void nodesGoByWeightThenBestFit() {
        ClusterBuilder cluster("slurm");
        cluster.nodes("dear", 1, 4).weight = 10;
        cluster.nodes("cheap", 2, 4);
        for (const auto& [arrival, cpus] : {std::pair(0.0, 2.0), {1.0, 3.0}, {2.0, 1.0}, {3.0, 3.0}}) {
            cluster.job({.arrival = arrival, .duration = 100, .cpus = cpus});
        }
        Trial trial(cluster);
        std::vector<std::uint32_t> nodes;
        for (const Fate& fate : trial.finish().tasks) {
            nodes.push_back(fate.tries[0].allocation.shares[0].node.index());
        }
        QCOMPARE(nodes, (std::vector<std::uint32_t>{1, 2, 2, 0}));
    }

    void anExclusiveJobHasItsNodeAlone() {
        ClusterBuilder cluster("slurm");
        cluster.nodes("n", 1, 4);
        cluster.job({.arrival = 0, .duration = 10});
        cluster.job({.arrival = 1, .duration = 10}, {.exclusive = true});
        cluster.job({.arrival = 11, .duration = 10});
        QCOMPARE(cluster.starts(), (Starts{0, 10, 20}));
    }

    void aJobTakesWhatPartlyFreeNodesHave() {
        ClusterBuilder cluster("slurm");
        cluster.nodes("n", 2, 4);
        cluster.job({.arrival = 0, .duration = 100, .cpus = 3});
        cluster.job({.arrival = 1, .duration = 10, .cpus = 4, .nodes = 2});
        QCOMPARE(cluster.starts(), (Starts{0, 1}));
    }

    void aRequeuedJobStartsAfresh() {
        Trial trial(preemptible("requeue"));
        trial.finish();
        QCOMPARE(trial[3].start, 50.0);
        QCOMPARE(trial[3].tries[0].bound.choice.rule, Rule::Preempted);
        QCOMPARE(trial[1].tries[0].exit, Exit::Preempted);
        QCOMPARE(trial[1].tries[1].start, 171.0);
        QCOMPARE(trial[1].finish, 1171.0);
        QCOMPARE(trial[2].tries.size(), 1U);
    }

    void aCancelledVictimIsOver() {
        Trial trial(preemptible("cancel"));
        QCOMPARE(trial.finish()[1].reason, (EndReason{.cause = EndCause::Preempted, .other = TaskId(3)}));
        QCOMPARE(trial.count(Outcome::Completed), 3U);
        QCOMPARE(preemptible("off").starts()[3], 1000.0);
    }

    void aHigherTierMayPreempt() {
        ClusterBuilder cluster = busyNode({{"preempt_type", "partition"}});
        cluster.rules().partitions = {{.name = "main", .preemptMode = PreemptMode::Cancel},
                                      {.name = "other", .tier = 2}};
        cluster.job({.arrival = 5, .duration = 10, .partition = "other"});
        QCOMPARE(cluster.starts(), (Starts{0, 5}));
    }
};

SIGNALBOX_SUITE(SlurmTest)
#include "slurm_test.moc"
