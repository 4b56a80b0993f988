#include "tests/formats/loading.h"

using namespace signalbox;
using namespace signalbox::test;

class LogDatesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void localDatesAreReadInTheGivenZone() {
        for (const char* log :
             {"JobID|Submit|Elapsed\n1|2024-05-02T09:00:00|01:00\n", "arrival,duration\n2024-05-02 09:00,60\n",
              "vc,gpu_num,submit_time,duration\nv,1,2024-05-02 09:00:00,60\n",
              "task_id\tsubmit\trealtime\n1\t2024-05-02 09:00:00.000\t1m\n",
              R"([{"submitted_time": "2024-05-02 09:00:00", "attempts": [
                  {"start_time": "2024-05-02 09:00:00", "end_time": "2024-05-02 09:01:00"}]}])"}) {
            QCOMPARE(originOf(loadText(log)), "1714640400 zoneless");
            QCOMPARE(originOf(loadText(log, {"time_zone=Europe/Berlin"})), "1714633200 Europe/Berlin");
            VERIFY_REFUSED(loadText(log, {"time_zone=Berlin"}), "no time zone named 'Berlin'");
        }
    }

    void datesThatNeedNoZoneKeepTheirMeaning() {
        for (const char* log :
             {"JobID|Submit|Elapsed\n1|1714640400|01:00\n", "arrival,duration\n2024-05-02T09:00:00Z,60\n",
              "arrival,duration\n2024-05-02 17:00:00+08:00,60\n", "arrival,duration\nThu May 2 09:00:00 UTC 2024,60\n",
              "task_id\tsubmit\trealtime\n1\t1714640400000\t60000\n",
              "Seq\tStarttime\tJobRuntime\tCommand\n1\t1714640400.000\t60\tls\n"}) {
            QCOMPARE(originOf(loadText(log)), "1714640400");
            QCOMPARE(originOf(loadText(log, {"time_zone=Asia/Tokyo"})), "1714640400 Asia/Tokyo");
        }
        QCOMPARE(originOf(loadText("arrival,duration\n1714640400,60\n")), "0");
        QCOMPARE(originOf(loadText("arrival,duration\n86400,60\n")), "none");
    }

    void swfNamesItsOwnStartAndZone() {
        const std::string job = "1 100 5 50 4 -1 -1 4 60 -1 1 7 1 3 -1 -1 -1 -1\n";
        const LoadedScenario loaded =
            loadText("; UnixStartTime: 843480031\n; TimeZoneString: Europe/Stockholm\n" + job);
        QCOMPARE(originOf(loaded), "843480031 Europe/Stockholm");
        QCOMPARE(loaded.scenario.workload->rows().front().arrival, timeAt(100));
        VERIFY_CONTAINS(warningsOf(loadText("; UnixStartTime: 843480031\n; TimeZoneString: Mars\n" + job)),
                        "no time zone named 'Mars'");
        QCOMPARE(originOf(loadText(job)), "none");
    }

    void theHourThatRepeatsIsSettledByOrder() {
        const char* log = "JobID|Submit|Start|End|NCPUS\n"
                          "1|2024-10-27T01:00:00|2024-10-27T01:30:00|2024-10-27T03:30:00|1\n"
                          "2|2024-10-27T02:40:00|2024-10-27T02:50:00|2024-10-27T02:10:00|1\n"
                          "3|2024-10-27T02:05:00|2024-10-27T02:06:00|2024-10-27T02:07:00|1\n";
        const LoadedScenario loaded = loadText(log, {"time_zone=Europe/Berlin"});
        QCOMPARE(tableOf(loaded).section('\n', 1),
                 "job,0,10800,1,1800,12600,true\njob,6000,1200,1,6600,7800,true\njob,7500,60,1,7560,7620,true\n");
        VERIFY_CONTAINS(warningsOf(loaded), "1 task had a time in the hour that the clocks repeated");
        VERIFY_CONTAINS(warningsOf(loadText(log)), "if the clocks were put back, give the log's zone");
    }

    void theHourThatRepeatsIsSettledByElapsedTime() {
        for (const char* log : {"Submit|Start|End|Elapsed|NCPUS\n"
                                "2024-10-27T01:00:00|2024-10-27T02:30:00|2024-10-27T04:00:00|01:30:00|1\n",
                                "arrival,recorded_start,recorded_finish,duration\n"
                                "2024-10-27 01:00,2024-10-27 02:30,2024-10-27 04:00,90m\n"}) {
            const LoadedScenario loaded = loadText(log, {"time_zone=Europe/Berlin"});
            QCOMPARE(loaded.scenario.workload->recordings.front().start, timeAt(9000));
        }
    }

    void aChangeOfTheClocksAsksForTheZone() {
        const char* log = "JobID|Start|End|Elapsed\n1|2024-03-31T01:30:00|2024-03-31T03:30:00|01:00:00\n";
        VERIFY_CONTAINS(warningsOf(loadText(log)), "ran across a change of the clocks");
        QVERIFY(!warningsOf(loadText(log, {"time_zone=Europe/Berlin"})).contains("clocks"));
    }
};

SIGNALBOX_SUITE(LogDatesTest)
#include "log_dates_test.moc"
