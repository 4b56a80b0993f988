#include "tests/live/desk.h"
#include "tests/remote/cluster.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QScopeGuard>

using namespace signalbox;
using namespace signalbox::test;

/// `status`, `logs` and `wait` for a task that a real Slurm runs.
class SlurmFollowingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void followsATask_data() {
        QTest::addColumn<bool>("pilot");
        QTest::newRow("as a job") << false;
        QTest::newRow("in a pilot") << true;
    }

    void followsATask() {
        REQUIRE_SLURM();
        QFETCH(const bool, pilot);
        const Cluster cluster;
        const Desk desk(
            fmt::format("endpoints: [{{name: batch, {}{}}}]", cluster.fields(), pilot ? ", pilot: true" : ""),
            {"command: 'echo early; " + untilGo + "; echo late'"});
        const Finished launched = runLine(desk, "run s.yaml --live --background --session s.signalbox");
        const QScopeGuard endRun([&] { std::ignore = desk.tell("cancel", {"--all"}); });
        QVERIFY2(launched.status == 0, launched.err);
        QProcess follower;
        startSignalbox(follower, desk, {"logs", "1", "-f"});
        QByteArray printed;
        QVERIFY(eventually([&] { return (printed += follower.readAllStandardOutput()) == "early\n"; }));
        QCOMPARE(runLine(desk, "logs 1").out, "early\n");

        const QString job = QString::fromStdString(cluster.queue("%i"));
        const QString status = runLine(desk, "status").out;
        QVERIFY2(status.contains(QRegularExpression("\n" + job + " +batch +running +n[12] +1 .* left")) == pilot,
                 qPrintable(status));
        QCOMPARE(runLine(desk, "status --json").json()["pilots"][0]["job_id"].toInt(), pilot ? job.toInt() : 0);

        desk.write("go", "");
        const Finished rest = finishOf(follower);
        QCOMPARE(rest.status, 0);
        QCOMPARE(rest.out, "late\n");
        QCOMPARE(runLine(desk, "wait").status, 0);
    }
};

SIGNALBOX_SUITE(SlurmFollowingTest)
#include "slurm_following_test.moc"
