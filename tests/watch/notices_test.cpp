#include "tests/support/suite.h"
#include "tests/watch/staged_cluster.h"

using namespace signalbox;
using namespace std::chrono_literals;
using test::StagedCluster;

namespace {

QString noticesAfter(StagedCluster& cluster, Duration delay = 30s) {
    QStringList texts;
    for (const std::string& text : cluster.poll(delay)) {
        texts << QString::fromStdString(text);
    }
    return texts.join(" | ");
}

/// Three of main's four nodes are full, and n4 is idle.
void leaveOneNodeIdle(StagedCluster& cluster) {
    cluster.run({.id = "1", .cpus = 24, .nodes = 3, .limit = 48h}, "n[1-3]");
    for (NodeStatus& node : std::span(cluster.status.nodes).first(3)) {
        node.state = NodeStatus::State::Allocated;
        node.allocated.cpus = Cpus::of(8);
    }
}

} // namespace

class NoticesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void tellsOfMyJobsOnceAndNotOfHistory() {
        StagedCluster cluster;
        cluster.run({.id = "1", .user = "me"}, "n1");
        cluster.end("1");
        cluster.run({.id = "2", .user = "me"}, "n1");
        cluster.submit({.id = "3", .user = "me"});
        cluster.submit({.id = "4", .user = "me"});
        QCOMPARE(noticesAfter(cluster, 5min), "");

        cluster.end("2", RecordedState::Failed, 3);
        cluster.start("3", "n2");
        cluster.run({.id = "5"}, "n3");
        QCOMPARE(noticesAfter(cluster), "Your job 2 (work) failed after 5 min, with exit status 3. | "
                                        "Your job 3 (work) started on n2, after waiting 5 min.");
        QCOMPARE(noticesAfter(cluster), "");

        cluster.end("4", RecordedState::Cancelled);
        cluster.restartWatch();
        QCOMPARE(noticesAfter(cluster), "Your job 4 (work) left the queue without starting.");
        cluster.restartWatch();
        QCOMPARE(noticesAfter(cluster), "");
    }

    void aJobThatCameAndWentBetweenPollsHasOnlyEnded() {
        StagedCluster cluster;
        cluster.poll();
        cluster.run({.id = "1", .user = "me"}, "n1");
        cluster.now += 4s;
        cluster.end("1");
        QCOMPARE(noticesAfter(cluster), "Your job 1 (work) completed after 4 s.");
    }

    void doesNotGuessHowAJobEndedUnseen() {
        StagedCluster cluster;
        cluster.submit({.id = "1", .user = "me"});
        cluster.poll();
        cluster.end("1", RecordedState::Unknown);
        QCOMPARE(noticesAfter(cluster, 1h), "Your job 1 (work) has left the queue. How it ended is not known.");
    }

    void anArrayStartsOnceAndEndsOnce() {
        StagedCluster cluster;
        for (const char* id : {"9_0", "9_1", "9_2"}) {
            cluster.submit({.id = id, .user = "me"});
        }
        cluster.poll();
        cluster.start("9_0", "n1");
        QCOMPARE(noticesAfter(cluster), "Your job 9 (work) started.");
        cluster.end("9_0");
        cluster.start("9_1", "n1");
        cluster.start("9_2", "n2");
        QCOMPARE(noticesAfter(cluster), "");
        cluster.end("9_1", RecordedState::Timeout);
        cluster.end("9_2", RecordedState::Requeued);
        cluster.run({.id = "9_2", .user = "me"}, "n3");
        QCOMPARE(noticesAfter(cluster), "");
        cluster.end("9_2");
        QCOMPARE(noticesAfter(cluster), "Your job 9 (work) ended: 2 completed and 1 timed out.");
    }

    void aBurstIsOneNoticeAndOnlyTheLatestAreKept() {
        StagedCluster cluster;
        cluster.poll();
        for (const char* id : {"1", "2", "3", "4", "5"}) {
            cluster.run({.id = id, .user = "me", .cpus = 1}, "n1");
        }
        QCOMPARE(noticesAfter(cluster), "Your jobs 1 (work), 2 (work), 3 (work) and 2 more started.");
        for (int id = 10; id < 70; ++id) {
            cluster.run({.id = std::to_string(id), .user = "me"}, "n2");
            cluster.end(std::to_string(id));
            QCOMPARE(cluster.poll().size(), 1U);
        }
        QCOMPARE(cluster.watch().log().status.notices.size(), 50U);
        QCOMPARE(cluster.watch().log().status.notices.back().serial, 61U);
    }

    void tellsOfNodesAsTheyGoDown() {
        using enum NodeStatus::State;
        StagedCluster cluster;
        std::vector<NodeStatus>& nodes = cluster.status.nodes;
        nodes[0].state = Down;
        QCOMPARE(noticesAfter(cluster), "");
        nodes[1] = {.name = "n2", .state = Draining, .reason = "bad fan"};
        QCOMPARE(noticesAfter(cluster), "Node n2 was drained: bad fan.");
        nodes[1].state = Drained;
        QCOMPARE(noticesAfter(cluster), "");
        nodes[2].state = nodes[3].state = Down;
        QCOMPARE(noticesAfter(cluster), "Nodes n3 and n4 went down.");
    }

    void tellsOnceOfCpusThatStayIdleWhileJobsWait() {
        StagedCluster cluster;
        leaveOneNodeIdle(cluster);
        cluster.submit({.id = "2", .cpus = 4});
        QCOMPARE(noticesAfter(cluster, 5min), "");
        QCOMPARE(noticesAfter(cluster, 5min), "");
        QCOMPARE(noticesAfter(cluster, 5min), "In the partition main, 8 of 32 CPUs are idle while 1 job that would fit "
                                              "there waits. It has been so for 10 min.");
        cluster.restartWatch();
        for (int poll = 0; poll < 6; ++poll) {
            QCOMPARE(noticesAfter(cluster, 1h), "");
        }
    }

    void jobsThatCouldNotUseIdleCpusRaiseNoAlarm() {
        StagedCluster cluster;
        leaveOneNodeIdle(cluster);
        cluster.submit({.id = "2", .cpus = 16, .nodes = 2}, "Resources");
        cluster.submit({.id = "3"}, "QOSMaxCpuPerUserLimit");
        cluster.submit({.id = "4"}, "JobHeldUser").hold = QueueEntry::Hold::Held;
        cluster.submit({.id = "5"}, "Dependency").hold = QueueEntry::Hold::Dependency;
        for (int poll = 0; poll < 3; ++poll) {
            QCOMPARE(noticesAfter(cluster, 10min), "");
        }
        cluster.submit({.id = "6"});
        cluster.status.nodes[3].state = NodeStatus::State::Reserved;
        for (int poll = 0; poll < 3; ++poll) {
            QCOMPARE(noticesAfter(cluster, 10min), "");
        }
    }
};

SIGNALBOX_SUITE(NoticesTest)
#include "notices_test.moc"
