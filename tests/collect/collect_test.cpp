#include "core/collect/collect.h"
#include "core/formats/load.h"
#include "tests/app/program.h"
#include "tests/collect/fake_slurm.h"
#include "tests/support/processes.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

#include <csignal>

using namespace signalbox;
using namespace signalbox::test;

/// Against scripts that stand for Slurm. tests/remote has the real one.
class CollectTest : public QObject {
    Q_OBJECT

    struct Site : FakeSlurm {
        Scratch folder;

        Collected collect(std::string from, std::string to) const {
            return collectExport({.folder = folder.path(), .from = std::move(from), .to = std::move(to), .pause = {}});
        }
        [[nodiscard]] QString file(std::string_view name) const { return readFile(folder.path(name)).c_str(); }
        /// The message of what that throws.
        QString failure(const std::string& from, const std::string& to) const {
            try {
                collect(from, to);
            } catch (const std::runtime_error& error) {
                return error.what();
            }
            return {};
        }
    };

    static constexpr const char* wholeLog = "JobID|User|Submit|Start|End|NCPUS|NodeList|State|JobName\n"
                                            "1|ann|1709287200|1709287200|1709380800|2|n1|COMPLETED|two|days\n"
                                            "2|bob|1709373600|1709373600|1709373660|1|n1|FAILED|two lines\n"
                                            "3|ann|1709460000|1709460000|Unknown|1|n1|RUNNING|long\n";

    static QString notesOf(const Collected& collected) {
        return fmt::format("{}", fmt::join(collected.notes, "\n")).c_str();
    }

private Q_SLOTS:
    void readsADayAtATimeInTheClustersZone() {
        const Site site;
        const Collected collected = site.collect("2024-03-01", "2024-03-04");
        QCOMPARE(notesOf(collected), "");
        QCOMPARE(describe(collected),
                 "The export has 3 jobs, from 2024-03-01 00:00 to 2024-03-04 00:00 (Europe/Berlin).");
        QCOMPARE(site.file("sacct.txt"), wholeLog);
        QCOMPARE(site.file("period.txt"),
                 "From=2024-03-01T00:00:00+01:00\nTo=2024-03-04T00:00:00+01:00\nTimeZone=Europe/Berlin\n");
        QCOMPARE(site.calls().count("sacct -aXDP"), 3);
        QVERIFY(site.calls().contains("--starttime=2024-02-29T23:00:00 --endtime=2024-03-01T23:00:00"));
        QCOMPARE(site.calls().count(" show ") + 3, site.calls().count('\n'));
        const Scenario loaded = loadScenario({.scenario = site.folder.path()}).scenario;
        QCOMPARE(loaded.workload->origin->zone, "Europe/Berlin");
    }

    void addsEarlierAndLaterDaysWithoutGapsOrDuplicates() {
        const Site site;
        QCOMPARE(site.collect("2024-03-02", "2024-03-02T18:00").jobs, 2);
        QCOMPARE(loadScenario({.scenario = site.folder.path()}).scenario.workload->periodStart,
                 Time(std::chrono::hours(13)));
        const Collected later = site.collect("2024-03-04", "2024-03-05");
        QCOMPARE(later.added, 1);
        QVERIFY(notesOf(later).contains("to leave no gap"));
        QCOMPARE(site.collect("2024-02-28", "2024-03-01").added, 0);
        QCOMPARE(site.file("sacct.txt"), wholeLog);
        QVERIFY(site.file("period.txt").startsWith("From=2024-02-28T00:00:00+01:00\nTo=2024-03-05"));

        // It ended long before the end of the export, but Slurm's accounts learned of that late.
        site.setJobs("3|ann|1709460000|1709460000|1709460100|1|n1|TIMEOUT|long\n3|eve|1000000000|1000000000|1000000001|"
                     "1|n1|FAILED|old\n");
        QCOMPARE(site.collect("", "2024-03-06").jobs, 3);
        QCOMPARE(site.file("sacct.txt"), QString(wholeLog).replace("Unknown|1|n1|RUNNING", "1709460100|1|n1|TIMEOUT"));
    }

    void addsToAnExportThatWasMadeByHand() {
        const Site site;
        site.folder.write("sacct.txt", "JobID|ReqGRES|Submit|End|State\n1|gpu:1|1709287200|Unknown|RUNNING\n");
        site.refuse("sacct", "*ReqGRES*", "sacct: fatal: ReqGRES is deprecated, please use ReqTRES");
        site.collect("", "2024-03-03");
        QCOMPARE(
            site.file("sacct.txt"),
            "JobID|ReqGRES|Submit|End|State\n1||1709287200|1709380800|COMPLETED\n2||1709373600|1709373660|FAILED\n");
        QVERIFY(site.file("period.txt").startsWith("To="));
    }

