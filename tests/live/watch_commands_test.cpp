#include "core/live/watch/watch_record.h"
#include "core/run/as_recorded.h"
#include "core/run/wait_model.h"
#include "tests/live/desk.h"
#include "tests/live/toy_cluster.h"
#include "tests/support/suite.h"
#include "tests/watch/fake_queue.h"

#include <csignal>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

/// `watch`, `when` and `status` as real processes, on the demo's cluster or a stand-in for Slurm. A watch in the
/// background ends by itself once its folder is removed.
class WatchCommandsTest : public QObject {
    Q_OBJECT

    static bool isFresh(const Scratch& folder) {
        const QJsonObject status = runLine(folder, "status --json").json();
        return status["state"] == "running" && status["stale"] == false;
    }

    /// Until the result is destroyed.
    static auto putOnPath(const FakeQueue& slurm) {
        const QByteArray before = qgetenv("PATH");
        qputenv("PATH", slurm.access().env.at("PATH").c_str());
        return qScopeGuard([before] { qputenv("PATH", before); });
    }

private Q_SLOTS:
    void initTestCase() { qunsetenv("DBUS_SESSION_BUS_ADDRESS"); }

    void aWatchInTheBackgroundServesEveryCommand() {
        const Scratch folder;
        const Finished started = runLine(folder, "watch demo:cluster --session w.signalbox --keep 2h --background");
        QVERIFY2(started.status == 0 && started.out.endsWith("/w.signalbox\n"), started.err);
        const auto succeeds = [&](const char* line, const char* expected) {
            const Finished finished = runLine(folder, line);
            QVERIFY2(finished.status == 0 && finished.out.contains(expected), line + finished.out + finished.err);
        };
        const QJsonObject status = runLine(folder, "status --json").json();
        QVERIFY(status["cluster"]["simulated"].toBool());
        const QString job = status["mine"][0]["id"].toString();
        QCOMPARE(runSignalbox(folder, {"status", "--json", "w.signalbox", job})
                     .json()["selected"]
                     .toArray()[0]
                     .toObject()["id"],
                 job);
        succeeds("status", qPrintable(job));

        const QJsonObject answer = runLine(folder, "when --cpus 4 --time 1h --json").json();
        const QJsonObject soonest = answer["options"][0].toObject();
        QVERIFY(answer["cluster"]["simulated"].toBool() && soonest["partition"].isString() &&
                soonest["reason"].isString());
        QVERIFY(soonest["wait_low_s"].toDouble(1e9) <= soonest["wait_s"].toDouble(-1));
        QVERIFY(soonest["wait_s"].toDouble() <= soonest["wait_high_s"].toDouble(-1));
        succeeds("when --cpus 4 --time 1h", "simulated");
        succeeds("runs --session w.signalbox --run 1 --name renamed", "renamed");
        succeeds("usage w.signalbox", "Total");
        succeeds("inspect w.signalbox", "session");
        succeeds("report w.signalbox --output r.html", "");
        succeeds("run w.signalbox --as-recorded --set eta=off --json", "recorded_states");
        QCOMPARE(runLine(folder, "run w.signalbox --set eta=off --json").json()["strategy"], "slurm");
        succeeds("watch w.signalbox --background", "w.signalbox");

        for (const QString& refused : {QString("cancel w.signalbox %1").arg(job), QString("steer w.signalbox pause"),
                                       QString("submit w.signalbox -- true"), QString("rerun w.signalbox"),
                                       QString("runs w.signalbox --run 1 --delete")}) {
            const Finished finished = runLine(folder, refused);
            QVERIFY2(finished.status == 2 && finished.err.contains("watch"), refused.toUtf8() + finished.err);
        }
        succeeds("cancel --session w.signalbox --all", "");
        succeeds("status", "stale");
        QCOMPARE(runLine(folder, "status --json").json()["state"], "stopped");
        QCOMPARE(runLine(folder, "watch w.signalbox --stop").status, 3);
        succeeds("runs w.signalbox --run 1 --delete", "Run");
    }

