#include "tests/app/program.h"
#include "tests/remote/cluster.h"
#include "tests/support/processes.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

#include <set>

using namespace signalbox;
using namespace signalbox::test;

/// What the real program does with Slurm's queue, and says of it.
class SlurmRunsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Cluster> cluster_;

    /// Tasks that wait for the file "go".
    void launch(QProcess& console, const Scratch& start, std::string_view size, int tasks) {
        std::string scenario =
            fmt::format("settings: {{heartbeat_timeout: 15s}}\nendpoints: [{{name: main, {}, {}}}]\ntasks:\n", size,
                        cluster_->fields());
        for (int id = 1; id <= tasks; ++id) {
            scenario += "  - {command: 'echo $SIGNALBOX_TASK >>ran; until test -e go; do sleep 0.2; done', cpus: 2}\n";
        }
        start.write("s.yaml", scenario);
        startSignalbox(console, start, {"run", "s.yaml", "--live", "--session", "s.signalbox"});
    }

    static QJsonObject status(const Scratch& start, const QString& tasks = {}) {
        return runLine(start, "status --session s.signalbox --json " + tasks).json();
    }

    bool awaitJobs(const char* state, int count) {
        return eventually([&] { return QByteArray(cluster_->queue("%T").c_str()).count(state) == count; });
    }

private Q_SLOTS:
    void initTestCase() {
        REQUIRE_SLURM();
        cluster_ = std::make_unique<Cluster>();
    }
    void cleanupTestCase() { cluster_.reset(); }

    void aPendingJobIsWaitingWithItsReasonAndId() {
        const Scratch start;
        cluster_->setPartitionUp(false);
        QProcess console;
        launch(console, start, "time_limit: 10min", 1);
        QJsonObject answer;
        const auto task = [&] { return answer["selected"].toArray().at(0).toObject(); };
        QVERIFY(eventually([&] {
            answer = status(start, "1");
            return task()["reason"].toString().contains("PartitionDown");
        }));
        QCOMPARE(task()["state"].toString(), "waiting");
        QCOMPARE(std::to_string(task()["job_id"].toInteger()), cluster_->queue("%i"));
        QCOMPARE(answer["tasks"].toObject()["running"].toInt(), 0);
        QCOMPARE(answer["endpoints"].toArray().at(0).toObject()["queued"].toInt(), 1);
        QVERIFY(
            runLine(start, "status --session s.signalbox 1")
                .out.contains(fmt::format("Slurm job {} is pending: PartitionDown", cluster_->queue("%i")).c_str()));
        start.write("go", "");
        cluster_->setPartitionUp(true);
        QCOMPARE(finishOf(console).status, 0);
        answer = status(start, "1");
        QVERIFY(task()["job_id"].isDouble());
    }

    void slurmIsKeptFedAcrossACrashAndAPause() {
        const Scratch start;
        QProcess console;
        launch(console, start, "max_submitted: 10", 14);
        QVERIFY(awaitJobs("RUNNING", 4) && awaitJobs("PENDING", 6));
        QVERIFY(eventually([&] { return status(start)["tasks"].toObject()["running"] == 4; }));
        console.kill();
        finishOf(console);

        startSignalbox(console, start, {"resume", "s.signalbox"});
        QVERIFY(eventually([&] { return runLine(start, "steer --session s.signalbox pause").status == 0; }));
        QVERIFY(awaitJobs("PENDING", 0));
        QCOMPARE(runLine(start, "steer --session s.signalbox continue").status, 0);
        QVERIFY(awaitJobs("PENDING", 6));
        start.write("go", "");
        QCOMPARE(finishOf(console).status, 0);
        const std::vector<std::string> ran = linesOf(start.path("ran"));
        QCOMPARE(ran.size(), 14U);
        QCOMPARE(std::set<std::string>(ran.begin(), ran.end()).size(), 14U);
    }

    void workRunsHereWhileTheClusterIsFull() {
        const Scratch start;
        const std::string others =
            cluster_->run("sbatch", {"--parsable", "-N2", "--exclusive", "-o", "/dev/null", "--wrap", "sleep 600"});
        QVERIFY(awaitJobs("RUNNING", 1));
        std::string scenario =
            fmt::format("endpoints: [{{name: main, {}}}, {{name: here, cpus: 8}}]\ntasks:\n", cluster_->fields());
        for (int id = 1; id <= 24; ++id) {
            // Each waits until eight have started, which happens only if all the CPUs here are used at once.
            scenario += "  - {command: 'echo $SIGNALBOX_TASK >>ran; until test $(wc -l <ran) -ge 8; do sleep 0.1; "
                        "done; sleep 1'}\n";
        }
        start.write("s.yaml", scenario);
        const int status = runLine(start, "run s.yaml --live --session s.signalbox").status;
        cluster_->run("scancel", {others.c_str()});
        QCOMPARE(status, 0);
        QCOMPARE(linesOf(start.path("ran")).size(), 24U);
        QVERIFY(awaitJobs("PENDING", 0) && awaitJobs("RUNNING", 0));
    }

    void aDeclaredPartOfTheClusterIsNotExceeded() {
        for (const char* size : {"cpus: 4", "nodes: 2, memory: 1G"}) {
            const Scratch start;
            QProcess console;
            launch(console, start, size, 5);
            const int fit = size[0] == 'c' ? 2 : 4;
            QVERIFY(eventually([&] { return status(start)["tasks"].toObject()["running"] == fit; }));
            QCOMPARE(QByteArray(cluster_->queue("%T").c_str()).count("ING"), fit);
            start.write("go", "");
            QCOMPARE(finishOf(console).status, 0);
        }
    }
};

SIGNALBOX_SUITE(SlurmRunsTest)
#include "slurm_runs_test.moc"
