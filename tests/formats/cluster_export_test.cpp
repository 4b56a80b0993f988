#include "core/formats/overrides.h"
#include "core/formats/transforms.h"
#include "core/model/quantities.h"
#include "tests/formats/loading.h"

#include <fmt/ranges.h>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

class ClusterExportTest : public QObject {
    Q_OBJECT

    /// Its first job arrives at 2024-05-02T09:00:00, which in UTC is 1714640400.
    static constexpr std::string_view log =
        "JobID|User|Partition|Submit|Start|End|State|NNodes|NCPUS|Timelimit|NodeList|Constraints\n"
        "1|ann|main|2024-05-02T09:00:00|2024-05-02T09:00:00|2024-05-02T09:30:00|COMPLETED|1|2|01:00:00|n1|fast\n"
        "2|ann|main|2024-05-02T09:10:00|2024-05-02T09:10:00|2024-05-02T11:00:00|COMPLETED|2|4|Partition_Limit|n[1-2]|\n"
        "3|bob|main|2024-05-02T09:20:00|None|2024-05-02T10:30:00|CANCELLED|1|4|01:00:00|None assigned|\n"
        "4|bob|big|2024-05-02T10:30:00|2024-05-02T11:00:00|2024-05-02T12:00:00|FAILED|1|8|01:00:00|n10|old\n";

    struct Export : Scratch {
        explicit Export(std::initializer_list<std::pair<std::string_view, std::string_view>> files = {}) {
            write("sacct.txt", log);
            for (const auto& [name, text] : files) {
                write(name, text);
            }
        }
        [[nodiscard]] LoadedScenario load(std::vector<std::string> overrides = {}) const {
            return loadScenario({.scenario = path(), .overrides = std::move(overrides)});
        }
    };

    static QString closuresOf(const LoadedScenario& loaded) {
        QStringList lines;
        for (const NodeClosure& each : loaded.scenario.rules->closures) {
            lines << fmt::format("{} {} {} {} {}", each.kind == NodeClosure::Kind::Down ? "down" : "reserved",
                                 each.name, fmt::join(each.nodes, ","), toSeconds(each.from),
                                 each.to == never ? -1 : toSeconds(each.to))
                         .c_str();
        }
        return lines.join('\n');
    }

    static QString unmodelledOf(const LoadedScenario& loaded) {
        return fmt::format("{}", fmt::join(loaded.notes.ignored, "\n")).c_str();
    }

    static QString namesOf(const Workload& tasks) {
        QStringList names;
        for (const TaskId id : tasks.rows().ids()) {
            names << tasks.name(id).c_str();
        }
        return names.join(' ');
    }

private Q_SLOTS:
    void slurmsFirstEstimatesGoToTheLivesThatWaited() {
        const Export folder{{"sacct.txt", "JobID|Submit|Start|End|State|NCPUS|NodeList\n"
                                          "7|1714640400|1714640410|1714640420|REQUEUED|1|n1\n"
                                          "7|1714640420|1714640500|1714640600|COMPLETED|1|n1\n"
                                          "8_1|1714640400|1714640400|1714640600|COMPLETED|1|n1\n"},
                            {"slurm-estimates.csv", "job,asked_at,estimated_start\n"
                                                    "7,1714640405,1714640450\n7,1714640401,1714640460\n"
                                                    "7,1714640430,1714640700\n8_1,1714640400,N/A\n"
                                                    "9,1714640400,1714640400\n"}};
        const LoadedScenario loaded = folder.load();
        const IdVector<TaskId, Recording>& recordings = loaded.scenario.workload->recordings;
        QCOMPARE(recordings.at(0).estimatedStart, timeAt(60));
        QCOMPARE(recordings.at(1).estimatedStart, timeAt(300));
        QCOMPARE(recordings.at(2).estimatedStart, never);
        QVERIFY(fmt::format("{}", fmt::join(loaded.notes.warnings, ""))
                    .contains("skipped 1 row: the log has no such job."));
        for (const char* damaged : {"job,start\n7,1714640450\n", "job,asked_at,estimated_start\n7,soon,1714640450\n"}) {
            folder.write("slurm-estimates.csv", damaged);
            QVERIFY_THROWS_EXCEPTION(InputError, (void)folder.load());
        }
    }

