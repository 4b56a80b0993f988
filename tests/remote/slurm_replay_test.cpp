#include "core/formats/load.h"
#include "core/run/simulations.h"
#include "tests/app/program.h"
#include "tests/remote/cluster.h"
#include "tests/support/processes.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <fstream>

using namespace signalbox;
using namespace signalbox::test;

/// Plays a workload through a real Slurm, collects it, and replays it. Each job runs until the test lets it end, and
/// each step waits for the last, so the order of starts does not depend on how busy this machine is.
class SlurmReplayTest : public QObject {
    Q_OBJECT

    /// They are submitted as: outside, drained, first, second, inside, late.
    static constexpr const char* expectedOrder = "inside drained first late second outside";

    std::unique_ptr<Cluster> cluster_;
    Scratch folder_;
    QString today_ = QDateTime::currentDateTime().addSecs(-60).toString(Qt::ISODate);

    void submit(const QString& name, const QStringList& options) {
        const QString gate = folder_.path(name.toStdString()).c_str();
        cluster_->run("sbatch", QStringList{"--job-name=" + name, "--time=5", "--output=/dev/null",
                                            QString("--wrap=until test -e '%1'; do sleep 0.2; done").arg(gate)} +
                                    options);
    }
    void release(std::string_view name) const { folder_.write(name, ""); }

    /// Waits until the accounts have the job in this state, and then long enough to set the next step apart.
    bool reaches(const QString& name, std::string_view state) {
        const bool reached = eventually([&] {
            QTest::qWait(200);
            return cluster_->run("sacct", {"-nXP", "--starttime=" + today_, "--name=" + name, "--format=State"}) ==
                   state;
        });
        QTest::qWait(2000);
        return reached;
    }

    Finished collect(const QStringList& options) { return runSignalbox(folder_, QStringList{"collect"} + options); }

    static QString orderBy(const Workload& jobs, const std::function<Time(TaskId)>& start) {
        std::multimap<Time, std::string> names;
        for (const TaskId id : jobs.rows().ids()) {
            names.emplace(start(id), jobs.functions[jobs.rows()[id].function]);
        }
        QStringList order;
        for (const auto& [time, name] : names) {
            order << QString::fromStdString(name) + (time == never ? "(never)" : "");
        }
        return order.join(' ');
    }

    static QString replayedOrder(Scenario scenario, const std::function<void(ClusterRules&)>& change) {
        const auto rules = std::make_shared<ClusterRules>(*scenario.rules);
        change(*rules);
        scenario.rules = rules;
        const SnapshotPtr end = simulateToEnd(scenario).snapshot;
        return orderBy(*scenario.workload, [&](TaskId id) { return end->tasks[id.index()].start; });
    }

private Q_SLOTS:
    void initTestCase() {
        REQUIRE_SLURM(Cluster::Kind::Accounting);
        cluster_ = std::make_unique<Cluster>(Cluster::Kind::Accounting);
        qputenv("SLURM_CONF", cluster_->endpoint().access.env.at("SLURM_CONF").c_str());
        cluster_->configure("SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval="
                            "1,bf_resolution=1");
        cluster_->addQos("single", {"MaxJobsPerUser=1"});
        QVERIFY(eventually([&] {
            return cluster_
                ->run("scontrol", {"create", "reservation", "ReservationName=class", "StartTime=now", "Duration=30",
                                   "Users=root", "Nodes=n1"})
                .contains("created");
        }));
        cluster_->run("scontrol", {"update", "NodeName=n2", "State=DRAIN", "Reason=disk"});

        submit("outside", {"--constraint=fast"});
        submit("drained", {"--constraint=slow", "--cpus-per-task=4"});
        submit("first", {"--constraint=slow", "--qos=single"});
        submit("second", {"--constraint=slow|slow", "--qos=single"});
        submit("inside", {"--reservation=class"});
        QVERIFY(reaches("inside", "RUNNING"));
        cluster_->run("scontrol", {"update", "NodeName=n2", "State=RESUME"});
        QVERIFY(reaches("drained", "RUNNING"));
        release("drained");
        QVERIFY(reaches("first", "RUNNING"));
        submit("late", {"--constraint=slow"});
        QVERIFY(reaches("late", "RUNNING"));

        const Finished midway = collect({"--from", today_, "--output", "export"});
        QCOMPARE(midway.err, "");
        QVERIFY2(midway.out.contains("6 jobs"), midway.out);
        QVERIFY(readFile(folder_.path("export/sacct.txt")).contains("PENDING"));

        std::ranges::for_each(std::array{"inside", "first", "late"}, [this](const char* name) { release(name); });
        QVERIFY(reaches("second", "RUNNING"));
        QVERIFY(eventually([&] {
            cluster_->run("scontrol", {"delete", "ReservationName=class"});
            return !cluster_->run("scontrol", {"show", "reservation"}).contains("class");
        }));
        QVERIFY(reaches("outside", "RUNNING"));
        release("second");
        release("outside");
        QVERIFY(reaches("outside", "COMPLETED") && reaches("second", "COMPLETED"));
        QCOMPARE(collect({"--output", "export"}).err, "");
    }

    void cleanupTestCase() {
        cluster_.reset();
        qunsetenv("SLURM_CONF");
    }

    void theReplayStartsJobsInTheSameOrder() {
        const Scenario scenario = loadScenario({.scenario = folder_.path("export")}).scenario;
        const Workload& jobs = *scenario.workload;
        QCOMPARE(orderBy(jobs, [&](TaskId id) { return jobs.recordings[id].start; }), expectedOrder);
        QCOMPARE(replayedOrder(scenario, [](ClusterRules&) {}), expectedOrder);

        // Each of the three is needed for that.
        QVERIFY(replayedOrder(scenario, [](ClusterRules& rules) { rules.qos.clear(); }) != expectedOrder);
        for (const NodeClosure::Kind kind : {NodeClosure::Kind::Reservation, NodeClosure::Kind::Down}) {
            const auto drop = [&](ClusterRules& rules) {
                std::erase_if(rules.closures, [&](const NodeClosure& closure) { return closure.kind == kind; });
            };
            QVERIFY(replayedOrder(scenario, drop) != expectedOrder);
        }
    }

    void collectingAtOnceThroughALoginHostGivesTheSame() {
        REQUIRE_SSHD();
        const Sshd login;
        std::ofstream(login.home() / ".bashrc", std::ios::app)
            << "export SLURM_CONF='" << qgetenv("SLURM_CONF").toStdString() << "'\n";
        const Finished remote = collect(
            {"--login", "login", "--ssh-config", login.clientConfig().c_str(), "--from", today_, "--output", "remote"});
        QCOMPARE(remote.err, "");
        QCOMPARE(login.logins(), 1);
        for (const char* file : {"sacct.txt", "events.txt", "reservations.txt", "qos.txt", "associations.txt"}) {
            QCOMPARE(readFile(folder_.path("remote") / file).c_str(), readFile(folder_.path("export") / file).c_str());
        }
    }

    void stepsTellWhatJobsUsed() {
        QCOMPARE(collect({"--steps", "--from", today_, "--output", "steps"}).err, "");
        QVERIFY(collect({"--output", "steps"}).out.contains("6 jobs, 0 of them new"));
        QCOMPARE(QString(readFile(folder_.path("steps/sacct.txt")).c_str()).count("|batch\n"), 6);
        QCOMPARE(loadScenario({.scenario = folder_.path("steps")}).scenario.workload->size(), 6);
    }
};

SIGNALBOX_SUITE(SlurmReplayTest)
#include "slurm_replay_test.moc"
