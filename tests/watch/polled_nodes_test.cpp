#include "tests/support/suite.h"
#include "tests/watch/polled_queue.h"

using namespace signalbox;
using namespace signalbox::test;

/// What a watch makes of nodes, rules and what a site hides, with scripts that stand for Slurm.
class PolledNodesTest : public QObject {
    Q_OBJECT

    static void setSecondNode(const PolledQueue& site, std::string_view values) {
        site.setAnswer("node", fmt::format("NodeName=n1 CPUTot=4 State=IDLE Partitions=main\n"
                                           "NodeName=n2 CPUTot=4 Partitions=main {}\n",
                                           values));
    }

private Q_SLOTS:
    void readsANodesState_data() {
        using enum NodeStatus::State;
        QTest::addColumn<int>("state");
        for (const auto& [values, state] : {std::pair("State=IDLE+PLANNED", Idle),
                                            {"State=MIXED", Mixed},
                                            {"State=ALLOCATED+RESERVED", Allocated},
                                            {"State=MIXED+DRAIN", Draining},
                                            {"State=IDLE+DRAIN", Drained},
                                            {"State=DOWN+DRAIN+NOT_RESPONDING", Down},
                                            {"State=IDLE+MAINTENANCE+RESERVED", Reserved},
                                            {"State=IDLE+CLOUD+POWERED_DOWN", PoweredDown},
                                            {"State=IDLE+NOT_RESPONDING", Unknown},
                                            {"State=IDLE Comment=was\nState=DOWN", Idle}}) {
            QTest::newRow(QByteArray(values).replace('\n', "\\n").constData()) << static_cast<int>(state);
        }
    }
    void readsANodesState() {
        PolledQueue site;
        setSecondNode(site, QByteArray(QTest::currentDataTag()).replace("\\n", "\n").toStdString());
        site.history = {};
        site.poll(10, {});
        QTEST(static_cast<int>(site.log.status.nodes.at(1).state), "state");
    }

    void downTimeHasItsBeginningAndItsEnd() {
        PolledQueue site;
        setSecondNode(site, "State=MIXED+DRAIN AllocTRES=cpu=2,mem=1G,gres/gpu=1 Reason=disk | fan [root@1750000004]");
        site.poll(10, {});
        QCOMPARE(site.closures(), "disk | fan n2 4 -");
        const NodeStatus expected{"n2",
                                  NodeStatus::State::Draining,
                                  "MIXED+DRAIN",
                                  "disk | fan",
                                  {Cpus::of(2), mebibytes(1024), Gpus::of(1)}};
        QVERIFY(site.log.status.nodes.at(1) == expected);
        setSecondNode(site, "State=DOWN");
        site.poll(40, {});
        site.poll(70, {});
        QCOMPARE(site.closures(), "disk | fan n2 4 40, no reason given n2 40 -");
        setSecondNode(site, "State=IDLE");
        site.poll(100, {});
        // Accounting has the exact times.
        site.setAnswer("db-events",
                       "NodeName|TimeStart|TimeEnd|State|Reason\nn2|1750000004|1750000031|DRAIN|disk | fan\n");
        site.restart();
        site.poll(130, {});
        const std::shared_ptr<const ClusterRules> rules = site.log.scenario.rules;
        site.poll(160, {});
        QCOMPARE(site.closures(), "disk | fan n2 4 31, no reason given n2 40 100");
        QVERIFY(site.log.scenario.rules == rules);
    }

    void reservationsStayOnceTheyHaveBegun() {
        PolledQueue site;
        site.setAnswer("reservation", "ReservationName=class StartTime=1750000005 EndTime=1750000900 Nodes=n1\n"
                                      "ReservationName=repair StartTime=1750000500 EndTime=1750000600 Nodes=n[1-2]\n");
        site.poll(10, {});
        QCOMPARE(site.closures(), "class n1 5 900, repair n1+n2 500 600");
        site.setAnswer("reservation", "No reservations in the system\n");
        site.poll(40, {});
        QCOMPARE(site.closures(), "class n1 5 40");
    }

    void readsPartitionsAndKeepsAccountsThroughAnOutage() {
        PolledQueue site;
        site.configure("DefMemPerCPU = 100");
        site.setAnswer("partition",
                       "PartitionName=main AllowAccounts=ALL DenyQos=low MaxNodes=UNLIMITED MaxTime=30 "
                       "Nodes=n[1-2] State=UP DefMemPerNode=UNLIMITED\n"
                       "PartitionName=big AllowAccounts=a,b MaxNodes=2 Nodes=n2 State=DRAIN DefMemPerNode=500\n");
        site.poll(10, {{.id = "1", .limit = "NOT_SET"}});
        const std::vector<PartitionStatus> expected{
            {.name = "main", .memoryPerCpu = mebibytes(100), .deniedQos = {"low"}},
            {.name = "big",
             .state = "DRAIN",
             .mostNodes = 2,
             .memoryPerNode = mebibytes(500),
             .allowedAccounts = {"a", "b"}}};
        QVERIFY(site.log.status.partitions == expected);
        QCOMPARE(site.workload().rows().front().timeLimit, std::chrono::minutes(30));
        site.refuse("sacctmgr", "*", "Connection refused");
        site.restart();
        site.poll(40, {});
        QCOMPARE(site.log.scenario.rules->qos.at(0).name, "normal");
    }

    void guessesNodesThatAreHidden() {
        PolledQueue site;
        site.configure("PrivateData = jobs,nodes,partitions,reservations,usage");
        site.refuse("scontrol", "*node", "slurm_load_node error: Access/permission denied");
        const auto endpoint = [&] { return site.log.scenario.endpoints.at(0).declared; };
        site.poll(10, {});
        QVERIFY(endpoint().nodes == 2 && endpoint().perNode.cpus == Cpus::of(4) && !endpoint().cpusGiven);
        QVERIFY(site.log.status.othersHidden && site.log.status.nodes.empty());
        for (const char* word : {"=jobs", "=nodes", "=reservations", "=usage", "the partitions' totals"}) {
            QVERIFY2(site.blindSpots().contains(word), word);
        }

        site.refuse("scontrol", "*partition", "Access/permission denied");
        site.setAnswer("node", "NodeName=n1 CPUTot=4 State=IDLE\n");
        site.restart();
        site.poll(20, {{.id = "1", .partition = "big"}});
        QVERIFY(endpoint().cpusGiven && endpoint().partitions == std::vector<std::string>{"big"});

        site.refuse("scontrol", "*node|*partition", "Access/permission denied");
        site.restart();
        site.poll(40, {});
        QVERIFY(!endpoint().cpusGiven && site.blindSpots().contains("=partitions"));
        // An operator sees every job.
        site.poll(70, {{.id = "1", .state = "RUNNING", .start = 50, .user = "bob", .cpus = 3, .hosts = "n7"}});
        QVERIFY(endpoint().access.hosts.at(0) == "n7" && endpoint().perNode.cpus == Cpus::of(3) &&
                !site.log.status.othersHidden);
    }
};

SIGNALBOX_SUITE(PolledNodesTest)
#include "polled_nodes_test.moc"