    void aReasonMayHoldSeparatorsAndLineBreaks() {
        const Export folder{{"nodes.txt", "NodeName=n1 CPUTot=4 State=IDLE\nNodeName=n2 CPUTot=4 State=IDLE+DRAIN "
                                          "Reason=ask [bob@site] [root@2024-05-02T09:20:00]   or ann\n"},
                            {"events.txt", "NodeName|TimeStart|TimeEnd|State|Reason\n"
                                           "n1|2024-05-02T09:01:00|2024-05-02T09:02:00|DRAIN|disk | fan\nand more\n"}};
        QCOMPARE(closuresOf(folder.load()), "down disk | fan n1 60 120\ndown ask [bob@site] n2 1200 -1");
    }

    void aLogAloneGivesGuessedNodes() {
        const Export folder;
        const LoadedScenario loaded = folder.load();
        QCOMPARE(recognizeFile(folder.path()).name, "cluster-export");
        QCOMPARE(loaded.scenario.strategy, "slurm");
        QCOMPARE(namesOf(*loaded.scenario.workload), "1 2 3 4");
        QVERIFY(!loaded.scenario.workload->periodStart);
        QVERIFY(loaded.endpointsAssumed);
        QStringList nodes;
        for (const EndpointEntry& entry : loaded.scenario.endpoints) {
            nodes << fmt::format("{} {} {} {}", entry.declared.name, fieldText(entry, "cpus"),
                                 fieldText(entry, "partitions"), fieldText(entry, "features"))
                         .c_str();
        }
        QCOMPARE(nodes.join('|'), "n1 4 main fast|n2 2 main |n10 8 big old");
        for (const char* lost : {"nodes.txt, so 3 nodes were guessed", "qos.txt", "associations.txt", "events.txt"}) {
            VERIFY_CONTAINS(warningsOf(loaded), lost);
        }
    }

    void prioritiesKeepInStepWithTheController() {
        const Export folder{
            {"sacct.txt", "JobID|Submit|Start|Elapsed|State|NCPUS\n1|1700000000|1700000000|01:00|COMPLETED|1\n"},
            {"config.txt", "Configuration data as of 1700000100\nBOOT_TIME               = 1699999990\nClusterName     "
                           "        = c\nPriorityCalcPeriod      = 00:01:00\n"}};
        QCOMPARE(parseDuration(folder.load().scenario.settings.at("priority_calc_offset")), fromSeconds(50));
    }

    void settingsAndPartitions() {
        const Export folder{{"slurm.conf", "SchedulerType=sched/builtin\nPreemptType=preempt/qos\nPreemptMode=REQUEUE\n"
                                           "SchedulerParameters=bf_window=90,bf_interval=45,bf_max_job_user=3,defer\n"
                                           "PriorityFlags=MAX_TRES,CALCULATE_RUNNING\nPriorityWeightTRES=CPU=10,Mem=5\n"
                                           "NodeName=n[1-2],n10 CPUs=8\nPartitionName=DEFAULT MaxTime=2-0\n"
                                           "PartitionName=main Nodes=n[1-2] LLN=YES QOS=small PreemptMode=CANCEL\n"
                                           "PartitionName=big Nodes=n10 OverSubscribe=EXCLUSIVE Priority=7 MaxNodes=1 "
                                           "PreemptMode=REQUEUE\n"}};
        const LoadedScenario loaded = folder.load({"bf_interval=1m"});
        const Settings expected{{"backfill", "false"},
                                {"preempt_type", "qos"},
                                {"preempt_mode", "requeue"},
                                {"bf_window", "90m"},
                                {"bf_interval", "1m"},
                                {"bf_max_job_user", "3"},
                                {"priority_flags", "MAX_TRES"},
                                {"priority_weight_tres", "CPU=10,Mem=5"},
                                {"priority_weight_age", "0"},
                                {"priority_weight_size", "0"},
                                {"priority_weight_fairshare", "0"}};
        QVERIFY(loaded.scenario.settings == expected);
        const std::vector<PartitionRules> partitions{
            {.name = "main", .leastLoaded = true, .preemptMode = PreemptMode::Cancel, .qos = "small", .maxTime = 48h},
            {.name = "big", .tier = 7, .jobFactor = 7, .wholeNodes = true, .maxTime = 48h}};
        QVERIFY(loaded.scenario.rules->partitions == partitions);
        QCOMPARE(loaded.scenario.workload->rows()[TaskId(1)].timeLimit, Duration(48h));
        VERIFY_CONTAINS(unmodelledOf(loaded),
                        "PriorityFlags=CALCULATE_RUNNING\nSchedulerParameters=defer\nPartition big: MaxNodes=1\n");
    }

