#include "tests/remote/slurm_rig.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

class SlurmTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Cluster> cluster_;

    bool awaitQueue(const std::string& states) {
        return eventually([&] { return cluster_->queue("%T") == states; });
    }

private Q_SLOTS:
    void initTestCase() {
        REQUIRE_SLURM();
        cluster_ = std::make_unique<Cluster>();
    }
    void cleanupTestCase() { cluster_.reset(); }

    void discoversNodesAndSaysWhatIsWrong() {
        const Scratch scratch;
        const auto check = [&](const std::function<void(Endpoint&)>& change) {
            Endpoint endpoint = cluster_->endpoint();
            change(endpoint);
            return checkEndpoint(endpoint, scratch.path());
        };
        const EndpointCheck plain = check([](Endpoint&) {});
        QCOMPARE(fmt::format("{}{}", fmt::join(plain.problems, ""), fmt::join(plain.warnings, "")).c_str(), "");
        QCOMPARE(plain.discovered.nodes, 2U);
        QVERIFY(plain.discovered.perNode.cpus == Cpus::of(4) && plain.discovered.perNode.memory == mebibytes(4000));
        QVERIFY((plain.discovered.partitions == std::vector<std::string>{"cluster", "main"}));
        QCOMPARE(check([](Endpoint& e) { e.name = "short"; }).discovered.nodes, 1U);

        const auto problem = [&](const std::function<void(Endpoint&)>& change) { return check(change).problems.at(0); };
        QVERIFY(problem([](Endpoint& e) { e.partitions = {"mian"}; }).contains("main, short"));
        QVERIFY(problem([](Endpoint& e) {
                    e.access.setFieldWords("sbatch_args", {"--constraint=none"});
                }).contains("would refuse"));
        QVERIFY(problem([](Endpoint& e) { e.access.setup = "echo no venv >&2; false"; }).contains("no venv"));
        QVERIFY(problem([](Endpoint& e) { e.access.env["PATH"] = "/none"; }).contains("There is no sbatch"));
        QVERIFY(problem([](Endpoint& e) { e.access.workdir = "/proc/none"; }).contains("`workdir`"));
        QVERIFY(problem([](Endpoint& e) {
                    e.name = "short";
                    e.access.timeLimit = 1h;
                }).contains("5 min"));
    }

    void asksForTheTasksResources() {
        Endpoint endpoint = cluster_->endpoint();
        endpoint.nodes = 2;
        endpoint.access.setField("account", "physics");
        endpoint.access.timeLimit = 90s;
        endpoint.access.setFieldWords("sbatch_args", {"--comment=two words"});
        SlurmRig rig(endpoint);
        Launch launch = rig.command("squeue -h -j $SLURM_JOB_ID -o '%D %C %m %l %a %k %P'");
        const Resources each{.cpus = Cpus::of(1.5), .memory = mebibytes(300)};
        launch.allocation.shares = {{.node = NodeId(0), .held = each}, {.node = NodeId(1), .held = each}};
        QCOMPARE(rig.output(rig.run(launch).attempt).c_str(), "2 4 300M 2:00 physics two words main\n");

        launch = rig.command("true");
        launch.allocation.shares[0].held.cpus = Cpus::of(64);
        const Exited refused = rig.run(launch);
        QCOMPARE(refused.exit, Exit::LaunchFailed);
        // Slurm 22.05 queues the job with a reason, and 24.11 refuses it.
        QVERIFY2(refused.message.contains("PartitionConfig") || refused.message.contains("CPU count per node"),
                 refused.message.c_str());
        QVERIFY(awaitQueue(""));

        launch = rig.command("true");
        launch.allocation.shares[0].held.gpus = Gpus::of(1);
        QVERIFY(rig.run(launch).message.contains("sbatch: error: Invalid generic resource"));
    }

    void carriesAwkwardNamesThroughALoginHost() {
        REQUIRE_SSHD();
        Sshd sshd;
        Endpoint endpoint = cluster_->endpoint();
        endpoint.access.login = "login";
        endpoint.access.sshConfig = sshd.clientConfig();
        endpoint.access.workdir = "~/%j" + awkward;
        endpoint.access.env["VALUE"] = awkward + "\r\n#SBATCH --hold";
        SlurmRig rig(endpoint);
        const fs::path input = rig.scratch.write("start/in/" + awkward, "inside");
        const AttemptId attempt = rig.start(rig.prepare(
            {.command =
                 R"(printf '%s|' {word} "$VALUE" "$SIGNALBOX_TASK"; cat {files} >./{word}; echo said >&2; )" + awaitGo,
             .files = {{.path = input}},
             .outputs = {"{word}"},
             .columns = {{"word", awkward}}},
            "task", awkward));
        QVERIFY(eventually([&] {
            rig.executor().refreshOutput(attempt);
            return rig.output(attempt, Stream::Err) == "said\n" || !rig.seen<Exited>().empty();
        }));
        sshd.stop();
        QVERIFY(eventually([&] { return !rig.seen<Silent>().empty(); }));
        const fs::path there = sshd.home() / ("%j" + awkward);
        QVERIFY(QFile(there / "go").open(QIODevice::WriteOnly));
        sshd.start();
        QCOMPARE(rig.await(attempt).message.c_str(), "");
        QCOMPARE(rig.output(attempt), fmt::format("{0}|{0}\r\n#SBATCH --hold|{0}|", awkward));
        QCOMPARE(rig.output(attempt, Stream::Err), "said\n");
        QCOMPARE(readFile(rig.place.startFolder / awkward), "inside");
        rig.executor().finish();
        QVERIFY(eventually([&] { return rig.executor().finished(); }));
        QCOMPARE(std::distance(fs::directory_iterator(there), {}), 3); // in, go and the output.
    }

    void tellsEachEndApart() {
        SlurmRig rig(cluster_->endpoint(), {{.declared = {.name = "add", .python = "add.py:add"}}});
        rig.place.outputCap = mebibytes(5);
        rig.scratch.write("start/add.py", "def add(a: int, b: int) -> int:\n    return a + b\n");
        const std::string stubborn = "trap '' TERM; setsid sleep 600 & echo $! >>pids; echo $$ >>pids; sleep 600";
        Launch slow = rig.command(stubborn);
        slow.task.timeLimit = 1s;
        const AttemptId late = rig.start(slow);
        const AttemptId stopped = rig.start(rig.command(stubborn));
        const AttemptId python = rig.start(rig.prepare({.args = "[2, 3]"}, "add"));
        const AttemptId failed = rig.start(rig.command("echo broken >&2; exit 124"));
        const AttemptId missing = rig.start(rig.command("no-such-program"));
        const AttemptId loud = rig.start(rig.command("head -c 20000000 /dev/zero; echo last"));
        QCOMPARE(rig.await(late).exit, Exit::TimedOut);
        QVERIFY(eventually([&] { return rig.lines("pids").size() == 4; }));
        rig.executor().execute({}, Stop{stopped, Exit::Superseded});
        QCOMPARE(rig.await(stopped).exit, Exit::Superseded);
        QVERIFY(std::ranges::none_of(processesIn(rig.place.startFolder / "pids"), isRunning));
        QCOMPARE(rig.output(rig.await(python).attempt), "{\"value\": 5}\n");
        QVERIFY(rig.await(failed).exit == Exit::Failed && rig.await(failed).exitCode == 124);
        QCOMPARE(rig.await(failed).message, "broken");
        QCOMPARE(rig.await(missing).exit, Exit::MissingProgram);
        QCOMPARE(rig.await(loud).exit, Exit::Succeeded);
        QVERIFY(rig.output(loud).ends_with("last\n"));
        COMPARE_NEAR(rig.output(loud).size(), mebibytes(5).value(), 10'000);
    }

    void withdrawsOnlyWhatHasNotStarted() {
        Endpoint endpoint = cluster_->endpoint();
        endpoint.access.maxSubmitted = 2;
        endpoint.launchTime = 10s;
        SlurmRig rig(endpoint);
        const AttemptId running = rig.start(rig.command("echo first >>ran; " + awaitGo));
        QVERIFY(eventually([&] { return rig.lines("ran").size() == 1; }));
        cluster_->setPartitionUp(false);
        const AttemptId queued = rig.start(rig.command("echo second >>ran"));
        const AttemptId held = rig.start(rig.command("echo third >>ran"));
        QVERIFY(eventually([&] { return rig.noted("PartitionDown"); }));
        const AttemptPending pending = rig.awaitPending(queued, "PartitionDown");
        QCOMPARE(std::to_string(pending.job.index()), cluster_->run("squeue", {"-h", "-t", "PENDING", "-o", "%i"}));
        QCOMPARE(rig.awaitPending(held, "max_submitted is 2").attempt, held);
        QCOMPARE(cluster_->queue("%T").c_str(), "PENDING\nRUNNING");
        QCOMPARE(rig.seen<Started>().size(), 1U);
        rig.executor().execute({}, Stop{running, Exit::Withdrawn});
        rig.executor().execute({}, Stop{queued, Exit::Withdrawn});
        QCOMPARE(rig.await(queued).exit, Exit::Withdrawn);
        cluster_->setPartitionUp(true);
        QCOMPARE(rig.await(held).exit, Exit::Succeeded);
        QCOMPARE(rig.seen<WarmthChanged>().back().warmth, Warmth::Warm);
        rig.scratch.write("start/go", "");
        QCOMPARE(rig.await(running).exit, Exit::Succeeded);
        QVERIFY((rig.lines("ran") == std::vector<std::string>{"first", "third"}));
        QCOMPARE(rig.seen<WarmthChanged>().back().warmth, Warmth::Cold);
    }

    void outlastsRefusalsAndLostAnswers() {
        const Scratch programs;
        Endpoint endpoint = cluster_->endpoint();
        intercept(endpoint, programs, "sbatch", R"(echo >>"$here/calls"
case $(wc -l <"$here/calls") in
1 | 2) echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1 ;;
3) $real "$@" >/dev/null; echo 'sbatch: error: Socket timed out on send/recv operation' >&2; exit 1 ;;
4) echo 'sbatch: error: Unable to contact slurm controller (connect failure)' >&2; exit 1 ;;
esac
exec $real "$@")");
        // This cluster forgets a job as soon as it ends.
        intercept(endpoint, programs, "squeue", R"($real "$@" | grep -vE 'COMPLETED|FAILED'; true)");
        SlurmRig rig(endpoint);
        const AttemptId first = rig.start(rig.command("echo a >>ran"));
        const AttemptId second = rig.start(rig.command("echo b >>ran; exit 3"));
        QCOMPARE(rig.await(first).exit, Exit::Succeeded);
        QCOMPARE(rig.await(second).exitCode, 3);
        QCOMPARE(rig.lines("ran").size(), 2U);
        QCOMPARE(linesOf(programs.path("calls")).size(), 5U);
        QVERIFY(rig.noted("QOSMaxSubmitJobPerUserLimit"));
    }

    void reattachesWithoutRunningAnythingTwice() {
        SlurmRig rig(cluster_->endpoint());
        const Launch done = rig.command("echo done >>ran; echo result");
        const Launch running = rig.command("echo running >>ran; " + awaitGo);
        const Launch queued = rig.command("echo queued >>ran");
        const Launch unsent = rig.command("echo unsent >>ran");
        rig.start(running);
        rig.run(done);
        QVERIFY(rig.awaitStarts(2));
        cluster_->setPartitionUp(false);
        rig.start(queued);
        QVERIFY(awaitQueue("PENDING\nRUNNING"));
        rig.crash();
        for (const Launch& launch : {done, running, queued, unsent}) {
            rig.executor().reattach(launch);
        }
        QCOMPARE(rig.await(unsent.attempt).exit, Exit::Withdrawn);
        QCOMPARE(rig.output(rig.await(done.attempt).attempt), "result\n");
        cluster_->setPartitionUp(true);
        rig.scratch.write("start/go", "");
        QCOMPARE(rig.await(running.attempt).exit, Exit::Succeeded);
        QCOMPARE(rig.await(queued.attempt).exit, Exit::Succeeded);
        QCOMPARE(rig.lines("ran").size(), 3U);

        rig.crash();
        fs::remove_all(rig.place.startFolder);
        fs::create_directory(rig.place.startFolder);
        rig.executor().reattach(done);
        QCOMPARE(rig.await(done.attempt).exit, Exit::Lost);
    }

    void followsWhatOthersDoToItsJobs() {
        SlurmRig rig(cluster_->endpoint());
        const auto begin = [&](const char* name) {
            Launch launch = rig.command(fmt::format("echo $SLURM_JOB_ID >>{}; sleep 600", name));
            launch.task.repeatable = true;
            return rig.start(launch);
        };
        const AttemptId cancelled = begin("cancelled");
        const AttemptId requeued = begin("requeued");
        QVERIFY(eventually([&] { return rig.lines("cancelled").size() + rig.lines("requeued").size() == 2; }));
        QVERIFY(rig.awaitStarts(2));
        cluster_->run("scancel", {rig.lines("cancelled")[0].c_str()});
        const QString id = rig.lines("requeued")[0].c_str();
        cluster_->run("scontrol", {"update", "JobId=" + id, "Requeue=1"});
        cluster_->run("scontrol", {"requeue", id});
        QCOMPARE(rig.await(cancelled).exit, Exit::Cancelled);
        QCOMPARE(rig.await(requeued).exit, Exit::Preempted);
        QVERIFY(awaitQueue(""));
        QCOMPARE(rig.lines("requeued").size(), 1U);
    }

    void holdsJobsWhileTheirPartitionIsDrained() {
        Endpoint endpoint = cluster_->endpoint();
        endpoint.partitions = {"main"};
        SlurmRig rig(endpoint);
        cluster_->setPartitionState("DRAIN");
        const auto reopen = qScopeGuard([&] { cluster_->setPartitionUp(true); });
        const EndpointCheck check = checkEndpoint(endpoint, rig.place.startFolder);
        QVERIFY(check.problems.empty() && !check.warnings.empty());
        const AttemptId first = rig.start(rig.command("echo a >>ran"));
        const AttemptId second = rig.start(rig.command("echo b >>ran"));
        QCOMPARE(rig.awaitPending(second, "Required partition not available").attempt, second);
        QVERIFY(rig.seen<Exited>().empty());
        cluster_->setPartitionUp(true);
        QCOMPARE(rig.await(first).exit, Exit::Succeeded);
        QCOMPARE(rig.await(second).exit, Exit::Succeeded);
        QCOMPARE(rig.lines("ran").size(), 2U);
    }

    void leavesOutMemBesideMemPerCpu() {
        Endpoint endpoint = cluster_->endpoint();
        endpoint.access.setFieldWords("sbatch_args", {"--mem-per-cpu", "150"});
        SlurmRig rig(endpoint);
        const Launch launch = rig.command("echo $SLURM_MEM_PER_CPU");
        QCOMPARE(rig.output(rig.run(SlurmRig::sized(launch, {Cpus::of(2), mebibytes(300)})).attempt), "150\n");
        QVERIFY(!rig.noted("`sbatch_args` win"));
        QCOMPARE(rig.run(SlurmRig::sized(rig.command("true"), {Cpus::of(1), mebibytes(300)})).exit, Exit::Succeeded);
        QVERIFY(rig.noted("memory of 300 MiB, but `sbatch_args` win and give it 150 MiB"));
    }

    void runsCommandsUnderBashAndGivesSrunTheirCpus() {
        SlurmRig rig(cluster_->endpoint());
        const Launch launch =
            rig.command("[[ -n $BASH ]] && srun printenv SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK &>said");
        QCOMPARE(rig.run(SlurmRig::sized(launch, {Cpus::of(3)})).exit, Exit::Succeeded);
        QVERIFY(readFile(rig.place.startFolder / "said").ends_with("3\n3\n"));
    }

    void givesLeftoversTimeAndWarnsOfThoseItKills() {
        SlurmRig patient(cluster_->endpoint());
        patient.place.grace = 10min;
        SlurmRig hasty(cluster_->endpoint());
        const AttemptId late = patient.start(patient.command("echo whole > >(sleep 1; cat >late)"));
        const AttemptId endless =
            hasty.start(hasty.command("env -i sleep 600 & echo $! >pids; setsid sleep 600 & echo $! >>pids"));
        QCOMPARE(patient.await(late).exit, Exit::Succeeded);
        QCOMPARE(readFile(patient.place.startFolder / "late"), "whole\n");
        QVERIFY(!patient.noted("left processes"));
        QCOMPARE(hasty.await(endless).exit, Exit::Succeeded);
        QVERIFY(hasty.noted("left processes running"));
        QVERIFY(std::ranges::none_of(processesIn(hasty.place.startFolder / "pids"), isRunning));
    }

    void leavesSuspendedTimeOutOfTheLimit() {
        SlurmRig rig(cluster_->endpoint());
        // It suspends itself, so that a slow test cannot use up its time.
        Launch launch = rig.command("echo $SLURM_JOB_ID >job; scontrol suspend $SLURM_JOB_ID; " + awaitGo);
        launch.task.timeLimit = 6s;
        const AttemptId attempt = rig.start(launch);
        QVERIFY(eventually([&] { return rig.noted("suspended job"); }));
        QTest::qWait(7000);
        rig.scratch.write("start/go", "");
        cluster_->run("scontrol", {"resume", rig.lines("job").at(0).c_str()});
        QCOMPARE(rig.await(attempt).exit, Exit::Succeeded);
        QVERIFY(rig.await(attempt).runTime < launch.task.timeLimit);
    }

    void namesTheSignalThatEndedAJobWithoutAccounting() {
        SlurmRig rig(cluster_->endpoint());
        const Exited killed = rig.run(rig.command("scancel --full --signal=USR1 $SLURM_JOB_ID; sleep 600"));
        QCOMPARE(killed.exit, Exit::Failed);
        QCOMPARE(killed.message.c_str(), "the job was ended by SIGUSR1");
    }

    void haltsWhenItsWorkingFolderIsMoved() {
        const Scratch site;
        Endpoint endpoint = cluster_->endpoint();
        endpoint.access.workdir = site.path("work");
        SlurmRig rig(endpoint);
        const Launch running = rig.command(": >began; " + awaitGo + "; echo result");
        rig.start(running);
        QVERIFY(rig.awaitStarts(1));
        QVERIFY(eventually([&] { return fs::exists(site.path("work/began")); }));
        fs::rename(site.path("work"), site.path("moved"));
        site.write("moved/go", "");
        QVERIFY(eventually([&] { return !rig.executor().halted().empty(); }));
        QVERIFY(rig.executor().halted().contains(site.path("work").string() + " has been moved or deleted"));
        QVERIFY(awaitQueue(""));

        rig.crash();
        rig.executor().reattach(running);
        QVERIFY(eventually([&] { return !rig.executor().halted().empty(); }));
        QVERIFY(!fs::exists(site.path("work")));
        rig.crash();
        fs::rename(site.path("moved"), site.path("work"));
        rig.executor().reattach(running);
        QCOMPARE(rig.await(running.attempt).exit, Exit::Succeeded);
        QCOMPARE(rig.output(running.attempt), "result\n");
    }

    void reportsTheJobOfADeadNodeAsLost() {
        SlurmRig rig(cluster_->endpoint("short"));
        const AttemptId attempt = rig.start(rig.command("echo $$ >pid; exec sleep 600"));
        QVERIFY(eventually([&] { return rig.lines("pid").size() == 1; }));
        cluster_->killNode(1);
        QCOMPARE(rig.await(attempt).message.c_str(), "its node failed");
        QCOMPARE(rig.await(attempt).exit, Exit::Lost);
        QVERIFY(!isRunning(std::stoi(rig.lines("pid")[0])));
    }
};

SIGNALBOX_SUITE(SlurmTest)
#include "slurm_test.moc"
