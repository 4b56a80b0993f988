#include "core/formats/overrides.h"
#include "core/formats/text/hostlist.h"
#include "tests/formats/loading.h"

#include <fmt/ranges.h>

using namespace signalbox;
using namespace signalbox::test;

class ClustersTest : public QObject {
    Q_OBJECT

    /// A line for each endpoint: name, group, nodes, CPUs, memory, GPUs and partitions.
    static QString endpointsIn(const LoadedScenario& loaded) {
        QStringList lines;
        for (const EndpointEntry& endpoint : loaded.scenario.endpoints) {
            QStringList fields;
            for (const char* field : {"name", "group", "nodes", "cpus", "memory", "gpus", "partitions"}) {
                fields << QString::fromStdString(fieldText(endpoint, field));
            }
            lines << fields.join('|');
        }
        return lines.join('\n');
    }

private Q_SLOTS:
    void hostLists() {
        QCOMPARE(fmt::format("{}", fmt::join(formats::expandHostlist("n[098-100,7],r[1-2]g[1-2].x,solo", 100), " ")),
                 "n098 n099 n100 n7 r1g1.x r1g2.x r2g1.x r2g2.x solo");
        QCOMPARE(formats::firstHost("r[03,5]g[1-2],z"), "r03g1");
        for (const char* list : {"n[1-", "n[3-1]", "n[]", "n]", "n[a]"}) {
            VERIFY_REFUSED(formats::expandHostlist(list, 100), "is not a list of hosts");
        }
    }

    void slurmConf() {
        const Scratch scratch;
        scratch.write("gpu.conf", "NodeName=gpu-[01-02] CPUs=32 Gres=gpu:a100:3,gpu:t4:1,nic:2 Feature=big\n");
        const auto path =
            scratch.write("slurm.conf", "ClusterName=c # ours\n"
                                        "PriorityType=priority/multifactor\n"
                                        "PriorityWeightAge = 1000\n"
                                        "priorityweightfairshare=10000\n"
                                        "PriorityWeightQOS=500\n"
                                        "PriorityMaxAge=7-12\n"
                                        "PriorityDecayHalfLife=90\n"
                                        "PriorityFavorSmall=YES\n"
                                        "NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=2048\n"
                                        "NodeName=n[1-4] \\\n  State=UNKNOWN\n"
                                        "NodeName=DEFAULT RealMemory=5120 MemSpecLimit=1024\n"
                                        "Include /etc/elsewhere/gpu.conf\n"
                                        "Include absent.conf\n"
                                        "NodeName=login Procs=1\n"
                                        "NodeSet=accelerated Feature=big\n"
                                        "PartitionName=main Nodes=n[1-4],accelerated MaxTime=INFINITE State=UP\n"
                                        "PartitionName=debug Nodes=n[1-2] MaxTime=30 AllowGroups=\"dev\"\n");
        const LoadedScenario loaded = loadScenario({.endpoints = path, .overrides = {"priority_weight_fairshare=1"}});
        QCOMPARE(endpointsIn(loaded), "n1-n2|n1-n2|2|16|2GiB||main, debug\n"
                                      "n3-n4|n1-n2|2|16|2GiB||main\n"
                                      "gpu-01-02|gpu-01-02|2|32|4GiB|4|main");
        const Settings expected{{"priority_weight_age", "1000"}, {"priority_weight_fairshare", "1"},
                                {"priority_weight_size", "0"},   {"priority_weight_qos", "500"},
                                {"priority_max_age", "180h"},    {"priority_decay_half_life", "90m"},
                                {"priority_favor_small", "true"}};
        QVERIFY(loaded.scenario.settings == expected);
        QCOMPARE(loaded.settingLocations.at("priority_weight_age").line, 3);
        QCOMPARE(loaded.notes.ignored[0], "Partition debug: AllowGroups=dev");
        QCOMPARE(loaded.scenario.rules->partitions.at(1).maxTime, Duration(std::chrono::minutes(30)));
        VERIFY_CONTAINS(warningsOf(loaded), "'absent.conf' is not here");
        VERIFY_CONTAINS(warningsOf(loaded), "1 node in no partition");

        QCOMPARE(endpointsIn(loadText("NodeName=a\nPartitionName=p\u00a0Nodes=ALL\n")), "a|a||1|||p");
        VERIFY_REFUSED(loadText("NodeName=a\nNodeName=b CPUs=many\n"), "in.txt:2: 'many' is not a value of cpus");
        VERIFY_REFUSED(loadText("NodeName=a[1-2]\nNodeName=a2\n"), "in.txt:2: the node 'a2' is described twice");
        VERIFY_REFUSED(loadText("NodeName=a\nInclude in.txt\n"), "include each other");
    }

