#include "core/agent/container.h"
#include "core/backends/process.h"
#include "core/posix/posix.h"
#include "tests/backends/rig.h"
#include "tests/support/suite.h"

#include <QScopeGuard>

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class LocalTest : public QObject {
    Q_OBJECT

    /// Three processes that ignore TERM, one of them in its own session and without a parent, note their ids in "pids".
    static std::string stubborn(const std::string& then) {
        return "trap '' TERM; echo $$ >>pids; sleep 600 & echo $! >>pids; "
               "(setsid sh -c 'echo $$ >>pids; exec sleep 600' &); "
               "while test $(wc -l <pids) -lt 3; do sleep 0.01; done; " +
               then;
    }

    static std::vector<pid_t> awaitProcesses(const Rig& rig, std::size_t count) {
        eventually([&] { return linesOf(rig.place.startFolder / "pids").size() == count; });
        return processesIn(rig.place.startFolder / "pids");
    }

private Q_SLOTS:
    void agentIsOneStaticFile() {
#ifdef SIGNALBOX_SANITIZED
        QSKIP("sanitizers link dynamically");
#endif
        QVERIFY(
            runProcess({.argv = {"readelf", "-d", programPath("signalbox-agent")}}).out.contains("no dynamic section"));
    }

    void leavesNoDescendant_data() {
        QTest::addColumn<int>("exit");
        for (const Exit exit : {Exit::Cancelled, Exit::TimedOut, Exit::Succeeded}) {
            QTest::newRow(std::string(nameOf(exit)).c_str()) << static_cast<int>(exit);
        }
    }

    void leavesNoDescendant() {
        QFETCH(int, exit);
        const auto expected = static_cast<Exit>(exit);
        Rig rig;
        Launch launch = rig.command(stubborn(expected == Exit::Succeeded ? "true" : "wait"));
        launch.task.timeLimit = expected == Exit::TimedOut ? fromSeconds(2) : forever;
        rig.start(launch);
        const std::vector<pid_t> processes = awaitProcesses(rig, 3);
        if (expected == Exit::Cancelled) {
            rig.executor().execute({}, Stop{launch.attempt});
        }
        QCOMPARE(rig.await(launch.attempt).exit, expected);
        QCOMPARE(processes.size(), 3U);
        QVERIFY(std::ranges::none_of(processes, isRunning));
    }

    void givesTermBeforeKill() {
        Rig rig;
        rig.place.grace = fromSeconds(600);
        const AttemptId attempt =
            rig.start(rig.command("trap 'echo tidied; exit 5' TERM; sleep 600 & echo $$ >pids; wait"));
        awaitProcesses(rig, 1);
        rig.executor().execute({}, Stop{attempt, Exit::Superseded});
        QCOMPARE(rig.await(attempt).exit, Exit::Superseded);
        QCOMPARE(rig.output(attempt), "tidied\n");
    }

    void survivesTheConsoleAndNeverRunsTwice() {
        Rig rig;
        const Launch done = rig.command("echo done >>count; exit 4");
        const Launch running = rig.command("echo running >>count; echo $PPID >pids; " + awaitGo);
        const Launch unsent = rig.command("echo unsent >>count");
        rig.run(done);
        rig.start(running);
        const pid_t agent = parentOf(awaitProcesses(rig, 1).at(0));
        QCOMPARE(fs::status(rig.place.folder / "agent-0/socket").permissions(),
                 fs::perms::owner_read | fs::perms::owner_write);
        rig.crash();

        rig.executor().reattach(unsent);
        rig.start(done);
        rig.start(running);
        QCOMPARE(rig.await(unsent.attempt).exit, Exit::Withdrawn);
        QCOMPARE(rig.await(done.attempt).exitCode, 4);
        rig.crash();
        rig.scratch.write("start/go", "");
        QVERIFY(eventually([&] { return !isRunning(agent); }));

        rig.executor().reattach(running);
        QCOMPARE(rig.await(running.attempt).exit, Exit::Succeeded);
        QCOMPARE(readFile(rig.place.startFolder / "count"), "done\nrunning\n");
    }

    void admitsWhatItCannotKnow() {
        Rig rig;
        const Launch launch = rig.command("echo $PPID >pids");
        rig.run(launch);
        const pid_t agent = parentOf(awaitProcesses(rig, 1).at(0));
        rig.crash();
        QVERIFY(eventually([&] { return !isRunning(agent); }));
        fs::remove_all(rig.place.folder / "agent-0");
        for (int console = 0; console < 2; ++console) {
            rig.crash();
            rig.executor().reattach(launch);
            QCOMPARE(rig.await(launch.attempt).exit, Exit::Lost);
        }
    }

    void aKilledSupervisorTakesItsJobAlong() {
        for (const bool wholeAgent : {false, true}) {
            Rig rig;
            const AttemptId attempt = rig.start(rig.command(stubborn("wait")));
            const std::vector<pid_t> processes = awaitProcesses(rig, 3);
            const pid_t slot = parentOf(processes.at(0));
            signalProgram(wholeAgent ? parentOf(slot) : slot, SIGKILL);
            QCOMPARE(rig.await(attempt).exit, Exit::Lost);
            QVERIFY(eventually([&] { return std::ranges::none_of(processes, isRunning); }));
            QCOMPARE(rig.run(rig.command("true")).exit, Exit::Succeeded);
        }
    }

    void capsOutput() {
        Rig rig;
        rig.place.outputCap = mebibytes(1);
        const Exited exited = rig.run(rig.command("echo first; head -c 2147483648 /dev/zero; echo last"));
        QCOMPARE(exited.exit, Exit::Succeeded);
        const std::string kept = rig.output(exited.attempt);
        QVERIFY(kept.size() < 1'200'000 && kept.starts_with("first\n") && kept.ends_with("last\n"));
        QVERIFY(kept.contains("2146369547 bytes left out"));
    }

    void runsFiveHundredUnderAThousandDescriptors() {
        Rig rig;
        const fs::path agentFolder = rig.place.folder / "agent-0";
        QVERIFY(runProcess({.argv = {"/bin/sh", "-c", R"(ulimit -n 1024; exec "$0" start "$1")",
                                     programPath("signalbox-agent"), agentFolder}})
                    .ok());
        std::vector<AttemptId> attempts(500);
        std::ranges::generate(attempts,
                              [&] { return rig.start(rig.command("ulimit -Hn; echo $$ >>pids; exec sleep 600")); });
        const std::vector<pid_t> processes = awaitProcesses(rig, attempts.size());
        QCOMPARE(std::ranges::count_if(processes, isRunning), 500);
        for (const AttemptId attempt : attempts) {
            rig.executor().execute({}, Stop{attempt});
        }
        QVERIFY(eventually([&] { return rig.seen<Exited>().size() == attempts.size(); }));
        QVERIFY(std::ranges::none_of(processes, isRunning));
        QCOMPARE(rig.output(attempts.back()), "1024\n");
    }

    void measuresUseAndNamesGpus() {
        Endpoint endpoint{.name = "here", .access = {.env = {{"CUDA_VISIBLE_DEVICES", "3,5"}}}};
        endpoint.perNode.gpus = Gpus::of(2);
        Rig rig(endpoint);
        fs::permissions(rig.scratch.write("bin/nvidia-smi", "#!/bin/sh\necho 50; echo 25\n"), fs::perms::owner_all);
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
        qputenv("PATH", rig.scratch.path("bin:").c_str() + path);
        rig.place.heartbeatTimeout = fromSeconds(1);

        Launch launch = rig.command("echo \"[$CUDA_VISIBLE_DEVICES]\"");
        QCOMPARE(rig.output(rig.run(launch).attempt), "[]\n");
        ++launch.attempt.number;
        launch.allocation.shares[0].held.gpus = Gpus::of(2);
        QCOMPARE(rig.output(rig.run(launch).attempt), "[3,5]\n");
        QVERIFY(eventually([&] { return !rig.seen<NodeMeasured>().empty() && rig.seen<NodeMeasured>().back().gpus; }));
        QCOMPARE(rig.seen<NodeMeasured>().back().gpus, Gpus::of(0.75));
        QVERIFY(rig.seen<NodeMeasured>().back().memory > Bytes());
        QVERIFY(checkEndpoint(endpoint, rig.place.startFolder).summary.contains("2 GPUs"));
    }

    void checkSaysWhatIsWrong() {
        const Scratch scratch;
        const auto check = [&](Access access) {
            return checkEndpoint({.name = "here", .access = std::move(access)}, scratch.path());
        };
        const EndpointCheck fine = check({});
        QVERIFY(fine.problems.empty() && fine.whyNoMemoryLimits.contains("SIGNALBOX_CGROUP"));
        const agent::ContainerLimits limits =
            agent::containerLimits(posix::readWhole("/proc/self/cgroup"), posix::readWhole("/proc/self/mountinfo"));
        QCOMPARE(static_cast<std::uint64_t>(fine.discovered.perNode.cpus.value()),
                 std::min<std::uint64_t>(std::stoul(runProcess({.argv = {"nproc"}}).out), limits.cpus));
        QVERIFY(check({.setup = ". ./venv/bin/activate"}).problems.at(0).contains("`setup` fails"));
        QVERIFY(check({.workdir = scratch.write("file", "") / "below"}).problems.at(0).contains("cannot be made"));
    }

    void talksToAJobOverItsChannel() {
        struct Echo final : Supervisor {
            bool execute(const Command& /*command*/) override { return false; }
            bool reattach(const Launch& /*launch*/) override { return false; }
            void poll(std::vector<Report>& /*reports*/) override {}
            void refreshOutput(AttemptId /*attempt*/) override {}
            void started(JobId /*job*/) override {}
            void received(JobId job, std::string_view bytes) override {
                executor->backend(EndpointId(0)).send(job, bytes);
            }
            void ended(JobId /*job*/, Exited how) override { executor->report(how); }
            LiveExecutor* executor = nullptr;
        };
        Rig rig;
        auto echo = std::make_unique<Echo>();
        echo->executor = &rig.executor();
        rig.executor().supervise(std::move(echo));
        Job job = rig.executor().makeJob(rig.command("echo 9 >&$SIGNALBOX_CHANNEL; read n <&3; exit $n"));
        job.id.part = 1;
        job.channel = true;
        rig.executor().backend(EndpointId(0)).launch(job);
        QCOMPARE(rig.await(job.id.attempt).exitCode, 9);
    }
};

SIGNALBOX_SUITE(LocalTest)
#include "local_test.moc"
