#include "core/analysis/queue_reasons.h"
#include "core/run/log_player.h"
#include "tests/support/suite.h"
#include "tests/watch/staged_cluster.h"

using namespace signalbox;
using namespace std::chrono_literals;
using test::StagedCluster;

namespace {

/// After a poll: why, and then what would help.
QString explanationOf(StagedCluster& cluster, std::string_view job) {
    cluster.poll(0s);
    const auto [why, help] = whyWaiting(*snapshotOf(cluster.watch().log()), cluster[job]);
    return QString::fromStdString(why + " / " + help);
}

} // namespace

class QueueSentencesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void saysWhatIsAhead() {
        StagedCluster cluster;
        cluster.run({.id = "1", .cpus = 32, .nodes = 4}, "n[1-4]");
        cluster.submit({.id = "2", .cpus = 16, .nodes = 2}, "Resources");
        cluster.submit({.id = "3", .cpus = 4});
        cluster.submit({.id = "4", .cpus = 1, .partition = "gpu"});
        cluster.submit({.id = "5"});
        QCOMPARE(explanationOf(cluster, "2").section(" / ", 0, 0), "It waits for 16 CPUs to come free on 2 nodes.");
        QCOMPARE(explanationOf(cluster, "5").section(" / ", 0, 0),
                 "2 jobs of higher priority, which ask for 20 CPUs, are ahead of it.");
        cluster.status.othersHidden = true;
        QVERIFY(explanationOf(cluster, "5").contains("Other users' jobs cannot be seen."));
    }

    void namesTheLimitThatBindsAndHowMuchOfItIsInUse() {
        using enum UsageLimit::Scope;
        using enum UsageLimit::Counted;
        StagedCluster cluster;
        cluster.rules.qos = {
            {.name = "normal", .limits = {{PerUser, Jobs, 2}, {PerUser, Cpus, 12}, {PerJob, Nodes, 2}}}};
        cluster.rules.associations = {{.account = "science", .limits = {{Group, Nodes, 2}}},
                                      {.account = "lab", .parent = "science"},
                                      {.account = "lab", .user = "ann"},
                                      {.account = "lab", .user = "bob"}};
        cluster.run({.id = "1", .cpus = 6}, "n1");
        cluster.run({.id = "2", .cpus = 2}, "n1");
        cluster.run({.id = "3", .user = "bob"}, "n2");
        cluster.submit({.id = "4"}, "QOSMaxCpuPerUserLimit");
        cluster.submit({.id = "5", .cpus = 1}, "QOSMaxJobsPerUserLimit");
        cluster.submit({.id = "6", .user = "bob", .cpus = 1}, "AssocGrpNodeLimit");
        cluster.submit({.id = "7", .cpus = 3, .nodes = 3}, "QOSMaxNodePerJobLimit").hold = QueueEntry::Hold::Held;
        cluster.submit({.id = "8"}, "QOSMaxMemoryPerUser");
        cluster.submit({.id = "9", .cpus = 4}, "QOSMaxCpuPerUserLimit");
        QVERIFY(explanationOf(cluster, "9").contains("By these figures it is within the limit"));
        QCOMPARE(
            explanationOf(cluster, "4"),
            "The QOS \"normal\" allows 12 CPUs for each user; its user has 8 in use, and it needs 8. / It can start "
            "once jobs under the same limit end. With 4 CPUs it would be within the limit now.");
        QVERIFY(explanationOf(cluster, "5")
                    .startsWith("The QOS \"normal\" allows 2 running jobs for each user, and there are 2."));
        QVERIFY(explanationOf(cluster, "6")
                    .startsWith("The account \"science\" allows 2 nodes in all; jobs under it have 2 in use"));
        QVERIFY(
            explanationOf(cluster, "7").contains("2 nodes for one job, and it needs 3. / It cannot start as it is."));
        QVERIFY(
            explanationOf(cluster, "8").startsWith("Starting it would pass its QOS's limit on memory for each user."));
    }

    void offersALimitThatEndsBeforeTheMaintenance() {
        StagedCluster cluster;
        cluster.rules.closures = {{.name = "course", .nodes = {"n1"}, .from = cluster.now + 1h, .to = cluster.now + 2h},
                                  {.name = "upgrade",
                                   .nodes = {"n1", "n2", "n3", "n4"},
                                   .from = cluster.now + 150min,
                                   .to = cluster.now + 8h}};
        cluster.submit({.id = "7", .limit = 6h}, "ReqNodeNotAvail, Reserved for maintenance");
        QCOMPARE(explanationOf(cluster, "7"),
                 "Its time limit reaches into the reservation \"upgrade\", from 1970-01-01 12:30:00 until 1970-01-01 "
                 "18:00:00. / With a limit of 2 h 25 min it could run before that, if it starts soon: scontrol update "
                 "JobId=7 TimeLimit=2:25:00");
    }

    void aHeldJobGetsNoTime() {
        StagedCluster cluster;
        cluster.submit({.id = "1"}, "JobHeldUser").hold = QueueEntry::Hold::Held;
        cluster.submit({.id = "2"}, "job requeued in held state").hold = QueueEntry::Hold::Held;
        QueueEntry& dependent = cluster.submit({.id = "3"}, "Dependency");
        dependent.hold = QueueEntry::Hold::Dependency;
        dependent.after = {cluster["1"]};
        dependent.dependency = "afterok:1(unfulfilled)";
        cluster.submit({.id = "4_7"}, "JobArrayTaskLimit").hold = QueueEntry::Hold::Dependency;
        cluster.submit({.id = "5"}, "PartitionTimeLimit").hold = QueueEntry::Hold::Held;
        QVERIFY(explanationOf(cluster, "4_7").startsWith("Its array has as many jobs running as it allows itself."));
        QVERIFY(explanationOf(cluster, "5").startsWith("Its time limit is longer than its partition allows."));
        QCOMPARE(explanationOf(cluster, "1"),
                 "Its owner has put it on hold. / Its owner can release it: scontrol release 1");
        QVERIFY(explanationOf(cluster, "2")
                    .startsWith("It cannot start until someone acts: \"job requeued in held state\"."));
        QVERIFY(explanationOf(cluster, "3").startsWith("It depends on job 1, which has not ended."));
        const SnapshotPtr snapshot = snapshotOf(cluster.watch().log());
        for (const TaskRecord& job : snapshot->tasks) {
            QVERIFY(job.latestStartEta.expected == never);
        }
    }

    void quotesWhatItDoesNotKnow() {
        StagedCluster cluster;
        cluster.submit({.id = "1"}, "Waiting for {0} a plugin");
        cluster.submit({.id = "2"}, "ReqNodeNotAvail, UnavailableNodes:n[1,3]");
        QCOMPARE(explanationOf(cluster, "1"),
                 "Slurm's reason is \"Waiting for {0} a plugin\". / For more: scontrol show job 1");
        QVERIFY(explanationOf(cluster, "2")
                    .startsWith("Nodes that it needs are down, drained or reserved. Slurm lists n[1,3]."));
    }

    void knowsEveryReasonOfTheManual() {
        const QString reasons =
            "AccountingPolicy AccountNotAllowed AssociationJobLimit AssociationResourceLimit AssociationTimeLimit "
            "BadConstraints BeginTime BurstBufferOperation BurstBufferResources BurstBufferStageIn Cleaning "
            "Constraints "
            "DeadLine Dependency DependencyNeverSatisfied FedJobLock FrontEndDown InactiveLimit InvalidAccount "
            "InvalidQOS "
            "JobArrayTaskLimit JobHeldAdmin JobHeldUser JobHoldMaxRequeue JobLaunchFailure Licenses MaxMemPerLimit "
            "NodeDown None NonZeroExitCode OutOfMemory PartitionConfig PartitionDown PartitionInactive "
            "PartitionNodeLimit PartitionTimeLimit Prolog QOSJobLimit QOSNotAllowed QOSResourceLimit QOSTimeLimit "
            "QOSUsageThreshold RaisedSignal ReqNodeNotAvail Reservation ReservationDeleted SchedDefer SystemFailure "
            "TimeLimit WaitingForScheduling";
        for (const QString& reason : reasons.split(' ')) {
            const std::optional<WaitExplanation> meaning = meaningOfReason(reason.toStdString(), "1");
            QVERIFY2(meaning && !meaning->unblock.empty() && !limitNamedBy(reason.toStdString()), qPrintable(reason));
        }
    }

    void readsTheFamiliesOfLimits_data() {
        QTest::addColumn<QString>("words");
        QTest::addColumn<bool>("modelled");
        QTest::newRow("QOSGrpCpuLimit") << "QOS's limit on CPUs for all its jobs" << true;
        QTest::newRow("AssocGrpGRES") << "account's limit on GPUs or other generic resources for all" << true;
        QTest::newRow("AssocMaxJobsLimit") << "account's limit on running jobs for each user" << true;
        QTest::newRow("MaxNodePerAccount") << "QOS's limit on nodes for each account" << true;
        QTest::newRow("AssocMaxMemPerJob") << "account's limit on memory for one job" << true;
        QTest::newRow("QOSMaxCpuPerNode") << "limit on CPUs for one node" << false;
        QTest::newRow("QOSMaxWallDurationPerJobLimit") << "limit on run time for one job" << false;
        QTest::newRow("AssocGrpCPURunMinutesLimit") << "limit on CPUs multiplied by time" << false;
        QTest::newRow("QOSMaxSubmitJobPerUserLimit") << "limit on submitted jobs for each user" << false;
        QTest::newRow("QOSMinGRES") << "below its QOS's minimum of GPUs" << false;
        QTest::newRow("QOSGrpUnknown") << "limit on a resource" << false;
    }

    void readsTheFamiliesOfLimits() {
        QFETCH(QString, words);
        QFETCH(bool, modelled);
        const std::optional<LimitReason> limit = limitNamedBy(QTest::currentDataTag());
        QVERIFY(limit);
        QVERIFY2(limit->explanation.why.contains(words.toStdString()), limit->explanation.why.c_str());
        QCOMPARE(limit->counted.has_value(), modelled);
    }
};

SIGNALBOX_SUITE(QueueSentencesTest)
#include "queue_sentences_test.moc"
