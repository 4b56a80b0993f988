#include "core/analysis/recorded_states.h"
#include "core/model/job_options.h"
#include "tests/support/suite.h"
#include "tests/watch/polled_queue.h"

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

/// How a watch reads jobs, from scripts that stand for Slurm. tests/remote has the real one.
class PolledJobsTest : public QObject {
    Q_OBJECT

    static std::vector<FakeJob> arrayOf(const FakeJob& like, int first, int last, int step = 1) {
        std::vector<FakeJob> tasks;
        for (int index = first; index <= last; index += step) {
            tasks.emplace_back(like).id += fmt::format("_{}", index);
        }
        return tasks;
    }
    static std::vector<FakeJob> joined(std::vector<FakeJob> first, const std::vector<FakeJob>& second) {
        first.insert(first.end(), second.begin(), second.end());
        return first;
    }

private Q_SLOTS:
    void beginsInformedAndFollowsAJobThroughItsLife() {
        PolledQueue site;
        site.setAccounted({{"1", "FAILED", 100, 110, 200}, {"2", "COMPLETED", 90'000, 90'010, 90'100}});
        site.poll(100'000, {{"3", "PENDING", 99'990, 100'500}});
        QCOMPARE(site.jobs(), "2 COMPLETED 90000 90010 90100, 3 PENDING 99990 - -");
        QCOMPARE(site.timeText(*site.workload().periodStart), "90000");
        QCOMPARE(site.blindSpots(), "");
        QVERIFY(site.log.scenario.strategy == asRecordedName && site.log.status.name == "fake" &&
                site.log.status.user == "ann");
        const CalendarOrigin origin = *site.workload().origin;

        site.poll(100'030, {{.id = "3", .submit = 99'990, .start = 100'900, .partition = "big", .limit = "10:00"}});
        const TaskId job = site.task("3");
        QCOMPARE(site.timeText(site.log.status.entryOf(job)->batchEstimate), "100900");
        QCOMPARE(site.workload().rows()[job].timeLimit, 10min);
        QCOMPARE(site.workload().partitions[site.workload().rows()[job].partition], "big");
        site.poll(100'060, {{"3", "RUNNING", 99'990, 100'040}});
        QCOMPARE(site.queue(), "");
        QCOMPARE(site.workload().partitions[site.workload().rows()[job].partition], "main");
        site.poll(100'090, {{.id = "3", .state = "COMPLETING", .submit = 99'990, .start = 100'040, .hosts = ""}});
        QCOMPARE(site.jobs(), "2 COMPLETED 90000 90010 90100, 3 RUNNING 99990 100040 100090");

        // Slurm 22.05 gives the status of wait().
        site.poll(
            100'120,
            {{.id = "3", .state = "FAILED", .submit = 99'990, .start = 100'040, .end = 100'085, .exitCode = "768"}});
        const Recording& recording = site.workload().recordings[job];
        QCOMPARE(site.jobs(), "2 COMPLETED 90000 90010 90100, 3 FAILED 99990 100040 100085");
        QVERIFY(recording.exitCode == 3 && recording.host == "n1" && site.workload().origin == origin);
        QCOMPARE(site.timeText(recording.estimatedStart), "100500");
    }

    void asksLittleOfSlurm() {
        PolledQueue site;
        site.poll(100'000, {});
        QVERIFY(site.takeCalls().count("sacct ") <= 5);
        site.precede("id", R"(echo round-trip >>"$here/calls")");
        site.poll(100'030, {});
        const QString calls = site.takeCalls();
        QVERIFY2(calls.count('\n') == 5 && calls.count("round-trip") == 1 && !calls.contains("sacctmgr"),
                 qPrintable(calls));
        site.poll(100'700, {});
        site.poll(100'730, {});
        QVERIFY(site.takeCalls().contains("show qos"));
    }

    void aNameMayHoldAnything() {
        const std::vector<std::string> names{"a|b,c",        "two\nlines", "(null)",
                                             "7_1|x\n7_2|x", "caf\xe9",    "\xff\xfe'\"$(x)"};
        const std::vector<std::string> read{"a|b,c", "two\nlines", "(null)", "7_1|x\n7_2|x", "café", "ÿþ'\"$(x)"};
        std::vector<FakeJob> ended;
        std::vector<FakeJob> queue;
        for (const std::string& name : names) {
            ended.push_back(
                {.id = std::to_string(ended.size() + 1), .state = "COMPLETED", .start = 0, .end = 5, .name = name});
            queue = joined(queue, arrayOf({.id = std::to_string(ended.size() + 10), .name = name}, 1, 2));
        }
        PolledQueue site;
        site.setAccounted(ended);
        site.poll(10, queue);
        QCOMPARE(site.workload().size(), 3 * names.size());
        for (std::size_t index = 0; index < names.size(); ++index) {
            for (const std::string& id : {std::to_string(index + 1), fmt::format("{}_2", index + 11)}) {
                QCOMPARE(site.workload().functions[site.workload().rows()[site.task(id)].function], read[index]);
            }
        }
    }

    void readsHoldsAndDependencies() {
        const auto after = [](const char* id, const char* dependency) {
            return FakeJob{.id = id, .eligible = -1, .reason = "Dependency", .dependency = dependency, .name = id};
        };
        PolledQueue site;
        std::vector<FakeJob> queue{{"1", "RUNNING", 0, 5},
                                   {.id = "2_1", .state = "RUNNING", .start = 5, .name = "array", .rawId = "30"},
                                   {.id = "2_2", .name = "array"},
                                   {.id = "3+0", .name = "parts"},
                                   {.id = "3+1", .name = "parts", .rawId = "4"},
                                   {.id = "5", .eligible = -1, .reason = "JobHeldUser", .priority = 0, .name = "held"},
                                   {.id = "6", .start = 900, .eligible = 900, .reason = "BeginTime", .name = "late"},
                                   after("7", "afterok:1(unfulfilled),afterany:2_*(unfulfilled)"),
                                   after("8", "afterok:3(unfulfilled),afterok:30(unfulfilled)"),
                                   after("9", "afterok:5(unfulfilled)?afterok:1(unfulfilled)?afterok:99(failed)"),
                                   after("10", "afterok:99(unfulfilled),afterok:1(unfulfilled)"),
                                   after("11", "afterok:99(failed)"),
                                   after("12_2", "aftercorr:2_*(unfulfilled)"),
                                   {.id = "13", .dependency = "singleton(unfulfilled)"},
                                   {.id = "14", .reason = "QOSMaxWallDurationPerJobLimit", .name = "long"},
                                   {.id = "15", .reason = "ReqNodeNotAvail, Reserved for maintenance", .name = "next"}};
        site.poll(10, queue);
        QCOMPARE(site.queue(), "2_2, 3+0, 3+1, 5 held, 6 begins, 7 after 1 2_1 2_2, 8 after 2_1 3+0 3+1, 9 after 1, "
                               "10 after, 11 held, 12_2 after 2_2, 13 after 1, 14 held, 15");
        QCOMPARE(site.log.status.queue.back().reason, "ReqNodeNotAvail, Reserved for maintenance");
        QCOMPARE(site.timeText(site.log.status.entryOf(site.task("6"))->notBefore), "900");
        QCOMPARE(site.workload().recordings[site.task("6")].estimatedStart, never);
        QVERIFY(site.jobs().contains("5 PENDING 0 - -, 6 PENDING 0 - -"));

        queue[5] = {.id = "5", .eligible = 25};
        site.poll(40, queue);
        QVERIFY(site.jobs().contains("5 PENDING 25 - -") && site.queue().contains(", 5, "));
        QCOMPARE(site.workload().recordings[site.task("5")].held, 25s);
    }

    void followsAnArrayAndItsThrottle() {
        const auto running = [](const char* id, const char* raw) {
            return FakeJob{.id = id, .state = "RUNNING", .start = 1, .rawId = raw};
        };
        PolledQueue site;
        site.poll(10, joined({running("1_0", "2"), running("1_2", "3")},
                             arrayOf({.id = "1", .eligible = -1, .reason = "JobArrayTaskLimit"}, 4, 10, 2)));
        QCOMPARE(site.queue(), "1_4 after 1_0, 1_6 after 1_2, 1_8 after 1_4, 1_10 after 1_6");

        // One has ended, one was cancelled, and the others show another reason for now.
        const FakeJob done{.id = "1_0", .state = "COMPLETED", .start = 1, .end = 20, .rawId = "2"};
        site.poll(40, joined({done, running("1_2", "3")},
                             arrayOf({.id = "1", .start = 99, .eligible = 20, .reason = "Priority"}, 4, 8, 2)));
        QCOMPARE(site.queue(), "1_4, 1_6 after 1_2, 1_8 after 1_4");
        QCOMPARE(site.jobs(), "1_0 COMPLETED 0 1 20, 1_2 RUNNING 0 1 40, 1_4 PENDING 20 - -, 1_6 PENDING 0 - -, "
                              "1_8 PENDING 0 - -, 1_10 CANCELLED 0 - 10");

        site.setAccounted({{"1_[4-8:2%2]", "CANCELLED", 0, -1, 50}, {"5_[1-900]", "CANCELLED", 45, -1, 55}});
        site.poll(70, joined({running("1_2", "3")}, arrayOf({"5", "CANCELLED", 45, -1, 55}, 1, 900)));
        QCOMPARE(site.jobs(), "1_0 COMPLETED 0 1 20, 1_2 RUNNING 0 1 70, 1_4 CANCELLED 0 - 50, 1_6 CANCELLED 0 - 50, "
                              "1_8 CANCELLED 0 - 50, 1_10 CANCELLED 0 - 10, 5_[1-900] CANCELLED 45 - 55");
    }

    void leavesOutTheEndOfAHugeArray() {
        PolledQueue site;
        site.setQueue({{"1_[1-4000000]"}});
        site.source->poll(site.log, site.history, {});
        QCOMPARE(site.workload().size(), 50'000U);
        QVERIFY2(site.blindSpots().contains("The last 3,950,000 waiting tasks"), qPrintable(site.blindSpots()));
    }

    void eachLifeOfARequeuedJobIsATask() {
        PolledQueue site;
        site.poll(10, {{"1", "RUNNING", 0, 5}});
        site.poll(40, {{"1", "PENDING", 22, -1, -1, 62}});
        QCOMPARE(site.jobs(), "1 REQUEUED 0 5 22, 1 PENDING 22 - -");
        site.setAccounted({{"1", "PREEMPTED", 0, 5, 20}, {"1", "NODE_FAIL", 22, 65, 70, 62}});
        site.poll(80, {{"1", "RUNNING", 70, 75}});
        QCOMPARE(site.jobs(), "1 PREEMPTED 0 5 20, 1 NODE_FAIL 62 65 70, 1 RUNNING 70 75 80");
    }

    void aResizedJobGoesOnAsAccountingHasIt() {
        PolledQueue site;
        site.poll(10, {{"1", "RUNNING", 0, 5}});
        site.setAccounted({{"1", "RESIZING", 0, 5, 20}});
        site.poll(40, {{"1", "RUNNING", 0, 5}});
        site.poll(70, {{"1", "RUNNING", 0, 5}});
        QCOMPARE(site.jobs(), "1 RESIZING 0 5 20, 1 RUNNING 20 20 70");
        site.setAccounted({{"1", "RESIZING", 0, 5, 20}, {"1", "COMPLETED", 20, 20, 80}});
        site.poll(100, {{"1", "COMPLETED", 0, 5, 80}});
        QCOMPARE(site.jobs(), "1 RESIZING 0 5 20, 1 COMPLETED 20 20 80");
    }

    void aJobInSeveralPartitionsHasTheFirstThatCouldRunIt() {
        PolledQueue site;
        site.setAnswer("node", "NodeName=n1 CPUTot=4 State=IDLE Partitions=short,main\n"
                               "NodeName=n2 CPUTot=4 Gres=gpu:1 State=IDLE Partitions=gpu\n");
        site.setAnswer("partition", "PartitionName=short MaxTime=5 Nodes=n1\n");
        site.poll(10, {{.id = "1", .reason = "PartitionTimeLimit", .partition = "short,main,gpu"},
                       {.id = "2", .partition = "short,main,gpu", .limit = "5:00"},
                       {.id = "3", .partition = "short,main,gpu", .gres = "gres:gpu:1"}});
        QCOMPARE(site.queue(), "1, 2, 3");
        for (const auto& [job, partition] : {std::pair("1", "main"), {"2", "short"}, {"3", "gpu"}}) {
            QCOMPARE(site.workload().partitions[site.workload().rows()[site.task(job)].partition], partition);
        }
    }

    void keepsWhatAccountingLacks() {
        FakeJob job{.id = "1", .nodes = 2, .cpus = 2, .hosts = "n[1-2]", .gres = "gres/gpu:a100:2", .exclusive = true};
        PolledQueue site;
        site.poll(10, {job});
        job.state = "SUSPENDED", job.start = 15, job.cpus = 8;
        site.poll(40, {job});
        QCOMPARE(site.jobs(), "1 SUSPENDED 0 15 40");
        job.state = "TIMEOUT", job.end = 50;
        site.setAccounted({job});
        site.poll(70, {job});
        const TaskRow& row = site.workload().rows().front();
        const JobOptions options = jobOptionsOf(row.details());
        QVERIFY(row.gpus == Gpus::of(4) && row.cpus == Cpus::of(8) && options.exclusive && options.askedCpus == 2);
    }

    void anUnreadableRowIsReportedAndEndsNothing() {
        PolledQueue site;
        site.poll(10, {{"1", "RUNNING", 0, 5}, {"2"}});
        site.poll(40, {{.id = "1", .state = "RUNNING", .start = 5, .limit = "1 eon"}, {"2"}});
        QCOMPARE(site.jobs(), "1 RUNNING 0 5 40, 2 PENDING 0 - -");
        QVERIFY2(site.blindSpots().contains("'1 eon'"), qPrintable(site.blindSpots()));
    }
};

SIGNALBOX_SUITE(PolledJobsTest)
#include "polled_jobs_test.moc"
