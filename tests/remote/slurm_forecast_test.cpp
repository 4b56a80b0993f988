#include "tests/app/program.h"
#include "tests/remote/slurm_rig.h"
#include "tests/support/processes.h"
#include "tests/support/suite.h"

#include <QJsonArray>

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

/// How a live run goes by the forecast of a real Slurm's queue.
class SlurmForecastTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Cluster> cluster_;

    /// Someone else's job takes both nodes, for an hour by its limit.
    bool fillCluster() {
        cluster_->run("sbatch", {"-N2", "--exclusive", "-t60", "-o", "/dev/null", "--wrap", "sleep 600"});
        return eventually([&] { return cluster_->queue("%T") == "RUNNING"; });
    }

    /// Six tasks of a second, for the cluster and one CPU here. Gives the endpoint of each attempt.
    QStringList runBesideOneCpu(const QString& options = {}) {
        const Scratch start;
        std::string scenario =
            fmt::format("endpoints: [{{name: main, {}}}, {{name: here, cpus: 1}}]\ntasks:\n", cluster_->fields());
        for (int task = 0; task < 6; ++task) {
            scenario += "  - {command: sleep 1, time_limit: 1min}\n";
        }
        start.write("s.yaml", scenario);
        if (runLine(start, "run s.yaml --live --session s.signalbox --attempts-csv a.csv " + options).status != 0) {
            return {"failed"};
        }
        QStringList endpoints;
        for (const std::string& row : linesOf(start.path("a.csv")) | std::views::drop(1)) {
            endpoints << QString::fromStdString(row).section(',', 4, 4);
        }
        return endpoints;
    }

private Q_SLOTS:
    void initTestCase() { REQUIRE_SLURM(); }
    // A forecast would learn from the short jobs of an earlier test.
    void init() { cluster_ = std::make_unique<Cluster>(); }
    void cleanup() { cluster_.reset(); }

    void anIdleClusterIsUsed() { QVERIFY(runBesideOneCpu().count("main") >= 4); }

    void aFullClusterIsNotEvenTried() {
        QVERIFY(fillCluster());
        QCOMPARE(runBesideOneCpu(), QStringList(6, "here"));
        QVERIFY(runBesideOneCpu("--set queue_forecast=false").contains("main"));
    }

    void aQueueThatCannotBeReadCostsOneLineOfTheLog() {
        const Scratch start;
        Endpoint endpoint = cluster_->endpoint();
        // Only a watch lists the tasks of arrays.
        intercept(endpoint, start, "squeue",
                  R"(case "$*" in *--array*) echo refused >&2; exit 1;; esac; exec $real "$@")");
        start.write("s.yaml",
                    fmt::format("endpoints: [{{name: main, backend: slurm, env: {{SLURM_CONF: '{}', PATH: '{}'}}}}]\n"
                                "tasks: [{{command: sleep 2}}]\n",
                                endpoint.access.env["SLURM_CONF"], endpoint.access.env["PATH"]));
        const Finished run = runLine(start, "run s.yaml --live --session s.signalbox --log-level info");
        QCOMPARE(run.status, 0);
        QVERIFY2(run.err.count("The queue of main is not forecast") == 1, run.err.constData());
    }

    void aTaskThatIsSubmittedLaterGetsItsEtaFromTheQueue() {
        QVERIFY(fillCluster());
        const Scratch start;
        start.write("s.yaml", fmt::format("endpoints: [{{name: main, {}}}]\n", cluster_->fields()));
        // Without Slurm's own estimate, only the watch can tell that the wait is long.
        cluster_->configure("SchedulerParameters=bf_interval=-1");
        QProcess console;
        startSignalbox(console, start, {"run", "s.yaml", "--live", "--stay-open", "--session", "s.signalbox"});
        QVERIFY(eventually(
            [&] { return runLine(start, "submit --session s.signalbox --set time_limit=1min -- true").status == 0; }));
        QVERIFY(eventually([&] {
            const QJsonObject status = runLine(start, "status --session s.signalbox --json 1").json();
            return status["selected"][0]["eta_s"].toDouble() > status["now_s"].toDouble() + 300;
        }));
        QCOMPARE(runLine(start, "cancel --session s.signalbox --all").status, 0);
        finishOf(console);
    }
};

SIGNALBOX_SUITE(SlurmForecastTest)
#include "slurm_forecast_test.moc"
