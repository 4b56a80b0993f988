#include "core/model/job_options.h"
#include "tests/formats/loading.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// The names of the tasks that are exclusive.
QString exclusiveJobsOf(const LoadedScenario& loaded) {
    const Workload& tasks = *loaded.scenario.workload;
    QStringList names;
    for (const TaskId id : tasks.rows().ids()) {
        if (jobOptionsOf(tasks.rows()[id].details()).exclusive) {
            names << QString::fromStdString(tasks.name(id));
        }
    }
    return names.join(' ');
}

} // namespace

class SacctTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void keepsStatesAndJobsThatNeverStarted() {
        const char* log = "JobID|Submit|Eligible|Start|End|Elapsed|State|ExitCode|NCPUS|ReqCPUS\n"
                          "1|1700000000|1700000010|1700000020|1700000080|01:00|FAILED|3:0|2|2\n"
                          "2|1700000010|1700000010|1700000020|1700000050|00:30|OUT_OF_MEMORY|0:9|2|2\n"
                          "3|1700000020|1700000020|None|1700000045|00:00|CANCELLED by 7|0:0|0|4\n"
                          "4|1700000020|Unknown|None|1700000060|00:00|CANCELLED by 7|0:0|0|4\n"
                          "5|1700000030|1700000030|Unknown|Unknown|00:00|PENDING|0:0|1|1\n"
                          "6|1700000030|Unknown|Unknown|Unknown|00:00|PENDING|0:0|1|1\n"
                          "7|1700000030|1800000000|Unknown|Unknown|00:00|PENDING|0:0|1|1\n"
                          "8|1700000030|1700000030|1700000040|Unknown|01:10|RUNNING|0:0|1|1\n";
        QCOMPARE(outcomesOf(loadText(log)), "1 FAILED 3 - -\n2 OUT_OF_MEMORY 137 - -\n8 RUNNING - - -\n");
        const LoadedScenario whole = loadText(log, {"whole_log=true"});
        QCOMPARE(outcomesOf(whole).section('\n', 2, 6), "3 CANCELLED - - - withdrawn 25\n"
                                                        "4 CANCELLED - - - withdrawn 0\n"
                                                        "5 PENDING - - - withdrawn 80\n"
                                                        "6 PENDING - - - withdrawn 0\n"
                                                        "7 PENDING - - - withdrawn 0");
        const Workload& tasks = *whole.scenario.workload;
        QCOMPARE(originOf(whole), "1700000010");
        QCOMPARE(tasks.recordings[TaskId(0)].held, fromSeconds(10));
        QCOMPARE(tasks.rows()[TaskId(2)].cpus, Cpus::of(4));
        QCOMPARE(tasks.rows()[TaskId(5)].arrival, timeAt(100));
        QCOMPARE(tasks.recordings[TaskId(5)].held, fromSeconds(80));
    }

    void takesUsageFromSteps() {
        QCOMPARE(outcomesOf(loadText("JobID|Submit|Elapsed|State|TotalCPU|NTasks|MaxRSS|AveRSS|TRESUsageInTot\n"
                                     "1|1700000000|10:00|COMPLETED|01:30.500||||\n"
                                     "1.batch|1700000000|10:00|COMPLETED|00:30|1|2M|2M|\n"
                                     "1.0|1700000000|10:00|COMPLETED|01:00|4|3G|2G|cpu=00:01:00,mem=9G,vmem=20G\n"
                                     "2|1700000000|10:00|COMPLETED|00:00:00||||\n"
                                     "2.batch|1700000000|10:00|COMPLETED|00:05|1|1048576||\n"
                                     "2.0|1700000000|10:00|COMPLETED|00:07|4|3G|2G|\n"
                                     "3|1700000000|10:00|COMPLETED|00:00:00||||\n"
                                     "4.0|1700000000|10:00|COMPLETED|00:07|1|3G||\n"
                                     "5|1700000000|10:00|COMPLETED|1-00:00:00||||\n"
                                     "5.batch|1700000000|10:00|COMPLETED||1|2M||\n"
                                     "5.0|1700000000|10:00|COMPLETED||4|3G||\n")),
                 "1 COMPLETED - 90.5 9 GiB\n2 COMPLETED - 12 8 GiB\n3 COMPLETED - - -\n5 COMPLETED - 86400 -\n");
    }

    void findsExclusiveJobs() {
        // Nothing shows that the cores of t1 have one thread, and "big" shows that s2 has more than 4 CPUs.
        const LoadedScenario loaded = loadText("JobID|JobName|Submit|Elapsed|NodeList|ReqTRES|AllocTRES\n"
                                               "1|a|1700000000|01:00|s1|cpu=4,node=1|cpu=8,node=1\n"
                                               "2|a|1700000000|01:00|s1|cpu=3,node=1|cpu=3,node=1\n"
                                               "3|a|1700000000|01:00|t1|cpu=1,node=1|cpu=2,node=1\n"
                                               "4|a|1700000000|01:00|t1|cpu=8,node=1|cpu=16,node=1\n"
                                               "5|a|1700000000|01:00|t[1-2]|cpu=2,node=2|cpu=32,node=2\n"
                                               "6|a|1700000000|01:00|s2|cpu=1,node=1|cpu=4,node=1\n"
                                               "7|big|1700000000|01:00|s2|cpu=7,node=1|cpu=7,node=1\n");
        QCOMPARE(exclusiveJobsOf(loaded), "1 5");
        QCOMPARE(loaded.scenario.workload->rows().front().cpus, Cpus::of(8));
        VERIFY_CONTAINS(warningsOf(loaded), "2 tasks got more CPUs than asked for");
        QCOMPARE(exclusiveJobsOf(loadText("JobID|Submit|Elapsed|Exclusive|ReqCPUS|NCPUS\n1|1700000000|01:00|NO|1|64\n"
                                          "2|1700000000|01:00|NODE|8|8\n3|1700000000|01:00|USER|1|1\n")),
                 "2");
    }

    void eachRunOfARequeuedJobFollowsTheLast() {
        const LoadedScenario loaded = loadText("JobID|Submit|Start|End|State|NCPUS\n"
                                               "9|1700000000|1700000005|1700000050|REQUEUED|1\n"
                                               "9|1700000000|1700000070|1700000080|NODE_FAIL|1\n"
                                               "9|1700000085|1700000090|1700000190|COMPLETED|1\n");
        QCOMPARE(tableOf(loaded).section('\n', 1),
                 "9,job,0,45,1,5,50,true\n9#2,job,50,10,1,70,80,true\n9#3,job,85,100,1,90,190,true\n");
        VERIFY_CONTAINS(warningsOf(loaded), "2 tasks continued a requeued");
        QVERIFY(!warningsOf(loaded).contains("duplicate"));
    }

    void readsAnyDelimiter() {
        const QString log = "JobID|Partition|Submit|Elapsed|State|ReqTRES|AllocTRES|Flags|NodeList|JobName\n"
                            "1|gpu|2024-05-02T09:00:00|01:00|COMPLETED|billing=8,cpu=8,node=3|"
                            "billing=8,cpu=8,gres/gpu=2,mem=64G,node=3|SchedMain,StartReceived|g[1,3],h7|fit,all\n"
                            "2_[1,5-6]|a,b|2024-05-02T09:00:00|00:00|PENDING|billing=1,cpu=1,node=1|||None assigned|x\n"
                            "3|cpu|2024-05-02T09:10:00|02:00|FAILED|cpu=1,node=1|cpu=1,node=1|SchedMain|c1|run2\n";
        const QString expected = tableOf(loadText(log.toStdString(), {"whole_log=true"}));
        VERIFY_CONTAINS(expected, "\"fit,all\",0,60,8,64GiB,2,3,gpu");
        for (const char* delimiter : {",", "|#", ";", "\t", "@", "^|^", " ~ ", "\u00a6"}) {
            const LoadedScenario loaded =
                loadText(QString(log).replace('|', delimiter).toStdString(), {"whole_log=true"});
            QCOMPARE(tableOf(loaded), expected);
        }
        QCOMPARE(loadText("$ sacct -p --delimiter=@@\nJobID@@Submit@@Elapsed@@\n1@@1700000000@@01:00@@\n")
                     .scenario.workload->size(),
                 1);
        const LoadedScenario placed = loadText("JobID,Start,Elapsed,NodeList,JobName,NCPUS,NNodes\n"
                                               "1,1700000000,01:00,g[1,3],h7,fit,all,8,3\n");
        QCOMPARE(placed.scenario.workload->recordings.front().host, "g[1,3],h7");
        VERIFY_REFUSED(loadText(QString(log).replace('|', ':').toStdString()), "also occurs within sacct's times");
    }

    void readsThePaddedLayout() {
        const LoadedScenario loaded = loadText(
            "$ sacct -o user,jobid,jobname,state,timelimit,start,elapsed,maxrss,ncpus,alloctres%20,nodelist%6\n"
            "     User JobID           JobName      State  Timelimit               Start    Elapsed     MaxRSS      "
            "NCPUS"
            "            AllocTRES NodeLi \n"
            "--------- ------------ ---------- ---------- ---------- ------------------- ---------- ---------- "
            "----------"
            " -------------------- ------ \n"
            "      ann 41234567_100  two words CANCELLED+ 14-00:00:+ 2024-05-02T09:00:00 10-00:00:00                   "
            "  4"
            " cpu=4,mem=8G,node=1+ n[1,3+ \n"
            "          41234567_10+     python     FAILED            2024-05-02T09:00:00   00:30:00       900K         "
            " 4"
            "                cpu=4     n1 \n"
            "      bob 41234567_10+ long-name+ OUT_OF_ME+   02:00:00 2024-05-02T09:10:00   00:30:00                    "
            " 8"
            "                cpu=8     n2 \n");
        QCOMPARE(tableOf(loaded).section('\n', 1), "41234567_100,two words,ann,0,864000,4,8GiB,1209600,0,864000,,true\n"
                                                   "41234567_10+,long-name+,bob,600,1800,8,,7200,600,2400,n2,true\n");
        QCOMPARE(outcomesOf(loaded), "41234567_100 CANCELLED - - 900 KiB\n41234567_10+ OUT_OF_MEMORY - - -\n");
        VERIFY_CONTAINS(warningsOf(loaded), "cut 1 value short in the column 'AllocTRES', so GPUs and memory may be");
        VERIFY_CONTAINS(warningsOf(loaded), "cut 2 values short in the column 'JobID'");
    }

    void refusesAPaddedLayoutThatLacksWhatIsNeeded() {
        VERIFY_REFUSED(loadText("JobID     Submit  Elapsed\n----- ---------- --------\n1     2024-05-02 00:00:01\n"),
                       "in.txt:3: sacct cut '2024-05-02' short in the column 'Submit'");
        VERIFY_REFUSED(loadText("JobID     Submit  Elapsed\n----- ---------- --------\n1234+ 1700000000 00:00:01\n"),
                       "a job cannot be told from a step");
        VERIFY_REFUSED(loadText("    Submit  Elapsed  AllocTRES\n---------- -------- ----------\n"
                                "1700000000 00:00:01 billing=8+\n"),
                       "in the column 'AllocTRES', which a job needs");
        VERIFY_REFUSED(loadText("JobID JobName     State\n----- ------- ---------\n1           a COMPLETED\n"),
                       "has no run times");
    }

    void saysThatTheHeaderIsMissing() {
        for (const char* log :
             {"8|ann|2024-05-02T09:00:00|01:00:00|COMPLETED|a\n9|bob|2024-05-02T09:00:00|01:00:00|FAILED|b\n",
              "ann|1700000000|60|CANCELLED by 7|\n", "8|2024-05-02T09:00:00|01:00:00|4\n",
              "8        align  2024-05-02T09:00:00   01:00:00  COMPLETED\n"}) {
            VERIFY_REFUSED(loadText(log), "sacct's header is missing");
        }
        QCOMPARE(tableOf(loadText("8|00:01:00|FAILED\n9|00:02:00|FAILED\n", {"columns.duration=#2"})),
                 "function,arrival,duration\ntask,0,60\ntask,0,120\n");
    }

    void readsTheJsonOfSeveralVersions() {
        const auto logWith = [](std::string_view fields, std::string_view limit) {
            return fmt::format(
                R"({{"meta": {{}}, "jobs": [{{"job_id": 9, "name": "fit", "user": "ann", "account": "lab", "nodes": "g[1-2]",
                "allocation_nodes": 2, {}, "time": {{"submission": 1714640400, "eligible": 1714640400, "start": 1714640460,
                "end": 1714644060, "elapsed": 3600, "limit": {}, "total": {{"seconds": 70, "microseconds": 500000}}}},
                "steps": [{{"tres": {{"requested": {{"total": [{{"type": "mem", "count": 1073741824}}]}}}}}}],
                "tres": {{"allocated": [{{"type": "cpu", "name": null, "count": 8}}, {{"type": "energy", "count": -2}},
                {{"type": "mem", "name": "", "count": 2048}}, {{"type": "gres", "name": "gpu", "count": 2}}]}}}},
                {{"job_id": 10, "state": {{"current": "PENDING"}}, "time": {{"submission": 1714640400, "start": 0}}}}]}})",
                fields, limit);
        };
        for (const std::string& log :
             {logWith(
                  R"("array": {"job_id": 7, "task_id": 0}, "reservation": {"name": 0}, "state": {"current": "FAILED"},
                         "exit_code": {"status": "SIGNALED", "return_code": null, "signal": {"signal_id": 9}})",
                  "120"),
              logWith(R"("array": {"job_id": 7, "task_id": {"set": true, "infinite": false, "number": 0}},
                         "state": {"current": ["FAILED"]}, "exit_code": {"status": ["SIGNALED"],
                         "return_code": {"set": false, "number": 0}, "signal": {"id": {"set": true, "number": 9}}})",
                      R"({"set": true, "infinite": false, "number": 120})")}) {
            const LoadedScenario loaded = loadText(log);
            QCOMPARE(loaded.traceFormat, "sacct");
            QCOMPARE(tableOf(loaded).section('\n', 1), "7_0,fit,ann,0,3600,8,2GiB,2,2,7200,60,3660,g[1-2],true,lab\n");
            QCOMPARE(outcomesOf(loaded), "7_0 FAILED 137 70.5 1 GiB\n");
            QCOMPARE(loaded.notes.skipped, 1);
        }
        for (const char* limit : {"4294967295", "null", R"({"set": false, "infinite": true, "number": 0})"}) {
            QVERIFY(!tableOf(loadText(logWith(R"("qos": "")", limit))).contains("time_limit"));
        }
        VERIFY_REFUSED(loadText(R"({"meta": {}, "jobs": [], "errors": [{"error": "Access denied"}]})"),
                       "Access denied");
    }

    void readsTheQueue() {
        const LoadedScenario loaded = loadText(R"({"jobs": [
            {"job_id": 1, "job_state": "RUNNING", "user_name": "ann", "submit_time": 1700000000, "start_time": 1700000010,
             "end_time": 1700003610, "time_limit": 60, "cpus": 4, "nodes": "n1", "array_task_id": null, "shared": "none"},
            {"job_id": 2, "job_state": ["PENDING"], "user_name": "bob", "submit_time": {"set": true, "number": 1700000050},
             "start_time": {"set": true, "number": 1700003610}, "time_limit": {"set": true, "number": 10},
             "last_sched_evaluation": {"set": true, "number": 1700000100}, "tres_req_str": "cpu=2"},
            {"job_id": 3, "job_state": "FAILED", "user_name": "bob", "submit_time": 1700000020, "start_time": 1700000030,
             "end_time": 1700000035, "exit_code": 512, "cpus": 1, "time_limit": 10}]})");
        QCOMPARE(loaded.traceFormat, "squeue");
        QCOMPARE(tableOf(loaded).section('\n', 1), "job,ann,0,3600,4,3600,10,100,n1,true,true\n"
                                                   "job,bob,50,600,2,600,,,,true,\n"
                                                   "job,bob,20,5,1,600,30,35,,true,\n");
        QCOMPARE(outcomesOf(loaded), "1 RUNNING - - -\n2 PENDING - - -\n3 FAILED 2 - -\n");
        QCOMPARE(loaded.scenario.workload->periodStart, timeAt(100));
        VERIFY_CONTAINS(warningsOf(loaded), "2 tasks had not ended; the time limit was taken as the run time");
    }

    void warnsOfSharesOfGpus() {
        VERIFY_CONTAINS(warningsOf(loadText("JobID|Submit|Elapsed|AllocTRES\n1|1700000000|01:00|cpu=1,gres/shard:a=4\n"
                                            "2|1700000000|01:00|cpu=1,gres/mps=50\n3|1700000000|01:00|gres/gpu=1\n")),
                        "2 tasks had a share of a GPU");
    }

    void choosesAmongClusters() {
        const char* log = "JobID|Cluster|Submit|Elapsed\n1|east|1700000000|01:00\n1|west|1700000000|02:00\n";
        VERIFY_CONTAINS(warningsOf(loadText(log)), "'east', 'west'. Choose one with --set cluster=NAME");
        QCOMPARE(tableOf(loadText(log, {"cluster=west"})).section('\n', 1), "job,0,120,1,true\n");
        VERIFY_REFUSED(loadText(log, {"cluster=wset"}), "no job of the cluster 'wset'");
        VERIFY_REFUSED(loadText("JobID|Submit|Elapsed\n1|1700000000|01:00\n", {"cluster=a"}), "no column Cluster");
    }
};

SIGNALBOX_SUITE(SacctTest)
#include "sacct_test.moc"