    void keepsPurgedEventsAndDropsReservationsThatWereCalledOff() {
        const Site site;
        site.setAnswer("events", "NodeName|TimeStart|TimeEnd\nn1|1709287200|1709287300\nn1|1709290000|Unknown\n");
        site.setAnswer("reservation", "Name|TimeStart|TimeEnd|NodeName\nlater|1709460000|1709470000|n1\n");
        site.collect("2024-03-01", "2024-03-02");
        site.setAnswer("events", "NodeName|TimeStart|TimeEnd\nn1|1709290000|1709373600\n");
        site.setAnswer("reservation", "Name|TimeStart|TimeEnd|NodeName\n");
        site.collect("", "2024-03-04");
        QCOMPARE(site.file("events.txt"),
                 "NodeName|TimeStart|TimeEnd\nn1|1709287200|1709287300\nn1|1709290000|1709373600\n");
        QCOMPARE(site.file("reservations.txt"), "Name|TimeStart|TimeEnd|NodeName\n");
    }

    void suitsAnOlderAndStricterSlurm() {
        const Site site;
        site.precede("sacct",
                     "case $* in *,Flags,*) echo Invalid field requested: Flags >&2; exit 1; esac\n"
                     "test $((to - from)) -le 50000 || { echo Too wide of a date range in query >&2; exit 1; }");
        QCOMPARE(notesOf(site.collect("2024-03-01", "2024-03-04")), "");
        QCOMPARE(site.file("sacct.txt"), wholeLog);
        QCOMPARE(site.calls().count(",Flags,"), 1);
    }

    void reportsWhatIsHiddenAndDoesWithout() {
        const Site site;
        site.setAnswer("config", "SchedulerType = sched/backfill\nPrivateData = events,nodes\n");
        site.setAnswer("node", "No nodes in the system\n");
        site.refuse("sacctmgr", "*qos", "Access/permission denied");
        site.refuse("sacct", "-a*", "-a is not permitted here");
        const QString notes = notesOf(site.collect("2024-03-01", "2024-03-04"));
        for (const char* part : {"PrivateData=nodes", "PrivateData=events",
                                 "QOS could not be read: Access/permission denied", "Only your own jobs"}) {
            QVERIFY2(notes.contains(part), qPrintable(notes));
        }
        QVERIFY(!std::filesystem::exists(site.folder.path("events.txt")));
        QVERIFY(loadScenario({.scenario = site.folder.path()}).endpointsAssumed);
    }

    void withoutAccountingItStillDescribesTheCluster() {
        const Site site;
        site.refuse("sacct", "*", "Slurm accounting storage is disabled");
        site.refuse("sacctmgr", "*", "You are not running a supported accounting_storage plugin");
        QVERIFY(notesOf(site.collect("", "")).contains("No jobs were read"));
        QCOMPARE(loadScenario({.endpoints = site.folder.path()}).scenario.endpoints.at(0).declared.name, "n1");
        site.refuse("scontrol", "*", "Unable to contact slurm controller");
        QVERIFY(site.failure("", "").contains("Unable to contact"));
    }

    void aFailureOrCtrlCLosesNothing() {
        const Site site;
        site.refuse("sacct", "*starttime=2024-03-01T23*", "Connection refused");
        QVERIFY(site.failure("2024-03-01", "2024-03-04").contains("from 2024-03-02 00:00: Connection refused"));
        QVERIFY(site.file("period.txt").contains("To=2024-03-02T00"));

        site.precede("sacct", "case $2 in *03-02T22*) echo hung >>$here/calls; sleep 600; esac");
        const QStringList words{"collect", "--from", "2024-03-01", "--to", "2024-03-04", "--output", "."};
        QProcess program;
        startSignalbox(program, site.folder, words);
        QVERIFY(eventually([&] { return site.calls().contains("hung"); }));
        QVERIFY(site.failure("", "2024-03-04").contains("Another Signalbox"));
        signalProgram(static_cast<pid_t>(program.processId()), SIGINT);
        QCOMPARE(finishOf(program).status, 1);
        QVERIFY(site.file("period.txt").contains("To=2024-03-02T23"));

        site.precede("sacct", "");
        const Finished rest = runSignalbox(site.folder, words);
        QCOMPARE(rest.status, 0);
        QVERIFY(rest.out.contains("3 jobs, 1 of them new"));
        QCOMPARE(site.file("sacct.txt"), wholeLog);
    }

    void refusesBadRequests() {
        const Site site;
        QVERIFY(site.failure("yesterday", "").contains("'yesterday' is not a date"));
        QVERIFY(site.failure("2024-03-02", "2024-03-01").contains("ends before it begins"));
        QVERIFY(site.failure("2924-03-02", "").contains("in the future"));
        QCOMPARE(site.calls(), "");
        site.folder.write("slurm.conf", "ClusterName=other\n");
        QVERIFY(site.failure("", "").contains("of the cluster 'other', not of 'fake'"));
        site.folder.write("sacct.txt", "my notes\n");
        QVERIFY(site.failure("", "").contains("nothing can be added to it"));
        QCOMPARE(site.file("sacct.txt"), "my notes\n");
    }
};

SIGNALBOX_SUITE(CollectTest)
#include "collect_test.moc"