    void omittedWeightsAreZero() {
        const Settings expected{
            {"priority_weight_age", "1000"}, {"priority_weight_size", "0"}, {"priority_weight_fairshare", "0"}};
        QVERIFY(loadText("PriorityWeightAge=1000\nNodeName=a\n").scenario.settings == expected);
        QCOMPARE(loadText("PriorityType=priority/basic\nPriorityWeightAge=1000\nNodeName=a\n")
                     .scenario.settings.at("priority_weight_age"),
                 "0");
    }

    void nodesThatJobsCannotUseInFull() {
        QCOMPARE(endpointsIn(loadText("NodeName=a Sockets=2 CoresPerSocket=8 CoreSpecCount=4\n"
                                      "NodeName=b Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 CoreSpecCount=4\n"
                                      "NodeName=c CPUs=16 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 CoreSpecCount=1\n"
                                      "NodeName=d CPUs=8 CpuSpecList=0,6-7\n")),
                 "a|a||12|||\nb|b||24|||\nc|c||15|||\nd|d||5|||");
        QCOMPARE(endpointsIn(loadText("DownNodes=x[3-4] State=FUTURE Reason=\"not here\"\nNodeName=x[1-4] CPUs=2\n")),
                 "x1-x2|x1-x2|2|2|||");
        QCOMPARE(endpointsIn(loadText("SelectTypeParameters=CR_Core\nNodeName=a RealMemory=2048\n")), "a|a||1|||");
    }

    void featuresAndWeightsSplitEndpointsAndAreSaved() {
        const Scenario scenario =
            loadText("NodeName=a[1-2] Feature=ib,big\nNodeName=a3 Feature=ib,big Weight=4294967294\nNodeName=a4\n")
                .scenario;
        QCOMPARE(scenario.endpoints.size(), 3);
        QCOMPARE(fieldText(scenario.endpoints[0], "features"), "ib, big");
        QCOMPARE(scenario.endpoints[1].declared.weight, 4294967294U);
        QCOMPARE(scenario.endpoints[1].declared.group, "a1-a2");
        QVERIFY(loadScenario({.scenarioText = scenarioYaml(scenario)}).scenario.endpoints == scenario.endpoints);
    }

    void includes() {
        const Scratch scratch;
        scratch.write("site/slurm.conf", "NodeName=a CPUs=2\nInclude %c-nodes.conf\n");
        scratch.write("site/demo-nodes.conf", "NodeName=b CPUs=4\n");
        for (const char* included : {"site/slurm.conf", "/not/here/site/slurm.conf"}) {
            const auto path = scratch.write("slurm.conf", fmt::format("ClusterName=Demo\nInclude {}\n", included));
            QCOMPARE(endpointsIn(loadScenario({.endpoints = path})), "a|a||2|||\nb|b||4|||");
        }
        VERIFY_REFUSED(loadText("ClusterName=c\nInclude /not/here/nodes.conf\n"), "'/not/here/nodes.conf' is not here");
    }

    void scontrolOfPartitionsAndSettings() {
        const std::string partitions =
            "PartitionName=all\n   Nodes=n[1-3]\n   PriorityTier=1 TotalCPUs=48 TotalNodes=3\n\n"
            "PartitionName=big\n   Nodes=n3\n   PriorityTier=5 TotalCPUs=32 TotalNodes=1\n";
        const LoadedScenario guessed = loadText(partitions);
        QCOMPARE(endpointsIn(guessed), "n1-n2|n1-n2|2|8|||all\nn3|n3||32|||all, big");
        QCOMPARE(guessed.scenario.rules->partitions.at(1).tier, 5U);
        VERIFY_CONTAINS(warningsOf(guessed), "guessed to be alike");

        const std::string config = "Configuration data as of 2024-05-02T09:00:00\nPriorityWeightAge       = 7\n";
        QCOMPARE(loadText(config).scenario.settings.at("priority_weight_age"), "7");
        VERIFY_CONTAINS(warningsOf(loadText(config)), "settings and no nodes");
        const LoadedScenario joined = loadText(config + "NodeName=n3 CPUTot=30\n" + partitions);
        QCOMPARE(endpointsIn(joined), "n3|n3||30|||all, big");
        QCOMPARE(joined.scenario.settings.at("priority_weight_age"), "7");
    }

