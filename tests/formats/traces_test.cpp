#include "core/formats/overrides.h"
#include "tests/formats/loading.h"

using namespace signalbox;
using namespace signalbox::test;

class TracesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void swf() {
        const std::string log = "; MaxNodes: 2\n; MaxProcs: 16 (of 32)\n"
                                " 1 100 5 50 4 1.5 -1 8 40 1024 1 7 1 3 -1 -1 -1 -1\n"
                                " 2  20 -1 10 4 -1 -1 -1 -1 -1 0 -1 1 -1 -1 -1 -1 -1\n"
                                " 3 30 0 0 4 -1 -1 4 9 -1 1 7 1 -1 -1 -1 -1 -1\n"
                                "; a note\n"
                                " 4 -1 0 5 4 -1 -1 4 9 -1 1 7 1 -1 -1 -1 -1 -1\n"
                                " 5 30 0 5 0 -1 -1 -1 9 -1 1 7 1 -1 -1 -1 -1 -1\n"
                                " 6 30 0 5 4 -1 -1 17 9 -1 1 7 1 -1 -1 -1 -1 -1\n"
                                " 7 30 0 nan 4 -1 -1 4 9 -1 1 7 1 -1 -1 -1 -1 -1\n"
                                " 8 30 0 5\n";
        const LoadedScenario loaded = loadText(gzipped(log));
        QCOMPARE(tableOf(loaded),
                 "function,user,arrival,duration,cpus,memory,time_limit,recorded_start,recorded_finish,recorded\n"
                 "app-3,7,100,40,8,8MiB,40,105,155,true\n"
                 "job,,20,10,4,,,,,true\n");
        QCOMPARE(loaded.scenario.endpoints[0].declared.perNode.cpus, Cpus::of(16));
        QCOMPARE(loaded.notes.skipped, 6);
        QCOMPARE(loaded.notes.problems[3].where.line, 9);
        QCOMPARE(loaded.notes.problems[3].message, "it is wider than MaxProcs");
        VERIFY_CONTAINS(warningsOf(loaded), "1 task ran longer than requested");
    }

    void sacct() {
        const LoadedScenario loaded =
            loadText("JobID|JobName|User|Submit|Eligible|Start|Elapsed|State|Comment|NNodes|NCPUS|ReqMem|AllocTRES|"
                     "Timelimit|Partition|NodeList|SubmitLine\n"
                     "10|a|b|ana|2024-01-01T00:00:00|2024-01-01T00:01:00|2024-01-01T00:02:00|1-00:00:00|TIMEOUT|x|y|2|"
                     "8|1Gn||UNLIMITED|gpu|g[08-09]|cat f | sh\n"
                     "10.batch|batch||2024-01-01T00:02:00|2024-01-01T00:02:00|2024-01-01T00:02:00|1-00:00:00|FAILED||1|"
                     "4|1Gn||||g08|\n"
                     "11_3|two\nlines|ben|2024-01-01T00:03:00|Unknown|2024-01-01T00:03:00|00:05|CANCELLED by "
                     "7||1|2|2147484648Mn||10:00|cpu|c1|sbatch --wrap 'a\n"
                     "b | c'\n"
                     "12|held|ben|2024-01-01T00:04:00|Unknown|None|00:00:00|CANCELLED by 7||1|2|1G||10:00|cpu,gpu|None "
                     "assigned|\n"
                     "11_3|again|ben|2024-01-01T00:05:00|2024-01-01T00:05:00|2024-01-01T00:05:00|00:00:00|FAILED||1|2|"
                     "9G|cpu=2,gres/gpu:a=1,gres/gpu:b=2,mem=3G|Partition_Limit|cpu|c1|\n"
                     "13|cut|ben|2024-01-01T00:0");
        QCOMPARE(tableOf(loaded), "id,function,user,arrival,duration,cpus,memory,gpus,nodes,partition,time_limit,"
                                  "recorded_start,recorded_finish,recorded_host,recorded\n"
                                  "10,a|b,ana,0,86400,8,2GiB,,2,gpu,,60,86460,g[08-09],true\n"
                                  "11_3,\"two\nlines\",ben,120,5,2,2000MiB,,1,cpu,600,120,125,c1,true\n"
                                  "11_3#2,again,ben,240,0,2,3GiB,3,1,cpu,,240,240,c1,true\n");
        QCOMPARE(loaded.notes.skipped, 3);

        QCOMPARE(tableOf(loadText("7|7|c|p|q|a|g|1|u|1|2020-01-01T00:00:00|2020-01-01T00:00:00|2020-01-01T00:00:09|"
                                  "2020-01-01T00:01:09|00:01:00|"
                                  "0:0|COMPLETED|1|4|4|500Mc|||01:00:00|n1|x|y\n"))
                     .section('\n', 1),
                 "7,x|y,u,0,60,4,2000MiB,1,p,3600,9,69,n1,true,a,q\n");
        QCOMPARE(tableOf(loadText("JobIDRaw;Submit;ElapsedRaw;TimelimitRaw;AllocCPUS\n5;1700000000;30;2;4\n")),
                 "id,function,arrival,duration,cpus,time_limit,recorded\n5,job,0,30,4,120,true\n");
        QCOMPARE(
            tableOf(loadText("\"JobID\"|\"Submit\"|\"Elapsed\"\n\"5\"|\"1700000000\"|\"00:30\"\n")).section('\n', 1),
            "5,job,0,30,1,true\n");
        VERIFY_REFUSED(loadText("JobID|Submit|Elapsed\n5|45352.25|00:30\n"), "is not a date");
        VERIFY_REFUSED(loadText("Submit|CPUTimeRAW|State\n2024-01-01T00:00:00|5|FAILED\n"), "has no run times");
    }

    void aLogRunsOnAClusterWithoutItsPartitions() {
        const Scratch scratch;
        const LoadedScenario loaded = loadScenario(
            {.endpoints = scratch.write("e.csv", "name,cpus\nnew,64\n"),
             .trace = scratch.write("jobs", "JobID|Submit|Elapsed|Partition\n1|2024-01-01T00:00:00|00:01|old\n")});
        QVERIFY(!loaded.scenario.workload->rows().front().partition);
        VERIFY_CONTAINS(warningsOf(loaded), "No endpoint is in the partition 'old', so the jobs may run anywhere");
    }

    void joblog() {
        QCOMPARE(tableOf(loadText("Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand\n"
                                  "2\tn1\t1700000001.500\t     1.250\t0\t0\t1\t0\t\"./a\"\n"
                                  "1\t:\t1700000000.000\t     9.000\t0\t0\t0\t0\tcut -d'\t' f\n")),
                 "function,arrival,duration,command,recorded_start,recorded_finish,recorded_host,recorded\n"
                 "cut,0,9,cut -d'\t' f,0,9,,true\n"
                 "a,0,1.25,\"\"\"./a\"\"\",1.5,2.75,n1,true\n");
    }

    void nextflow() {
        const char* expected = "function,arrival,duration,memory,recorded_start,recorded_finish,recorded\n"
                               "align,0,3605,1536KiB,10,3615,true\n";
        const std::string header = "task_id\thash\tname\tstatus\tsubmit\tduration\trealtime\t%cpu\tpeak_rss\n";
        QCOMPARE(tableOf(loadText(header +
                                  "1\tab/cd\talign (x)\tFAILED\t2022-05-14 19:45:25.163\t1h 15s\t1h 5s\t46.6%\t1.5 MB\n"
                                  "2\tab/ce\talign (y)\tABORTED\t2022-05-14 19:45:26.000\t-\t-\t-\t-\n")),
                 expected);
        QCOMPARE(tableOf(loadText(header +
                                  "1\tab/cd\talign (x)\tCOMPLETED\t1759849601467\t3615000\t3605000\t97.0\t1572864\n")),
                 expected);
    }

    void wfFormat() {
        const char* expected = "id,function,arrival,duration,cpus,after,recorded,files,outputs\n"
                               "split_ID01,split,0,1.5,,,true,:in:100,part\n"
                               "join_ID02,join,0,0,2,split_ID01,true,:part:7,\n";
        const LoadedScenario loaded = loadText(R"({"workflow": {
            "specification": {"files": [{"id": "in", "sizeInBytes": 100}, {"id": "part", "sizeInBytes": 7}], "tasks": [
                {"id": "split_ID01", "name": "split_ID01", "children": ["join_ID02"], "inputFiles": ["in"], "outputFiles": ["part"]},
                {"id": "join_ID02", "name": "join", "parents": [], "inputFiles": ["part"]}]},
            "execution": {"machines": [{"nodeName": "m", "cpu": {"coreCount": 4}}], "tasks": [
                {"id": "join_ID02", "runtimeInSeconds": 0, "coreCount": 2}, {"id": "split_ID01", "runtimeInSeconds": 1.5}]}}})");
        QCOMPARE(tableOf(loaded), expected);
        QCOMPARE(loaded.scenario.endpoints[0].declared.perNode.cpus, Cpus::of(4));
        QCOMPARE(tableOf(loadText(R"({"workflow": {"tasks": [
            {"name": "split_ID01", "id": "ID01", "runtime": 1.5,
             "files": [{"link": "input", "name": "in", "size": 100}, {"link": "output", "name": "part", "size": 7}]},
            {"name": "join_ID02", "runtime": 0, "cores": 2, "parents": ["ID01"], "files": [{"link": "input", "name": "part", "size": 7}]}]}})")),
                 expected);
    }

    void batsim() {
        const LoadedScenario loaded = loadText(R"({"nb_res": 4, "jobs": [
            {"id": "w!7", "subtime": 2.5, "walltime": -1, "res": 2, "profile": "twice"},
            {"id": 8, "subtime": 0, "walltime": 4, "res": 1, "profile": "five"},
            {"id": 9, "subtime": 0, "res": 1, "profile": "flops"},
            {"id": 10, "subtime": 0, "res": 1, "profile": "loop"}],
            "profiles": {"five": {"type": "delay", "delay": 5}, "twice": {"type": "composed", "repeat": 2, "seq": ["five"]},
                         "flops": {"type": "parallel_homogeneous", "cpu": 1e9, "com": 0}, "loop": {"seq": ["loop"]}}})");
        QCOMPARE(
            tableOf(loaded),
            "id,function,arrival,duration,cpus,time_limit,recorded\nw!7,twice,2.5,10,2,,true\n8,five,0,4,1,4,true\n");
        QCOMPARE(loaded.notes.problems.size(), 2);
        QCOMPARE(loaded.notes.problems[0].where.line, 4);

        const LoadedScenario run =
            loadText("job_id,submission_time,requested_number_of_resources,requested_time,starting_time,"
                     "execution_time,allocated_resources\n0,1,3,-1,2,5.5,0 6-7\n1,1,9,9,,,\n");
        QCOMPARE(
            tableOf(run),
            "id,function,arrival,duration,cpus,recorded_start,recorded_finish,recorded\n0,job,1,5.5,3,2,7.5,true\n");
        QCOMPARE(run.scenario.endpoints[0].declared.perNode.cpus, Cpus::of(8));
    }

    void azure() {
        QCOMPARE(tableOf(loadText("app,func,end_timestamp,duration\na,f,10.5,0.5\nb,f,3,0\n")),
                 "function,arrival,duration,recorded\na/f,10,0.5,true\nb/f,3,0,true\n");
        const Scratch scratch;
        const auto counts = scratch.write(
            "day/invocations_per_function_md.anon.d02.csv",
            "HashOwner,HashApp,HashFunction,Trigger,7,8,9\no,a,f,http,0,2,30\no,a,unmeasured,http,1,1,1\n");
        VERIFY_REFUSED(loadScenario({.trace = counts}), "table of durations is not beside");
        scratch.write("day/function_durations_percentiles.anon.d01.csv", "HashApp,HashFunction,Average\na,f,1\n");
        scratch.write("day/function_durations_percentiles.anon.d02.csv", "HashApp,HashFunction,Average\na,f,250\n");
        scratch.write("day/app_memory_percentiles.anon.d02.csv", "HashOwner,HashApp,AverageAllocatedMb\no,a,128\n");
        const LoadedScenario loaded = loadScenario({.trace = scratch.path("day")});
        const Workload& calls = *loaded.scenario.workload;
        QCOMPARE(calls.size(), 32);
        QCOMPARE(loaded.notes.skipped, 1);
        QVERIFY(calls.rows()[TaskId(1)].arrival < timeAt(60) && calls.rows()[TaskId(2)].arrival >= timeAt(60));
        QCOMPARE(calls.rows().back().truth.duration, fromSeconds(0.25));
        QCOMPARE(loaded.scenario.functions[0].declared.request.memory, mebibytes(128));
        QCOMPARE(loadScenario({.trace = counts, .overrides = {"window.from=1m"}}).scenario.workload->size(), 30);
    }

    void gpuClusters() {
        QCOMPARE(tableOf(loadText("name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,"
                                  "deletion_time,scheduled_time\n"
                                  "p0,1500,1024,1,460,,LS,Running,5,20,8\np1,1000,1,8,1000,,BE,Pending,6,9,\n"))
                     .section('\n', 1),
                 "p0,LS,5,12,1.5,1GiB,0.46,8,20,true\n");
        const LoadedScenario philly = loadText(R"([
            {"jobid": "j", "vc": "v", "user": "u", "submitted_time": "2017-10-07 01:00:00", "attempts": [
                {"start_time": "2017-10-07 01:00:10", "end_time": "2017-10-07 01:00:20",
                 "detail": [{"ip": "m1", "gpus": ["0", "1"]}, {"ip": "m2", "gpus": ["0"]}]},
                {"start_time": "2017-10-07 01:01:00", "end_time": "2017-10-07 01:01:05", "detail": []},
                {"start_time": "None", "end_time": null, "detail": []}]},
            {"jobid": "k", "submitted_time": "2017-10-07 01:00:00", "attempts": []}])");
        QCOMPARE(tableOf(philly).section('\n', 1), "j,v,u,0,15,0,3,10,25,\"m1,m2\",true\n");
        QCOMPARE(philly.notes.skipped, 1);
        QCOMPARE(
            tableOf(loadText(
                        "job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue\n"
                        "5,u,v,16,64,2,FAILED,2020-06-09 18:00:00,2020-06-09 18:00:30,2020-06-09 18:01:00,30,30\n"))
                .section('\n', 1),
            "5,v,u,0,30,64,16,2,30,60,true\n");
        QCOMPARE(
            tableOf(
                loadText(
                    "# a "
                    "slice\njob_id,user,submit_time,num_chips,duration_s,walltime_limit_s\n5,u,2500000,8,24.0,24.0\n"))
                .section('\n', 1),
            "5,job,u,2.5,24,0,8,true\n");
    }

    void muriAndTiresias() {
        QCOMPARE(
            tableOf(loadText("job_id,num_gpu,submit_time,iterations,model_name,duration,iteration_time,resource_time_0,"
                             "resource_time_1,resource_time_2\r\n0,4,1500,1000,bert,7,200,0.5,163,18\r\n")),
            "id,function,arrival,duration,cpus,gpus,stages,iteration_time\n0,bert,1.5,203,0,4,0.0005;0.163;0.018,0."
            "203\n");
        QCOMPARE(tableOf(loadText(
                     "job_id,num_gpu,submit_time,iterations,model_name,duration,interval\n0,2,30,606,vgg19,164,30\n")),
                 "id,function,arrival,duration,cpus,gpus\n0,vgg19,30,164,0,2\n");
    }

    void muriStagesGoByTheirNames() {
        QCOMPARE(tableOf(loadText("resource_time_2,resource_time_1,resource_time_0,num_gpu,submit_time,iterations,"
                                  "iteration_time\n3,2,1,1,0,1,200\n"))
                     .section('\n', 1),
                 "job,0,0.203,0,1,0.001;0.002;0.003,0.203\n");
    }

    void cfm() {
        const char* trace = "submit_time,function_id,memory,task_id\n7500,6,1,9\n5000,1,1,9\n";
        LoadedScenario loaded = loadText(trace);
        QCOMPARE(tableOf(loaded), "function,arrival\nmemcached,3.5\nmatrix,1\n");
        QCOMPARE(loaded.scenario.functions.size(), 2);
        applyOverride(loaded.scenario, "workloads", "kmeans,b,c,d,e,spark");
        QCOMPARE(tableOf(loaded), "function,arrival\nspark,3.5\nkmeans,1\n");
        VERIFY_REFUSED(loadText(trace, {"workloads=kmeans,spark"}),
                       "in.txt:2: '6' in the column 'function_id' names no workload");
        VERIFY_REFUSED(loadText("submit_time,function_id\n0,0\n"), "names no workload");
    }

    void publicFilesAccountForEveryRow() {
        REQUIRE_SHARED("traces");
        const std::tuple<const char*, std::size_t, std::size_t> files[] = {
            {"swf/KTH-SP2-1996-2.swf", 28481, 28489},
            {"swf/CTC-SP2-1996-3.1-cln.swf.gz", 77205, 77222},
            {"swf/SDSC-BLUE-2000-4.2-cln.swf.gz", 232536, 243306},
            {"swf/NASA-iPSC-1993-3.1-cln.swf.gz", 18066, 18239},
            {"sacct/xdmod-pozidriv.noheader.txt", 11285, 11704},
            {"sacct/ub-micro-cluster.txt", 500, 500},
            {"sacct/ub-allfields-2021-01.txt", 6, 15},
            {"sacct/ub-simple.txt", 4, 4},
            {"sacct/slurm2sql-steps.txt", 2, 5},
            {"alibaba-gpu2023/openb_pod_list_default.csv", 7255, 8152},
            {"azure2019/8h-500fn/invocations.csv", 3037902, 3037902},
            {"azure2021/Azure2021_200.csv", 199, 199},
            {"batsim/medium_late.json", 801, 801},
            {"batsim/medium_late.easy.out_jobs.csv", 801, 801},
            {"helios/venus_2vc_sept.csv", 1867, 1867},
            {"muri/trace3.csv", 992, 992},
            {"nextflow/openproblems-2022.txt", 1368, 1368},
            {"parallel-joblog/seedfinder.tsv", 40, 40},
            {"philly/elasticflow_philly_103959.csv", 876, 876},
            {"wfformat/1000genome-chameleon-2ch-100k-001.json", 52, 52},
        };
        for (const auto& [name, tasks, rows] : files) {
            const Inspection found = inspectFile(sharedPath("traces") / name);
            QVERIFY2(found.tasks == tasks && found.tasks + found.notes.skipped == rows, name);
        }
        const Inspection nodes = inspectFile(sharedPath("traces/alibaba-gpu2023/openb_node_list_all_node.csv"));
        QVERIFY(nodes.nodes == 1523 && nodes.cpus == 125514 && nodes.gpus == 6212);
    }
};

SIGNALBOX_SUITE(TracesTest)
#include "traces_test.moc"
