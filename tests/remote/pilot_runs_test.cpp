#include "core/formats/load.h"
#include "core/live/live.h"
#include "tests/app/program.h"
#include "tests/remote/pilot_rig.h"
#include "tests/support/suite.h"

#include <csignal>
#include <set>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

/// Whole runs on pilots, with the real scheduler.
class PilotRunsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Cluster> cluster_;

    std::string scenario(std::string_view fields, std::string_view rest) const {
        return fmt::format("endpoints: [{{name: main, {}, {}}}]\n{}", cluster_->fields(), fields, rest);
    }

    static std::string tasksOf(int count, std::string_view fields) {
        std::string tasks = "settings: {heartbeat_timeout: 15s}\ntasks:\n";
        for (int made = 0; made < count; ++made) {
            tasks += fmt::format("  - {{{}}}\n", fields);
        }
        return tasks;
    }

    static RunHandlePtr begin(const Scratch& folder, const std::string& text) {
        return launchLive(loadScenario({.scenario = folder.write("s.yaml", text), .mode = Mode::Live}).scenario,
                          {.record = {.session = folder.path("s.signalbox")}, .startFolder = folder.path()});
    }

    static SnapshotPtr endOf(const RunHandlePtr& run) {
        if (!eventually([&] { return run->waitUntilOver({}); }, 4min)) {
            throw std::runtime_error("the run did not end");
        }
        return run->snapshot();
    }

    static std::size_t tasksIn(const Snapshot& run, TaskPhase phase) {
        std::size_t count = 0;
        for (const TaskRecord& task : run.tasks) {
            count += task.phase == phase ? 1 : 0;
        }
        return count;
    }

    static bool eachOnce(const std::filesystem::path& file, std::size_t count) {
        const std::vector<std::string> lines = linesOf(file);
        return lines.size() == count && std::set(lines.begin(), lines.end()).size() == count;
    }

    static std::string trainer(std::string_view options) {
        return fmt::format("python3 -B '{}' {}", sourcePath("resources/trainer/train.py").string(), options);
    }