    void carriesOnAfterACrashWithItsSettings() {
        const Scratch folder;
        QProcess watch;
        Time reached;
        for (const char* how : {"watch demo:cluster --session w.signalbox --every 0.2s --keep 2h",
                                "watch --session w.signalbox", "resume w.signalbox"}) {
            startSignalbox(watch, folder, QString(how).split(u' '));
            QVERIFY2(eventually([&] {
                         return isFresh(folder) &&
                                SessionReader(folder.path("w.signalbox")).watchLog(1).status.polledAt > reached;
                     }),
                     how);
            signalProgram(static_cast<pid_t>(watch.processId()), SIGKILL);
            watch.waitForFinished();
            const QJsonObject status = runLine(folder, "status --json").json();
            QVERIFY(status["state"] == "interrupted" && status["stale"] == true);
            reached = timeAt(status["now_s"].toDouble());
        }
        const WatchRecord record = WatchRecord::read(folder.path("w.signalbox"));
        QVERIFY(record.info.number == 1 && record.every == 200ms && record.keep == 2h);
    }

    void aPlainWatchCarriesOnItsUsualSession() {
        const Scratch folder;
        QProcess watch;
        for (int round = 0; round < 2; ++round) {
            startSignalbox(watch, folder, {"watch", "demo:cluster", "--keep", "1h"});
            QVERIFY(watch.waitForReadyRead(120'000));
            signalProgram(static_cast<pid_t>(watch.processId()), SIGINT);
            const Finished finished = finishOf(watch);
            QVERIFY2(finished.status == 0 && finished.out.contains("simulated"), finished.err);
        }
        const std::vector<SavedRun> runs = SessionReader(usualWatchSession({.demo = true})).runs();
        QVERIFY(runs.size() == 1 && runs[0].info.progress == RunProgress::Stopped);
        QVERIFY(!runLine(folder, "when demo:cluster --time 1h --json").json()["options"].toArray().isEmpty());
    }

    void followsSlurmThroughAnOutage() {
        FakeQueue slurm;
        const auto restore = putOnPath(slurm);
        slurm.setNow(100);
        slurm.setQueue({{.id = "11", .state = "RUNNING", .start = 5, .nodes = 2, .cpus = 8, .hosts = "n[1-2]"},
                        {.id = "12", .submit = 50, .reason = "Resources"},
                        {.id = "13", .submit = 60, .reason = "JobHeldUser", .priority = 0}});
        const Scratch folder;
        const auto waitOfANewJob = [&] { return runLine(folder, "when --time 1h --json").json(); };
        QVERIFY(waitOfANewJob().value("options")[0]["wait_s"].toDouble() > 0);

        slurm.refuse("squeue", "*", "Unable to contact slurm controller");
        const Finished refused = runLine(folder, "watch --background");
        QVERIFY2(refused.status == 3 && refused.err.contains("Unable to contact"), refused.err);
        slurm.precede("squeue", "");
        QCOMPARE(runLine(folder, "watch --every 0.2s --background").status, 0);
        const auto stop = qScopeGuard([&] { runLine(folder, "watch --stop"); });
        const QJsonObject status = runLine(folder, "status --json 12 13").json();
        QVERIFY(status["selected"][0]["start_eta_s"].toDouble() > status["now_s"].toDouble());
        QVERIFY(status["selected"][1]["start_eta_s"].isNull() &&
                status["selected"][1]["reason"].toString().contains("hold"));

        slurm.refuse("squeue", "*", "Unable to contact slurm controller");
        QVERIFY(eventually([&] { return runLine(folder, "status").out.simplified().contains("Unable to contact"); }));
        const QJsonObject answer = waitOfANewJob();
        QVERIFY(answer["stale"] == true && answer["options"][0]["wait_s"].toDouble() > 0);
        slurm.precede("squeue", "");
        QVERIFY(eventually([&] { return isFresh(folder); }));

        QCOMPARE(runLine(folder, "watch --stop").status, 0);
        slurm.setAnswer("config", "ClusterName = another\n");
        const Finished mixed = runLine(folder, "watch --background");
        QVERIFY2(mixed.status == 2 && mixed.err.contains("another"), mixed.err);
        QCOMPARE(waitOfANewJob().value("cluster")["name"], "another");
    }

    void isStaleAfterItsProcessHasSlept() {
        FakeQueue slurm;
        const auto restore = putOnPath(slurm);
        const Scratch folder;
        QProcess watch;
        startSignalbox(watch, folder, {"watch", "--session", "w.signalbox", "--every", "0.2s"});
        QVERIFY(eventually([&] { return isFresh(folder); }));
        const WatchHandlePtr attached = openWatch(folder.path("w.signalbox"));
        const auto process = static_cast<pid_t>(watch.processId());
        signalProgram(process, SIGSTOP);
        QVERIFY(eventually([&] { return attached->freshness().stale; }));
        const QJsonObject status = runLine(folder, "status --json").json();
        QVERIFY(status["state"] == "running" && status["stale"] == true && status["age_s"].toDouble() > 5);
        signalProgram(process, SIGCONT);
        QVERIFY(eventually([&] { return !attached->freshness().stale; }));
        signalProgram(process, SIGTERM);
        QCOMPARE(finishOf(watch).status, 0);
    }

    void aWindowHandsItsWatchToTheBackground() {
        FakeQueue slurm;
        const auto restore = putOnPath(slurm);
        const Scratch folder;
        const WatchHandlePtr watch = startWatch({.every = 200ms, .session = folder.path("w.signalbox")});
        watchInBackground(watch);
        QCOMPARE(watch->status().state, RunState::Interrupted);
        const std::uint64_t polls = WatchRecord::read(folder.path("w.signalbox")).polls;
        QVERIFY(eventually([&] { return WatchRecord::read(folder.path("w.signalbox")).polls > polls + 1; }));
        QVERIFY(!startWatch({.session = folder.path("w.signalbox")})->pollsHere());
        QCOMPARE(runLine(folder, "watch w.signalbox --stop").status, 0);
    }

    void aNewWatchBeginsWithARecordedRunsModel() {
        FakeQueue slurm;
        const auto restore = putOnPath(slurm);
        ToyCluster toy;
        WatchLog log;
        for (int poll = 0; poll < 40; ++poll) {
            toy.source()->poll(log, defaultKeep, [] { return false; });
        }
        forecastAsRecorded(log.scenario, {.session = toy.session()}, {});
        QVERIFY(!latestWaitModel(toy.session()).empty());
        QCOMPARE(startWatch({.session = toy.session()})->status().info.number, 2);
        QVERIFY(!SessionReader(toy.session()).watchModel(2).empty()); // The cluster has no job to learn from.
    }

    void badInputIsRefused_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QByteArray>("complaint");
        QTest::newRow("nothing here") << "status" << QByteArray("in this folder");
        QTest::newRow("a period") << "watch demo:cluster --every soon" << QByteArray("--every");
        QTest::newRow("no pause") << "watch demo:cluster --every 0" << QByteArray("cannot poll every");
        QTest::newRow("no retention") << "watch demo:cluster --keep 0" << QByteArray("must keep");
        QTest::newRow("another demo") << "watch demo:backfill" << QByteArray("demo:cluster");
        QTest::newRow("no limit") << "when demo:cluster --cpus 4" << QByteArray("--time");
        QTest::newRow("memory") << "when demo:cluster --time 1h --memory lots" << QByteArray("--memory");
        QTest::newRow("no session") << "when gone.signalbox --time 1h" << QByteArray("no such session");
    }

    void badInputIsRefused() {
        QFETCH(QString, line);
        QFETCH(QByteArray, complaint);
        const Finished finished = runLine({}, line);
        QVERIFY2(finished.status == 2 && finished.err.contains(complaint), finished.err);
    }

    void statusOfALiveRunNeedsNoSessionAndHasItsStart() {
        const Desk desk("endpoints: [{name: here}]", {"command: 'true'"});
        QCOMPARE(runLine(desk, "run s.yaml --live --session s.signalbox").status, 0);
        const QJsonObject task = runLine(desk, "status --json 1").json()["selected"].toArray()[0].toObject();
        QVERIFY(task["state"] == "completed" && task.contains("start_eta_s") && task.contains("start_eta_high_s"));
        QCOMPARE(runLine(desk, "result s.signalbox 1").status, 0);
    }
};

SIGNALBOX_SUITE(WatchCommandsTest)
#include "watch_commands_test.moc"