    void aTopologyChangesHowNodesAreChosen() {
        const LoadedScenario tree =
            Export{{"slurm.conf", "TopologyPlugin=topology/tree\nSelectType=select/cons_res\n"}}.load();
        QCOMPARE(tree.scenario.settings.at("node_selection"), "best-fit");
        VERIFY_CONTAINS(unmodelledOf(tree), "under one switch");
        const Export newer{{"slurm.conf", "TopologyPlugin=topology/tree\nSelectType=select/cons_tres\n"}};
        QCOMPARE(newer.load().scenario.settings.at("node_selection"), "first-fit");
    }

    void limitsInNewAndOldColumns() {
        using Scope = UsageLimit::Scope;
        using Counted = UsageLimit::Counted;
        const Export folder{{"qos.txt", "Name|Priority|Preempt|Flags|MaxTRESPU|MaxJobsPA|MaxWall|\n"
                                        "high|10|low,normal|OverPartQOS|cpu=2K,mem=1G,billing=5|3|1-00:00:00|\n"},
                            {"associations.txt",
                             "Cluster|Account|User|Par Name|Share|GrpCPUs|MaxJobs\n"
                             "a|lab|||5|1|\nb|root|||1||\nb|lab||root|parent|16|\nb|lab|ann||2||4\n"},
                            {"slurm.conf", "ClusterName=b\n"}};
        const LoadedScenario loaded = folder.load();
        const Qos high{.name = "high",
                       .priority = 10,
                       .preempts = {"low", "normal"},
                       .overridesPartition = true,
                       .limits = {{Scope::PerUser, Counted::Cpus, 2048},
                                  {Scope::PerUser, Counted::Memory, 0x1p30},
                                  {Scope::PerAccount, Counted::Jobs, 3}}};
        QVERIFY(loaded.scenario.rules->qos == std::vector{high});
        const std::vector<Association> associations{
            {.account = "root"},
            {.account = "lab", .parent = "root", .shares = std::nullopt, .limits = {{Scope::Group, Counted::Cpus, 16}}},
            {.account = "lab", .user = "ann", .shares = 2, .limits = {{Scope::PerUser, Counted::Jobs, 4}}}};
        QVERIFY(loaded.scenario.rules->associations == associations);
        VERIFY_CONTAINS(unmodelledOf(loaded), "MaxWall of the QOS high\nThe limit on billing of the QOS high");

        folder.write("slurm.conf", "ClusterName=b\nAccountingStorageEnforce=associations,qos\n");
        const ClusterRules unenforced = *folder.load().scenario.rules;
        QVERIFY(unenforced.qos.at(0).limits.empty() && unenforced.associations.at(1).limits.empty());
    }