    void sinfoTables() {
        QCOMPARE(endpointsIn(loadText("HOSTNAMES;CPUS;MEMORY\nn1;4;1024\nn2;4;1024\n")), "n1-n2|n1-n2|2|4|1GiB||");
        QCOMPARE(
            endpointsIn(loadText("Thu May 02 09:00:00 2024\n"
                                 "NODELIST NODES PARTITION STATE CPUS S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON\n"
                                 "a  1 main* idle    32 2:16:1 1024 0 1 (null) none\n"
                                 "a  1 long  idle    32 2:16:1 1024 0 1 (null) none\n"
                                 "b  1 main* drained 32 2:16:1 1024 0 1 (null) bad disk\n")),
            "a|a||32|1GiB||main, long\nb|a||32|1GiB||main");
        const LoadedScenario all =
            loadText("AVAIL|CPUS|GRES|TIMELIMIT|MEMORY|HOSTNAMES|CPUS(A/I/O/T) |NODELIST |PARTITION |PARTITION \n"
                     "up|8|gpu:2|2:00:00|1024|host|0/8/0/8 |g1 |gpu* |gpu \n");
        QCOMPARE(endpointsIn(all), "g1|g1||8|1GiB|2|gpu");
        QCOMPARE(all.scenario.rules->partitions.at(0).maxTime, Duration(std::chrono::hours(2)));
        VERIFY_CONTAINS(warningsOf(loadText("NODELIST CPUS MEMORY\nn[1-4] 16+ 1024\n")), "different sizes");
        VERIFY_CONTAINS(warningsOf(loadText(
                            R"({"sinfo": [{"nodes": {"nodes": ["a", "b"]}, "cpus": {"minimum": 8, "maximum": 64}}]})")),
                        "'scontrol show node' gives");
        VERIFY_REFUSED(loadText("NODELIST CPUS MEMORY\nn1 16\n"), "in.txt:2: the row has 2 columns");
    }

    void scontrol() {
        const LoadedScenario loaded =
            loadText("NodeName=a1 Arch=x86_64 CoresPerSocket=8\n   CPUAlloc=0 CPUTot=16\n   AvailableFeatures= "
                     "Gres=gpu:quadro:1(S:0,1),vmem:2G\n"
                     "   OS=Linux 6.1 #1 SMP\n   RealMemory=1024 Sockets=2\n   State=IDLE+DRAIN\n   Partitions=p,q \n"
                     "   CfgTRES=cpu=16,mem=1G\n   Reason=low RealMemory=3 [root]\n\n"
                     "NodeName=b1 CPUEfctv=2 CPUTot=4 Gres=(null) RealMemory=2048 State=MIXED Partitions=p\n");
        QCOMPARE(endpointsIn(loaded), "a1|a1||16|1GiB|1|p, q\nb1|b1||2|2GiB||p");
        VERIFY_CONTAINS(warningsOf(loaded), "1 node down or drained");
    }

    void sinfoOfOldAndNewVersions() {
        const char* expected = "c1-c2|c1-c2|2|8|1GiB|2|p, q";
        QCOMPARE(endpointsIn(loadText(R"({"nodes": [
            {"name": "c1", "cpus": 8, "real_memory": 1024, "gres": "gpu:2", "partitions": ["p", "q"], "state": "idle", "features": ""},
            {"name": "c2", "cpus": 8, "real_memory": {"set": true, "number": 1024}, "gres": "gpu:2", "partitions": ["p", "q"],
             "state": ["MIXED"], "features": []}]})")),
                 expected);
        const std::string group =
            R"({"nodes": {"nodes": ["c1", "c2"]}, "cpus": {"minimum": 8}, "memory": {"minimum": 1024},
                                      "gres": {"total": "gpu:2"}, "partition": {"name": )";
        QCOMPARE(endpointsIn(loadText(R"({"sinfo": [)" + group + R"("p"}}, )" + group + R"("q"}}]})")), expected);
    }

    void nodeTables() {
        QCOMPARE(endpointsIn(loadText(
                     "sn,cpu_milli,memory_mib,gpu,model\nn-0,32000,1024,0,\nn-1,8000,1024,2,T4\nn-2,32000,1024,0,\n")),
                 "n-0-2|n-0-2|2|32|1GiB||\nn-1|n-1||8|1GiB|2|");
        QCOMPARE(endpointsIn(
                     loadText("num_switch,num_node_p_switch,num_gpu_p_node,num_cpu_p_node,mem_p_node\r\n2,4,8,92,520")),
                 "switch-1|nodes|4|92|520GiB|8|\nswitch-2|nodes|4|92|520GiB|8|");
        QCOMPARE(endpointsIn(loadText("nodes,cpus,speed\n2,4,1\n")), "endpoint-1||2|4|||");
    }
};

SIGNALBOX_SUITE(ClustersTest)
#include "clusters_test.moc"
