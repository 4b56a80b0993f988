#include "core/watch/other_cluster.h"
#include "tests/support/suite.h"
#include "tests/watch/polled_queue.h"

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

constexpr const char* fussySacct =
    "case $* in *Exclusive*) echo 'Invalid field requested: \"Exclusive\"' >&2; exit 1 ;;\n"
    "-a*) echo 'Access/permission denied' >&2; exit 1; esac\n"
    "test $(($(/bin/date -d ${5#*=} +%s) - $(/bin/date -d ${4#*=} +%s))) -le 14400 ||\n"
    "{ echo 'Too wide of a date range in query' >&2; exit 1; }";

/// How a watch gets through failures and breaks, with scripts that stand for Slurm.
class PolledFaultsTest : public QObject {
    Q_OBJECT

    const std::vector<FakeJob> two{{"1", "RUNNING", 0, 5}, {.id = "2", .dependency = "afterok:1(unfulfilled)"}};
    /// How they ended, and a job that came and went.
    const std::vector<FakeJob> endings{
        {"1", "COMPLETED", 0, 5, 500}, {"2", "FAILED", 0, 500, 600, 500}, {"3", "COMPLETED", 7000, 7000, 7100}};
    static constexpr const char* wholeHistory = "1 COMPLETED 0 5 500, 2 FAILED 500 500 600, 3 COMPLETED 7000 7000 7100";

private Q_SLOTS:
    void aFailedPollChangesNothing() {
        PolledQueue site;
        site.poll(10, two);
        site.refuse("squeue", "*", "Unable to contact slurm controller");
        std::ignore = site.takeCalls();
        QVERIFY(site.failure(40, {}).contains("Unable to contact"));
        QCOMPARE(site.takeCalls().count('\n'), 1);
        site.precede("squeue", "printf '1|cut short'; exit");
        QVERIFY(site.failure(50, {}).contains("cannot be read"));
        site.precede("squeue", "");
        site.refuse("scontrol", "*node", "Socket timed out");
        QVERIFY(site.failure(60, {}).contains("Socket timed out"));
        site.precede("scontrol", "");
        site.configure("ClusterName = other");
        site.restart();
        QVERIFY_THROWS_EXCEPTION(OtherCluster, site.poll(70, {}));
    }

    void aHungQueueFailsThePollAndHungAccountingDoesNot() {
        PolledQueue site;
        site.poll(10, two);
        site.precede("timeout", R"(if test -e "$here/hung-$2"; then set -- 0.1 sleep 600; fi)");
        site.setAnswer("hung-sacct", "");
        site.poll(40, two);
        QVERIFY2(site.blindSpots().contains("sacct did not finish"), qPrintable(site.blindSpots()));
        site.setAnswer("hung-squeue", "");
        QVERIFY(site.failure(70, two).contains("squeue did not finish"));
    }

    void aPollCanBeStopped() {
        PolledQueue site;
        site.precede("scontrol", "sleep 2");
        QVERIFY_THROWS_EXCEPTION(EnvironmentError, site.source->poll(site.log, site.history, [] { return true; }));
        QCOMPARE(site.log.status.polledAt, never);
    }

    void aQueueThatIsBrieflyEmptyEndsNothing() {
        PolledQueue site;
        site.poll(10, two);
        site.poll(40, {});
        site.poll(70, {});
        QCOMPARE(site.jobs(), "1 RUNNING 0 5 10, 2 PENDING 0 - -");
        QCOMPARE(site.queue(), "2 after 1");
        site.poll(100, two);
        // The same after the controller has been away for long.
        site.poll(2000, {});
        QCOMPARE(site.jobs(), "1 RUNNING 0 5 100, 2 PENDING 0 - -");
        site.poll(2030, two);
        QCOMPARE(site.jobs(), "1 RUNNING 0 5 2030, 2 PENDING 0 - -");
        QCOMPARE(site.gaps(), "");
    }

    void accountingFillsABreak_data() {
        QTest::addColumn<bool>("restarts");
        QTest::newRow("a suspend") << false;
        QTest::newRow("a new process") << true;
    }
    void accountingFillsABreak() {
        QFETCH(bool, restarts);
        PolledQueue site;
        site.poll(10, two);
        site.setAccounted(endings);
        if (restarts) {
            site.restart();
        }
        site.poll(30'000, {});
        QCOMPARE(site.jobs(), wholeHistory);
        QCOMPARE(site.gaps(), "");
    }

    void aGapIsMarkedUntilAccountingIsBack_data() { accountingFillsABreak_data(); }
    void aGapIsMarkedUntilAccountingIsBack() {
        QFETCH(bool, restarts);
        PolledQueue site;
        site.poll(10, two);
        site.refuse("sacct", "*", "Connection refused");
        site.poll(30'000, {});
        site.poll(30'030, {});
        QCOMPARE(site.jobs(), "1 ? 0 5 10, 2 ? 0 - -");
        QVERIFY(!site.workload().recordings.front().exitCode && site.blindSpots().contains("Connection refused"));
        QCOMPARE(site.gaps(), "10 30000");
        site.precede("sacct", "");
        site.setAccounted(endings);
        if (restarts) {
            site.restart();
        }
        site.poll(30'060, {});
        QCOMPARE(site.jobs(), wholeHistory);
        QCOMPARE(site.gaps() + site.blindSpots(), "");
    }

    void accountingThatLagsIsAskedAgain() {
        PolledQueue site;
        site.poll(10, two);
        site.poll(30'000, {});
        site.poll(30'030, {});
        QCOMPARE(site.gaps(), "10 30000");
        site.setAccounted(endings);
        site.poll(30'060, {});
        QCOMPARE(site.jobs(), wholeHistory);
        QCOMPARE(site.gaps(), "");
    }

    void historyComesOnceAccountingAnswers() {
        PolledQueue site;
        site.setAccounted(endings);
        site.refuse("sacct", "*", "Connection refused");
        site.poll(30'000, {});
        QCOMPARE(site.timeText(*site.workload().periodStart), "29700");
        site.precede("sacct", "");
        site.poll(30'030, {});
        QCOMPARE(site.jobs(), wholeHistory);
        QCOMPARE(site.timeText(*site.workload().periodStart), "0");
    }

    void adaptsToWhatSacctRefuses() {
        PolledQueue site;
        site.setAccounted(endings);
        site.precede("sacct", fussySacct);
        site.poll(30'000, {});
        QCOMPARE(site.jobs(), wholeHistory);
        QVERIFY2(site.blindSpots().startsWith("Accounting shows only your own jobs"), qPrintable(site.blindSpots()));
        site.poll(40'000, {});
        QCOMPARE(site.gaps(), "30000 40000");
    }

    void withoutAccountingOnlySqueueIsBelieved() {
        PolledQueue site;
        site.configure("AccountingStorageType = (null)");
        site.poll(10, two);
        site.poll(40, {{"1", "COMPLETED", 0, 5, 20}, {"2", "RUNNING", 0, 21, -1, 20}});
        QCOMPARE(site.gaps(), "");
        site.poll(1000, {});
        site.poll(1030, {});
        QCOMPARE(site.jobs(), "1 COMPLETED 0 5 20, 2 ? 20 21 40");
        QCOMPARE(site.gaps(), "40 1000");
        QVERIFY(site.blindSpots().startsWith("The cluster has no accounting") && !site.takeCalls().contains("sacct"));
    }
};

SIGNALBOX_SUITE(PolledFaultsTest)
#include "polled_faults_test.moc"