    void closuresAreOnTheRunsClock() {
        const Export folder{
            {"reservations.txt", "Name|TimeStart|TimeEnd|NodeName\n"
                                 "class|2024-05-02T09:10:00|2024-05-02T09:20:00|n[1-2]\n"
                                 "class|2024-05-02T09:20:00|2024-05-02T09:30:00|n[1-2]\n"
                                 "past|2024-05-01T09:00:00|2024-05-01T10:00:00|n1\n"},
            {"events.txt", "NodeName|TimeStart|TimeEnd|Reason|State\n|2024-05-01T09:00:00|Unknown|Registered TRES|\n"
                           "n2|2024-05-01T09:00:00|2024-05-02T09:01:00|fan|or disk|DOWN*\n"
                           "n1|2024-05-02T09:00:00|2024-05-02T10:00:00|Powered down|IDLE~\n"},
            {"nodes.txt", "NodeName=n1 CPUTot=4 State=IDLE\nNodeName=n2 CPUTot=4 State=IDLE\n"
                          "NodeName=n10 CPUTot=8 State=IDLE+DRAIN Reason=a=b [root@2024-05-02T11:30:00]\n"}};
        QCOMPARE(closuresOf(folder.load()),
                 "down fan|or disk n2 0 60\nreserved class n1,n2 600 1800\ndown a=b n10 9000 -1");

        folder.write("events.txt", "NodeName|Start|End\nn1|1714640460|1714640520\n");
        VERIFY_CONTAINS(warningsOf(folder.load()), "may be hours off");
        folder.write("period.txt", "TimeZone=UTC\n");
        VERIFY_CONTAINS(closuresOf(folder.load()), "down  n1 60 120");
    }

    void aPeriodKeepsTheJobsThatWereThereAsItBegan() {
        const Export folder;
        for (const char* from : {"window.from=1h", "window.from=2024-05-02T10:00"}) {
            const Workload tasks = *folder.load({from}).scenario.workload;
            QCOMPARE(namesOf(tasks), "2 3 4");
            QCOMPARE(tasks.periodStart, Time(1h));
            QCOMPARE(tasks.recordings[TaskId(0)].host, "n1,n2");
        }
        QCOMPARE(namesOf(*folder.load({"window.from=1h", "whole_log=false"}).scenario.workload), "4");
        QCOMPARE(namesOf(*folder.load({"window.to=2024-05-02T09:15"}).scenario.workload), "1 2");
        VERIFY_REFUSED(folder.load({"window.from=2024-13-45"}), "is not a date");
        VERIFY_REFUSED(loadText("id,duration\na,1\n", {"window.from=2024-05-02"}), "has no dates");

        folder.write("period.txt", "From=2024-05-02T10:00:00\n");
        const std::shared_ptr<const Workload> tasks = folder.load().scenario.workload;
        QCOMPARE(tasks->periodStart, Time(1h));
        const std::shared_ptr<const Workload> doubled = scaleLoad(*tasks, 2);
        QCOMPARE(doubled->rows()[TaskId(0)].arrival, Time(1h));
        QCOMPARE(doubled->rows()[TaskId(0)].truth.duration, Duration(1h));
        QCOMPARE(doubled->rows()[TaskId(2)].arrival, Time(75min));
    }

    void standsForTheTraceOrTheEndpointsAndIsSaved() {
        const Export folder{{"qos.txt", "Name|MaxJobsPU\nnormal|4\n"}, {"slurm.conf", "NodeName=n[1-2] CPUs=8\n"}};
        const Scratch scratch;
        const LoadedScenario whole = folder.load({"endpoints.n1-n2.cpus=16"});
        QVERIFY(*loadScenario({.trace = folder.path()}).scenario.rules == *whole.scenario.rules);

        const Scenario others =
            loadScenario({.endpoints = folder.path(), .trace = scratch.write("t.csv", "id,duration\na,1\n")}).scenario;
        QVERIFY(others.workload->size() == 1 && others.endpoints.at(0).declared.nodes == 2 &&
                others.rules->qos.size() == 1);
        const Scenario moved =
            loadScenario({.scenario = folder.path(), .endpoints = scratch.write("e.csv", "name,cpus\nnew,64\n")})
                .scenario;
        QVERIFY(moved.endpoints.at(0).declared.name == "new" && moved.rules->qos.size() == 1);

        saveScenario(whole.scenario, scratch.path("saved.yaml"), {.trace = whole.trace, .format = whole.traceFormat});
        const Scenario saved = loadScenario({.scenario = scratch.path("saved.yaml")}).scenario;
        QVERIFY(*saved.rules == *whole.scenario.rules && saved.endpoints == whole.scenario.endpoints);
        QCOMPARE(saved.workload->size(), 4);
    }

