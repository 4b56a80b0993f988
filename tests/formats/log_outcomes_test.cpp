#include "tests/formats/loading.h"

using namespace signalbox;
using namespace signalbox::test;

class LogOutcomesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void swf() {
        const char* log = "; MaxProcs: 16\n"
                          "1 0 5 50 4 1.5 1024 8 60 -1 1 7 1 3 -1 -1 -1 -1\n"
                          "2 0 5 50 4 -1 -1 4 60 -1 0 7 1 3 -1 -1 -1 -1\n"
                          "3 0 5 50 4 -1 -1 4 60 -1 -1 7 1 3 -1 -1 -1 -1\n"
                          "4 0 30 -1 -1 -1 -1 4 60 -1 5 7 1 3 -1 -1 -1 -1\n"
                          "5 0 30 0 4 -1 -1 4 60 -1 0 7 1 3 -1 -1 -1 -1\n"
                          "6 0 30 -1 4 -1 -1 4 60 -1 1 7 1 3 -1 -1 -1 -1\n";
        const QString ran = "1 COMPLETED - 6 4 MiB\n2 FAILED - - -\n3 - - - -\n";
        QCOMPARE(outcomesOf(loadText(log)), ran);
        QCOMPARE(loadText(log).scenario.workload->rows().front().cpus, Cpus::of(8));
        QCOMPARE(loadText(log, {"whole_log=true"}).scenario.workload->rows().front().cpus, Cpus::of(4));
        QCOMPARE(outcomesOf(loadText(log, {"whole_log=true"})),
                 ran + "4 CANCELLED - - - withdrawn 30\n5 FAILED - - -\n");
    }

    void swfKeepsAJobWhoseMemoryIsInOtherUnits() {
        const LoadedScenario loaded = loadText("; MaxProcs: 64\n1 0 -1 600 8 -1 -1 8 -1 68719476736 1 1 1 1 1 1 -1 -1\n"
                                               "2 5 -1 600 8 -1 -1 8 -1 1048576 1 1 1 1 1 1 -1 -1\n");
        QCOMPARE(tableOf(loaded).section('\n', 1), "app-1,1,0,600,8,,true\napp-1,1,5,600,8,8GiB,true\n");
        VERIFY_CONTAINS(warningsOf(loaded), "1 task had a memory field that cannot be KiB for each processor");
    }

    void joblogWithOrWithoutItsHeader() {
        const std::string jobs = "1\t:\t1700000000.227\t     0.118\t0\t0\t0\t0\tsleep 0.1\n"
                                 "2\t:\t1700000000.243\t     0.230\t0\t0\t2\t0\tls x\n"
                                 "3\t:\t1700000000.243\t     9.000\t0\t0\t-1\t15\tsleep 99\n";
        for (const char* header : {"Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand\n", ""}) {
            QCOMPARE(outcomesOf(loadText(header + jobs)), "1 COMPLETED 0 - -\n2 FAILED 2 - -\n3 FAILED 143 - -\n");
        }
    }

    void nextflow() {
        const char* log = "task_id\tstatus\texit\tsubmit\tstart\trealtime\t%cpu\tpeak_rss\n"
                          "1\tCOMPLETED\t0\t2024-05-02 09:00:00\t2024-05-02 09:00:00\t10m\t780.0%\t4 GB\n"
                          "2\tFAILED\t137\t2024-05-02 09:00:00\t2024-05-02 09:00:00\t100s\t102%\t-\n"
                          "3\tABORTED\t-\t2024-05-02 09:00:00\t-\t-\t-\t-\n";
        const LoadedScenario loaded = loadText(log, {"whole_log=true"});
        QCOMPARE(outcomesOf(loaded), "1 COMPLETED 0 4680 4 GiB\n2 FAILED 137 102 -\n3 CANCELLED - - - withdrawn 0\n");
        QCOMPARE(tableOf(loadText(log)).section('\n', 1), "task,0,600,8,4GiB,0,600,true\ntask,0,100,,,0,100,true\n");
        VERIFY_CONTAINS(warningsOf(loaded), "1 task had no `cpus`, and got as many as `%cpu` shows");
    }

    void nextflowScriptsMayStandInAnyColumn() {
        for (const char* log :
             {"task_id\tname\tscript\trealtime\tcpus\n1\ta\t\n    cut\t-f\t\"1\n\n    # x\n    "
              "\t1m\t4\n2\ta\tls\t2m\t4\n",
              "task_id\tname\trealtime\tcpus\tscript\n1\ta\t1m\t4\t\n\t\t\t\t\tcut -f1\n    \n2\ta\t2m\t4\t\n  ls\n",
              "task_id\tenv\tname\tscript\trealtime\tcpus\n1\tA=1\nB=2\n\ta\t\n ls\n \t1m\t4\n2\t-\ta\tls\t2m\t4\n"}) {
            const LoadedScenario loaded = loadText(log);
            QCOMPARE(tableOf(loaded).section('\n', 1), "a,0,60,4,true\na,0,120,4,true\n");
            QCOMPARE(loaded.notes.skipped, 0);
        }
    }

    void gpuClusters() {
        QCOMPARE(outcomesOf(loadText("name,cpu_milli,num_gpu,pod_phase,creation_time,deletion_time,scheduled_time\n"
                                     "a,1000,1,Succeeded,5,20,8\nb,1000,1,Pending,6,9,\n",
                                     {"whole_log=true"})),
                 "a COMPLETED - - -\nb PENDING - - - withdrawn 3\n");
        QCOMPARE(outcomesOf(loadText("job_id,vc,gpu_num,state,submit_time,start_time,end_time,duration\n"
                                     "a,v,1,TIMEOUT,2020-06-09 18:00:00,2020-06-09 18:00:30,2020-06-09 18:01:00,30\n"
                                     "b,v,1,CANCELED,2020-06-09 18:00:00,,2020-06-09 18:01:00,0\n",
                                     {"whole_log=true"})),
                 "a TIMEOUT - - -\nb CANCELLED - - - withdrawn 60\n");
        QCOMPARE(outcomesOf(loadText(R"([{"jobid": "a", "status": "Pass", "submitted_time": "2017-10-07 01:00:00",
                     "attempts": [{"start_time": "2017-10-07 01:00:10", "end_time": "2017-10-07 01:00:20"}]},
                     {"jobid": "b", "status": "Killed", "submitted_time": "2017-10-07 01:00:00", "attempts": []}])",
                                     {"whole_log=true"})),
                 "a COMPLETED - - -\nb CANCELLED - - - withdrawn 0\n");
    }

    void aTaskTableKeepsAllOfALog() {
        const char* log =
            "JobID|Account|Submit|Eligible|Start|End|State|ExitCode|TotalCPU|MaxRSS|Exclusive\n"
            "a||2024-05-02T09:00:00|2024-05-02T09:00:05|2024-05-02T09:01:00|2024-05-02T09:02:00|TIMEOUT|0:15|00:30|2G|"
            "NO\n"
            "b|lab|2024-05-02T09:00:00|2024-05-02T09:00:00|None|2024-05-02T09:03:00|CANCELLED|0:0|||NODE\n";
        for (const char* zone : {"time_zone=", "time_zone=Europe/Berlin"}) {
            const LoadedScenario loaded = loadText(log, {"whole_log=true", zone});
            const std::string table = taskTableCsv(*loaded.scenario.workload);
            const LoadedScenario again = loadText(table);
            QCOMPARE(again.traceFormat, "tasks");
            QCOMPARE(outcomesOf(again), "a TIMEOUT 143 30 2 GiB\nb CANCELLED - - - withdrawn 180\n");
            QCOMPARE(originOf(again), originOf(loaded));
            QCOMPARE(taskTableCsv(*again.scenario.workload), table);
            QVERIFY(!warningsOf(again).contains("no field"));
        }
    }

    void batsim() {
        const std::string header = "job_id,submission_time,starting_time,execution_time,success";
        QCOMPARE(outcomesOf(loadText(header + "\na,0,1,5,1\nb,0,1,5,0\n")), "a COMPLETED - - -\nb FAILED - - -\n");
        QCOMPARE(outcomesOf(loadText(header + ",final_state\na,0,1,5,0,COMPLETED_WALLTIME_REACHED\nb,0,,,0,REJECTED\n",
                                     {"whole_log=true"})),
                 "a TIMEOUT - - -\nb - - - - withdrawn 0\n");
    }
};

SIGNALBOX_SUITE(LogOutcomesTest)
#include "log_outcomes_test.moc"
