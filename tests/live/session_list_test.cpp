#include "tests/live/desk.h"
#include "tests/support/suite.h"

#include <csignal>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

namespace {

QJsonArray listedSessions() {
    return runLine({}, "sessions --json").json()["sessions"].toArray();
}

fs::path latestListed() {
    return listedSessions().last()["session"].toString().toStdString();
}

void backdate(const fs::path& session) {
    fs::last_write_time(session, fs::file_time_type::clock::now() - std::chrono::days(40));
}

} // namespace

/// `signalbox sessions`.
class SessionListTest : public QObject {
    Q_OBJECT

    QByteArray usualData_ = qgetenv("XDG_DATA_HOME");
    std::optional<Scratch> data_;

private Q_SLOTS:
    void init() { qputenv("XDG_DATA_HOME", data_.emplace().path().c_str()); }
    void cleanup() { qputenv("XDG_DATA_HOME", usualData_); }

    void listsEveryRunAndMarksThoseGoing() {
        QCOMPARE(runLine({}, "sessions").status, 0);
        const Desk over("name: over", {"command: 'true'"});
        QCOMPARE(runLine(over, "run s.yaml --live --session mine.signalbox").status, 0);
        QCOMPARE(runLine(over, "run s.yaml --live").status, 0);
        const Desk going("name: going", {"command: " + untilGo});
        QCOMPARE(runLine(going, "run s.yaml --live --background").status, 0);

        const QJsonArray sessions = listedSessions();
        QCOMPARE(sessions.size(), 3);
        QVERIFY(sessions[0]["session"].toString().endsWith("/mine.signalbox") && !sessions[0]["going"].toBool());
        QCOMPARE(sessions[1]["runs"][0]["completed"], 1);
        QVERIFY(sessions[2]["going"].toBool());
        QCOMPARE(sessions[2]["runs"][0]["folder"], fs::canonical(going.path()).c_str());
        QCOMPARE(sessions[2]["runs"][0]["command"], "signalbox run s.yaml --live");
        const QByteArray table = runLine({}, "sessions").out;
        QVERIFY2(table.count("\n*") == 1 && table.count("signalbox run s.yaml --live") == 3, table);

        going.write("go", "");
        QCOMPARE(runLine(going, "wait").status, 0);
        fs::remove(over.path("mine.signalbox"));
        QCOMPARE(listedSessions().size(), 2);
        QVERIFY(!listedSessions().at(1)["going"].toBool());
    }

    void prunesOnlyWhatIsOld() {
        const Desk desk("name: short", {"command: 'echo printed; touch made'"});
        QCOMPARE(runLine(desk, "run s.yaml --live").status, 0);
        const fs::path old = latestListed();
        QCOMPARE(runLine(desk, "run s.yaml --live").status, 0);
        const fs::path fresh = latestListed();
        backdate(old);
        fs::create_directory_symlink(desk.path(), old.string() + ".files/link");

        for (const char* bad : {"--prune 30", "--prune soon", "--prune=-1d", "--dry-run"}) {
            QCOMPARE(runLine(desk, QString("sessions ") + bad).status, 2);
        }
        QCOMPARE(runLine(desk, "sessions --prune 30d --dry-run").out.trimmed(), old.c_str());
        QVERIFY(fs::exists(old));
        QCOMPARE(runLine(desk, "sessions --prune 30d --json").json()["pruned"].toArray(), QJsonArray{old.c_str()});
        for (const fs::directory_entry& left : fs::directory_iterator(old.parent_path())) {
            QVERIFY2(left.path().string().starts_with(fresh.string()), left.path().c_str());
        }
        QVERIFY(fs::exists(desk.path("made")));
        QCOMPARE(runLine(desk, "logs 1").out, "printed\n");
    }

    void keepsWhatIsGoingInterruptedOrTheUsersOwn() {
        const Desk own("name: own", {"command: 'true'"});
        QCOMPARE(runLine(own, "run s.yaml --live").status, 0);
        QCOMPARE(runSignalbox(own, {"runs", latestListed().c_str(), "--run", "1", "--notes", "good"}).status, 0);
        for (const fs::path& name : {own.session(), data_->path("signalbox/sessions/mine.signalbox")}) {
            QCOMPARE(runSignalbox(own, {"run", "s.yaml", "--live", "--session", name.c_str()}).status, 0);
        }
        data_->write("signalbox/sessions/junk-20200101-000000-1.signalbox", "junk");
        const Desk busy("name: busy", {"command: 'echo >started; " + untilGo + "'"});
        QProcess console;
        startSignalbox(console, busy, {"run", "s.yaml", "--live"});
        QVERIFY(busy.awaitLines("started", 1));
        const fs::path session = latestListed();

        const Finished whileGoing = runLine(own, "sessions --prune 0");
        QVERIFY2(whileGoing.status == 0 && whileGoing.out.isEmpty(), whileGoing.out);
        for (const char* reason : {"still going", "your notes", "you chose its name", "cannot be read"}) {
            QVERIFY2(whileGoing.err.contains(reason), whileGoing.err);
        }
        signalProgram(static_cast<pid_t>(console.processId()), SIGKILL);
        console.waitForFinished();
        const Finished afterCrash = runLine(own, "sessions --prune 0");
        QVERIFY2(afterCrash.out.isEmpty() && afterCrash.err.contains("interrupted"), afterCrash.err);

        busy.write("go", "");
        QCOMPARE(runSignalbox(busy, {"resume", session.c_str()}).status, 0);
        QCOMPARE(runLine(own, "sessions --prune 0").out.trimmed(), session.c_str());
        QCOMPARE(listedSessions().size(), 4);
    }
};

SIGNALBOX_SUITE(SessionListTest)
#include "session_list_test.moc"