    void rulesAreWrittenOutWhenTheTasksAreNoLongerTheExports() {
        const Export folder{
            {"qos.txt", "Name|Preempt|PreemptMode|MaxTRESPU|MaxWall\nhigh|a,b|cancel|mem=1G|1:00\n"},
            {"associations.txt", "Account|ParentName|Share|GrpJobs\nlab|root|parent|0\n"},
            {"events.txt", "NodeName|Start|End|Reason\nn1|2024-05-02T09:10:00|Unknown|fan: #2, no\n"},
            {"slurm.conf", "NodeName=n[1-2] CPUs=8\nPartitionName=main Nodes=ALL MaxTime=90 PriorityTier=0\n"}};
        const LoadedScenario loaded = folder.load();
        VERIFY_CONTAINS(warningsOf(loaded), "1 node that it does not describe, such as 'n10'");
        const Scratch scratch;
        saveScenario(loaded.scenario, scratch.path("saved.yaml"));
        QVERIFY(*loadScenario({.scenario = scratch.path("saved.yaml")}).scenario.rules == *loaded.scenario.rules);

        const std::string typed = "rules: {closures: [{kind: down, name: fan, nodes: 'n[1-2]', from: 1m, to: 2m}]}";
        QCOMPARE(closuresOf(loadScenario({.scenarioText = typed})), "down fan n1,n2 60 120");
        VERIFY_REFUSED(loadScenario({.scenarioText = "rules: {qos: [{name: a, priorty: 1}]}"}), "priority");
    }

    void damagedFilesAreNamed() {
        VERIFY_REFUSED((Export{{"qos.txt", "      Name   Priority\n---------- ----------\n"}}.load()),
                       "qos.txt:1: the header has no column 'name'");
        VERIFY_REFUSED((Export{{"qos.txt", "Name|GrpTRES\nq|cpu=many\n"}}.load()),
                       "qos.txt:2: grptres: 'cpu=many' is not a limit");
        VERIFY_REFUSED((Export{{"events.txt", "NodeName|TimeStart\nn1|soon\n"}}.load()),
                       "events.txt:2: timestart: 'soon' is not a date");
        VERIFY_REFUSED((Export{{"nodes.txt", "scontrol: command not found\n"}}.load()),
                       "nodes.txt: the file describes no");
        VERIFY_REFUSED((Export{{"period.txt", "TimeZone=Mars\n"}}.load()), "period.txt: there is no time zone");
        const Scratch nodesOnly;
        nodesOnly.write("slurm.conf", "NodeName=a\n");
        VERIFY_REFUSED(loadScenario({.scenario = nodesOnly.path()}), "has no sacct.txt");
    }

    void aRealExport() {
        REQUIRE_SHARED("traces/slurm-lab");
        const LoadedScenario loaded = loadScenario({.scenario = sharedPath("traces/slurm-lab")});
        QCOMPARE(loaded.scenario.name, "slurm-lab");
        QCOMPARE(loaded.scenario.workload->size(), 233);
        QCOMPARE(closuresOf(loaded), "reserved service n1,n2 398 518\ndown disk n5 717 848");
        QCOMPARE(unmodelledOf(loaded), "");
        QCOMPARE(loaded.scenario.settings.at("bf_window"), "1h");
        QCOMPARE(loaded.scenario.endpoints.back().declared.weight, 10U);
    }
};

SIGNALBOX_SUITE(ClusterExportTest)
#include "cluster_export_test.moc"