private Q_SLOTS:
    void initTestCase() {
        REQUIRE_SLURM();
        cluster_ = std::make_unique<Cluster>();
    }
    void cleanup() { QVERIFY2(queueEmpties(*cluster_), "a job was left behind"); }
    void cleanupTestCase() { cluster_.reset(); }

    /// One run uses Slurm directly and one a login host, side by side, since Slurm takes over a minute to end a job.
    void eachCommandRunsOnceThroughACrashAndATimeLimit() {
        REQUIRE_SSHD();
        const Sshd sshd;
        const std::array<Scratch, 2> starts;
        std::array<QProcess, 2> consoles;
        constexpr std::size_t tasks = 80;
        for (std::size_t index = 0; index < starts.size(); ++index) {
            const Scratch& start = starts[index];
            const std::string login = fmt::format(", login: head, ssh_config: '{}'", sshd.clientConfig().string());
            start.write(
                "s.yaml",
                scenario("pilot: {time: 1min, cpus: 2, max: 1}" + (index == 0 ? "" : login),
                         tasksOf(tasks, fmt::format("command: 'echo $SIGNALBOX_TASK >>{0}/began; sleep 2; "
                                                    "echo $SIGNALBOX_TASK >>{0}/ran; echo $SLURM_JOB_ID >>{0}/jobs'",
                                                    start.path().string()))));
            startSignalbox(consoles[index], start, {"run", "s.yaml", "--live", "--session", "s.signalbox"});
        }
        for (std::size_t index = 0; index < starts.size(); ++index) {
            QVERIFY(eventually([&] { return linesOf(starts[index].path("began")).size() >= 5; }));
            consoles[index].kill();
            finishOf(consoles[index]);
            startSignalbox(consoles[index], starts[index], {"resume", "s.signalbox"});
        }
        for (std::size_t index = 0; index < starts.size(); ++index) {
            const Finished finished = finishOf(consoles[index]);
            QVERIFY2(finished.status == 0, finished.err);
            QVERIFY(eachOnce(starts[index].path("began"), tasks) && eachOnce(starts[index].path("ran"), tasks));
            const std::vector<std::string> jobs = linesOf(starts[index].path("jobs"));
            QVERIFY(std::set(jobs.begin(), jobs.end()).size() >= 2);
        }
    }

    void theTimeLimitCostsNoRetry() {
        const Scratch start;
        const RunHandlePtr run =
            begin(start, scenario("pilot: {max: 1}",
                                  tasksOf(2, "command: 'echo >>began; test $SIGNALBOX_ATTEMPT != 1 || sleep 600'")));
        QVERIFY(eventually([&] { return linesOf(start.path("began")).size() == 2; }));
        cluster_->run("scontrol", {"update", ("JobId=" + cluster_->queue("%i")).c_str(), "EndTime=now+2"});
        const SnapshotPtr end = endOf(run);
        QCOMPARE(tasksIn(*end, TaskPhase::Completed), 2U);
        QVERIFY(end->attempts[0].exit == Exit::Evicted && end->attempts[1].exit == Exit::Evicted);
        QCOMPARE(end->pilots.size(), 2U);
        QCOMPARE(end->pilots[0].end, PilotEnd::TimeLimit);
    }

    void noPilotIsAskedForATaskThatCannotFitOrHasToWait() {
        const Scratch start;
        const SnapshotPtr end = endOf(begin(start, scenario("pilot: {cpus: 2}", R"(tasks:
  - {id: wide, command: 'true', cpus: 64}
  - {id: a, command: sleep 2, cpus: 2}
  - {id: b, command: 'true', cpus: 2, after: [a]}
  - {id: c, command: 'true', cpus: 2, after: [b]}
)")));
        QCOMPARE(end->tasks[0].phase, TaskPhase::Rejected);
        QCOMPARE(tasksIn(*end, TaskPhase::Completed), 3U);
        QCOMPARE(end->pilots.size(), 1U);
    }

    void anInterruptCancelsRunningAndPendingPilots() {
        const Scratch start;
        start.write("s.yaml", scenario("pilot: {max: 2}", tasksOf(20, "command: 'echo >>began; sleep 600'")));
        const std::string other =
            cluster_->run("sbatch", {"--parsable", "--exclusive", "-o", "/dev/null", "--wrap", "sleep 600"});
        QProcess console;
        startSignalbox(console, start, {"run", "s.yaml", "--live", "--session", "s.signalbox"});
        QVERIFY(eventually(
            [&] { return linesOf(start.path("began")).size() == 4 && cluster_->queue("%T").contains("PENDING"); }));
        signalProgram(static_cast<pid_t>(console.processId()), SIGINT);
        finishOf(console);
        // Sooner than a pilot would end by itself.
        QVERIFY(eventually([&] { return cluster_->queue("%i") == other; }, 30s));
        cluster_->run("scancel", {other.c_str()});
    }

    void optimusProbesAndTrainsInAPilot() {
        const Scratch start;
        const SnapshotPtr end =
            endOf(begin(start, scenario("pilot: {max: 1}", fmt::format(R"(strategy: optimus
settings: {{probe_time: 400ms}}
functions:
  - name: fit
    command: {}
    training: {{mode: sync, steps_per_epoch: 10, ps: {{cpus: 1}}, worker: {{cpus: 1}}}}
tasks: [{{function: fit, epochs: 2}}]
)",
                                                                       trainer("--read-delay 0.05 --output a.json")))));
        QCOMPARE(tasksIn(*end, TaskPhase::Completed), 1U);
        QVERIFY(readFile(start.path("a.json")).contains("\"step\": 20,"));
        int measured = 0;
        for (const TimedSample& timed : end->policySamples) {
            measured += timed.sample.name == "probe" && timed.sample.values.back() > 0 ? 1 : 0;
        }
        QVERIFY(measured > 0);
    }

    void muriInterleavesTwoTrainersOnAPilotsGpu() {
        REQUIRE_SLURM(Cluster::Kind::Accounting);
        const Cluster withGpus(Cluster::Kind::Accounting);
        const Scratch start;
        const SnapshotPtr end = endOf(begin(start, fmt::format(R"(strategy: muri-l
endpoints: [{{name: main, {0}, gpu_type: t4, pilot: {{max: 1}}}}]
functions:
  - {{name: reader, gpus: 1, stages: [40ms, 2ms, 0ms, 1ms], command: "{1} --read-delay 0.04"}}
  - {{name: cruncher, gpus: 1, stages: [2ms, 40ms, 0ms, 1ms], command: "{1} --batch 2048"}}
tasks: [{{function: reader}}, {{function: cruncher}}]
)",
                                                               withGpus.fields(), trainer("--steps 20"))));
        QCOMPARE(tasksIn(*end, TaskPhase::Completed), 2U);
        const TeamId team = end->attempts[0].allocation.team;
        QVERIFY(team && end->attempts[1].allocation.team == team);
        QVERIFY(queueEmpties(withGpus));
    }
};

SIGNALBOX_SUITE(PilotRunsTest)
#include "pilot_runs_test.moc"
