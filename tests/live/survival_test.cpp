#include "core/live/live_record.h"
#include "core/model/random.h"
#include "core/run/sessions.h"
#include "tests/live/desk.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <QScopeGuard>
#include <QThread>

#include <sys/resource.h>

#include <csignal>
#include <set>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class SurvivalTest : public QObject {
    Q_OBJECT

    static void sendSignal(const QProcess& console, int signal) {
        signalProgram(static_cast<pid_t>(console.processId()), signal);
    }

    static void checkEachRanOnce(const Desk& desk, std::size_t count) {
        const std::vector<std::string> ran = desk.lines("count");
        QCOMPARE(std::set(ran.begin(), ran.end()).size(), count);
        QCOMPARE(ran.size(), count);
    }

private Q_SLOTS:
    void isKilledAtSeededMoments_data() {
        QTest::addColumn<QString>("head");
        QTest::addColumn<int>("kills");
        // Alone on this computer, intents are committed ahead; with two endpoints, each launch waits for its own.
        QTest::newRow("ahead, bound early") << "strategy: round-robin\nendpoints: [{name: a, cpus: 3}]" << 20;
        QTest::newRow("ahead, bound late") << "strategy: fcfs\nendpoints: [{name: a, cpus: 3}]" << 15;
        QTest::newRow("local and ssh")
            << "strategy: first-fit\nendpoints: [{name: a, cpus: 1}, {name: b, backend: ssh, hosts: [b], cpus: "
               "3, shared_filesystem: true, ssh_config: %1}]"
            << 15;
    }

    void isKilledAtSeededMoments() {
        QFETCH(QString, head);
        QFETCH(int, kills);
        std::optional<Sshd> sshd;
        if (head.contains("%1")) {
            REQUIRE_SSHD();
            head = head.arg(sshd.emplace().clientConfig().c_str());
        }
        // Tasks are let through a batch at a time, so that every kill finds work left however slow this process is.
        constexpr int batch = 60;
        const int count = (kills + 1) * batch;
        const Desk desk(
            head.toStdString(),
            numbered(count, fmt::format(
                                "echo {{id}} >>count; until test -e go -o -e open$(({{id}} / {})); do sleep 0.01; done",
                                batch)));
        for (int kill = 0; kill < kills; ++kill) {
            Random random(static_cast<std::uint64_t>(kills + sshd.has_value()), Purpose::Failure, kill);
            desk.write(fmt::format("open{}", kill), "");
            QProcess console;
            kill == 0 ? desk.start(console) : startSignalbox(console, desk, {"resume", "s.signalbox"});
            // Two in three come amid launches, and the others while the console starts and recovers.
            const bool amid = kill % 3 != 2;
            QVERIFY2(!amid || desk.awaitLines("count", kill * batch + 1 + random.below(batch - 10)),
                     console.readAllStandardError());
            QThread::usleep(random.below(amid ? 2000 : 80'000));
            console.kill();
            QVERIFY2(finishOf(console).status == -1, "the console ended by itself");
        }
        desk.write("go", "");
        const Finished last = runLine(desk, "resume s.signalbox --json");
        QVERIFY2(last.status == 0, last.err + last.out);
        QCOMPARE(countOf(last, "completed"), count);
        checkEachRanOnce(desk, count);
    }

    void queuedTasksGainNoAttemptByAResume() {
        const Desk desk("strategy: round-robin\nendpoints: [{name: here, cpus: 1}]",
                        numbered(4, "echo {id} >>count; " + untilGo));
        QProcess console;
        desk.start(console);
        QVERIFY(desk.awaitLines("count", 1));
        console.kill();
        console.waitForFinished();
        desk.write("go", "");
        QCOMPARE(runLine(desk, "resume s.signalbox").status, 0);
        checkEachRanOnce(desk, 4);
        const SnapshotPtr run = loadSavedRun(desk.session(), 1).snapshot;
        QCOMPARE(run->totals.attempts.total, 4U);
        QCOMPARE(run->attempts.size(), 4U);
        QCOMPARE((*run)[TaskId(3)].attempts, 1U);
    }

    void callsLostWhatAPowerCutLeavesInDoubt() {
        const Desk desk("strategy: fcfs\nendpoints: [{name: here, cpus: 1}]",
                        numbered(600, "echo {id} >>count; test {id} != 100 || { echo $PPID >slot; exec sleep 600; }"));
        QProcess console;
        desk.start(console);
        QVERIFY(desk.awaitLines("slot", 1));
        console.kill();
        console.waitForFinished();
        const pid_t slot = processesIn(desk.path("slot")).at(0);
        signalProgram(parentOf(slot), SIGKILL);
        QVERIFY(eventually([&] { return !isRunning(slot); }));
        // Nothing of the journal had reached the disk.
        fs::resize_file(LiveRecord::read(desk.session(), 0).folder() / "agent-0/journal", 0);

        const Finished resumed = runLine(desk, "resume s.signalbox --json");
        QCOMPARE(resumed.status, 1);
        QCOMPARE(countOf(resumed, "completed") + countOf(resumed, "lost"), 600);
        QVERIFY(countOf(resumed, "lost") >= 1 && countOf(resumed, "lost") <= 300);
        checkEachRanOnce(desk, desk.lines("count").size());
    }

    void ctrlCLeavesNoDescendant() {
        const Desk desk(
            "strategy: fcfs\nsettings: {kill_grace: 0.2}\nendpoints: [{name: here, cpus: 2}]",
            numbered(3, R"(trap "" TERM INT; setsid sh -c "echo \$\$ >>pids; exec sleep 600" & echo $$ >>pids; wait)"));
        QProcess console;
        desk.start(console, {"--json"});
        QVERIFY(desk.awaitLines("pids", 4));
        sendSignal(console, SIGINT);
        const Finished finished = finishOf(console);
        QCOMPARE(finished.status, 1);
        QCOMPARE(countOf(finished, "cancelled"), 3);
        QVERIFY(std::ranges::none_of(processesIn(desk.path("pids")), isRunning));
    }

    void outlivesLogoutAndSuspend() {
        const Desk desk(
            "strategy: fcfs\nsettings: {heartbeat_timeout: 1.5}\nendpoints: [{name: a, cpus: 1}, {name: b, cpus: 1}]",
            numbered(2, "echo {id} >>count; echo $PPID >>slots; " + untilGo, ", repeatable: true"));
        QProcess console;
        desk.start(console, {"--log-level", "info"});
        QVERIFY(desk.awaitLines("slots", 2));
        sendSignal(console, SIGHUP);
        // The agents sleep too, so no heartbeats wait to be read, and they are the last to wake.
        std::vector<pid_t> sleepers{static_cast<pid_t>(console.processId())};
        std::ranges::transform(processesIn(desk.path("slots")), std::back_inserter(sleepers), parentOf);
        for (const int signal : {SIGSTOP, SIGCONT}) {
            for (const pid_t sleeper : sleepers) {
                signalProgram(sleeper, signal);
                QThread::msleep(signal == SIGSTOP ? 700 : 100);
            }
        }
        desk.write("go", "");
        const Finished finished = finishOf(console);
        QVERIFY2(finished.status == 0 && !finished.err.contains("dead"), finished.err);
        checkEachRanOnce(desk, 2);
    }

    void stopsLaunchingWhenTheSessionCannotGrow() {
        const Desk desk("endpoints: [{name: a, cpus: 1}, {name: b, cpus: 1}]", numbered(400, "echo {id} >>count"));
        QProcess console;
        console.setChildProcessModifier([] {
            const rlimit small{1U << 20U, RLIM_INFINITY};
            ::setrlimit(RLIMIT_FSIZE, &small);
        });
        desk.start(console);
        const Finished failed = finishOf(console);
        QCOMPARE(failed.status, 3);
        QVERIFY2(failed.err.contains("signalbox resume"), failed.err);
        QVERIFY(desk.lines("count").size() < 400);
        QCOMPARE(runLine(desk, "resume s.signalbox").status, 0);
        checkEachRanOnce(desk, 400);
    }

    void rerunsOnlyWhatDidNotComplete() {
        const Desk desk("name: chain", {"id: good, command: echo good >>count", "id: bad, command: test -e mended",
                                        "id: next, after: bad, command: echo next >>count"});
        QProcess console;
        desk.start(console);
        QCOMPARE(finishOf(console).status, 1);
        QCOMPARE(runLine(desk, "resume s.signalbox").status, 1);
        QCOMPARE(countOf(runLine(desk, "rerun s.signalbox --only lost --json"), "total"), 0);
        QCOMPARE(runLine(desk, "rerun s.signalbox --only faild").status, 2);
        desk.write("mended", "");
        const Finished again = runSignalbox(Scratch(), {"rerun", desk.session().c_str(), "--json"});
        QCOMPARE(again.status, 0);
        QCOMPARE(countOf(again, "total"), 2);
        checkEachRanOnce(desk, 2);
    }

    void anotherUserMustAgreeFirst() {
        const Desk desk("strategy: fcfs\nendpoints: [{name: here, cpus: 1}]",
                        numbered(2, "echo {id} >>count; " + untilGo + "; false"));
        {
            const RunHandlePtr run = desk.launch();
            QVERIFY(desk.awaitLines("count", 1));
        }
        desk.write("go", "");
        const QByteArray own = qgetenv("XDG_DATA_HOME");
        const auto restore = qScopeGuard([&] { qputenv("XDG_DATA_HOME", own); });
        for (const QString command : {"resume", "rerun"}) {
            qputenv("XDG_DATA_HOME", desk.path(command.toStdString()).c_str());
            const std::size_t before = desk.lines("count").size();
            const Finished refused = runLine(desk, command + " s.signalbox");
            QCOMPARE(refused.status, 2);
            QVERIFY2(refused.err.contains("echo {id} >>count") && refused.err.contains("--live"), refused.err);
            QCOMPARE(desk.lines("count").size(), before);
            QCOMPARE(runLine(desk, command + " s.signalbox --live").status, 1);
            QVERIFY(desk.lines("count").size() > before);
        }
    }
};

SIGNALBOX_SUITE(SurvivalTest)
#include "survival_test.moc"
