#include "tests/remote/pilot_rig.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

/// Tasks in pilots on a real Slurm, and what becomes of them when a pilot or the console goes.
class PilotTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Cluster> cluster_;

    /// Tasks that meet SIGTERM in each way, once all have begun. The first has printed "begun".
    static std::vector<AttemptId> startVictims(PilotRig& rig, std::size_t node = 0) {
        const std::size_t before = rig.lines("began").size();
        std::vector<AttemptId> attempts;
        for (const char* start : {"echo begun", "trap 'exit 0' TERM", "trap 'exit 1' TERM", "trap '' TERM"}) {
            attempts.push_back(
                rig.start(PilotRig::on(node, rig.command(fmt::format("{}; echo >>began; sleep 600 & wait", start)))));
        }
        rig.awaitLines("began", before + attempts.size());
        return attempts;
    }

    static bool allEvicted(PilotRig& rig, const std::vector<AttemptId>& attempts) {
        return std::ranges::all_of(attempts, [&](AttemptId each) { return rig.await(each).exit == Exit::Evicted; });
    }

private Q_SLOTS:
    void initTestCase() {
        REQUIRE_SLURM();
        cluster_ = std::make_unique<Cluster>();
        cluster_->addSetting("PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n"
                             "PartitionName=lenient Nodes=ALL GraceTime=300 State=UP\n"
                             "PartitionName=urgent Nodes=ALL PriorityTier=2 State=UP");
        cluster_->restartController();
    }
    void cleanup() { QVERIFY2(queueEmpties(*cluster_), "a job was left behind"); }
    void cleanupTestCase() { cluster_.reset(); }

    void runsTasksInsideThePilotsJob() {
        Endpoint endpoint = pilotEndpoint(*cluster_, {.time = 10min});
        endpoint.access.setup = "export FROM_SETUP=yes";
        endpoint.access.timeLimit = 1h;
        PilotRig rig(endpoint);
        QCOMPARE(rig.run(rig.command("touch early")).exit, Exit::Withdrawn);
        const QString job = rig.startPilot();
        const PilotChanged running = rig.awaitPilot(PilotPhase::Running);
        QCOMPARE(running.message, cluster_->queue("%N"));
        QVERIFY(running.until > Time(9min) && running.until < rig.executor().now() + 10min);

        const Exited shown = rig.run(rig.command("echo $FROM_SETUP $SLURM_JOB_ID $SLURM_CPUS_PER_TASK $SLURM_PROCID"));
        QCOMPARE(rig.output(shown.attempt), fmt::format("yes {} 1\n", job.toStdString()));
        const Exited failed = rig.run(rig.command("echo oops >&2; exit 3"));
        QVERIFY(failed.exit == Exit::Failed && failed.exitCode == 3 && failed.message == "oops");
        QCOMPARE(rig.run(rig.command("kill -TERM $$")).exit, Exit::Failed);
        QCOMPARE(rig.run(PilotRig::on(1, rig.command("touch early"))).exit, Exit::Withdrawn);
        QVERIFY(!std::filesystem::exists(rig.place.startFolder / "early"));

        rig.executor().execute({}, EndPilot{EndpointId(0), BerthId(0)});
        QCOMPARE(rig.awaitPilot(PilotPhase::Ended).end, PilotEnd::Released);
        QVERIFY(rig.startPilot() != job);
        QCOMPARE(rig.run(rig.command("true")).exit, Exit::Succeeded);
        QCOMPARE(rig.endings(), 1U);
        rig.executor().finish();
        QVERIFY(eventually([&] { return std::filesystem::is_empty(rig.place.startFolder); }));
    }

    void worksThroughALoginHostWhoseLinkDrops() {
        REQUIRE_SSHD();
        Sshd sshd;
        Endpoint endpoint = throughLogin(pilotEndpoint(*cluster_), sshd);
        endpoint.access.workdir = "~/%j" + awkward;
        endpoint.access.env["VALUE"] = awkward + "\r\n#SBATCH --hold";
        PilotRig rig(endpoint);
        rig.startPilot();
        const AttemptId attempt =
            rig.start(rig.prepare({.command = R"(printf %s "$VALUE"; cat {files} >>copy; )" + awaitGo,
                                   .files = {{.path = rig.scratch.write("start/input", "inside")}},
                                   .outputs = {"copy"}}));
        QVERIFY(eventually([&] {
            rig.executor().refreshOutput(attempt);
            return rig.output(attempt) == endpoint.access.env["VALUE"];
        }));
        sshd.dropConnections();
        rig.start(rig.command("touch go"));
        QCOMPARE(rig.await(attempt).exit, Exit::Succeeded);
        QCOMPARE(readFile(rig.place.startFolder / "copy"), "inside");

        const Exited bytes = rig.run(rig.command("head -c 3000000 /dev/urandom | tee random"));
        QVERIFY(rig.output(bytes.attempt) == readFile(sshd.home() / ("%j" + awkward) / "random"));
        QCOMPARE(rig.endings(), 0U);
    }

    void spansSeveralNodes() {
        PilotRig rig(pilotEndpoint(*cluster_, {.nodes = 2}));
        const QString job = rig.startPilot();
        for (const std::size_t node : {0U, 1U}) {
            const Exited shown = rig.run(PilotRig::on(
                node, rig.command("echo $SLURMD_NODENAME $SLURM_STEP_ID $SLURM_PROCID; srun -w n1 echo step")));
            QCOMPARE(rig.output(shown.attempt), fmt::format("n{}\nstep\n", node + 1));
        }
        Launch wide = rig.command("echo $SIGNALBOX_NODES; srun -w $SIGNALBOX_NODES printenv SLURMD_NODENAME | sort");
        wide.allocation.shares.push_back({.node = NodeId(1), .held = wide.task.request});
        QCOMPARE(rig.output(rig.run(wide).attempt), "n1,n2\nn1\nn2\n");

        const std::vector<AttemptId> victims = startVictims(rig, 1);
        cluster_->run("scancel", {job});
        QVERIFY(allEvicted(rig, victims));
    }

    void scancelEvictsTasksHoweverTheyTakeIt() {
        PilotRig rig(pilotEndpoint(*cluster_));
        for (const QStringList& how : {QStringList(), QStringList{"--signal=KILL"}}) {
            const QString job = rig.startPilot();
            const std::vector<AttemptId> victims = startVictims(rig);
            cluster_->run("scancel", how + QStringList{job});
            QVERIFY(allEvicted(rig, victims));
            QCOMPARE(rig.seen<PilotChanged>().back().end, PilotEnd::Interrupted);
            QCOMPARE(rig.output(victims.front()), "begun\n");
        }
        QCOMPARE(rig.endings(), 2U);
    }

    void preemptionIsNotTheTasksCrash() {
        PilotRig rig(pilotEndpoint(*cluster_));
        rig.startPilot();
        const std::vector<AttemptId> victims = startVictims(rig);
        cluster_->run("sbatch", {"-p", "urgent", "-N2", "-c4", "-o", "/dev/null", "--wrap", "true"});
        QVERIFY(allEvicted(rig, victims));
        const PilotChanged ended = rig.awaitPilot(PilotPhase::Ended);
        QCOMPARE(ended.end, PilotEnd::Interrupted);
        QCOMPARE(ended.message, "Slurm preempted it.");
    }

    void aTaskMayFinishInTheGraceTimeOfAPreemption() {
        Endpoint endpoint = pilotEndpoint(*cluster_);
        endpoint.partitions = {"lenient"};
        PilotRig rig(endpoint);
        rig.startPilot();
        const Time until = rig.awaitPilot(PilotPhase::Running).until;
        const AttemptId attempt = rig.start(rig.command("echo >>began; " + awaitGo));
        QVERIFY(rig.awaitLines("began", 1));
        cluster_->run("sbatch", {"-p", "urgent", "-N2", "-c4", "-o", "/dev/null", "--wrap", "true"});
        rig.awaitPilot([&](const PilotChanged& change) { return change.until < until - 30min; });
        rig.scratch.write("start/go", "");
        QCOMPARE(rig.await(attempt).exit, Exit::Succeeded);
    }

    void aPilotThatComesBackIsCancelled() {
        PilotRig rig(pilotEndpoint(*cluster_));
        const QString job = rig.startPilot();
        const std::vector<AttemptId> victims = startVictims(rig);
        cluster_->run("scontrol", {"update", "JobId=" + job, "Requeue=1"});
        cluster_->run("scontrol", {"requeue", job});
        QVERIFY(allEvicted(rig, victims));
        QVERIFY(queueEmpties(*cluster_));

        // Once more, after it has been counted as ended.
        cluster_->run("scontrol", {"requeue", job});
        QVERIFY(queueEmpties(*cluster_));
        QCOMPARE(rig.endings(), 1U);
        QCOMPARE(rig.lines("began").size(), victims.size());
    }

    void tasksOutliveTheConsoleAndAreFoundInTheirOwnPilot() {
        PilotRig rig(pilotEndpoint(*cluster_));
        const QString first = rig.startPilot();
        const Launch early = rig.command("echo >>ran; echo early; exit 4");
        rig.run(early);
        cluster_->run("scancel", {first});
        rig.awaitPilot(PilotPhase::Ended);
        const QString second = rig.startPilot();
        const Launch late = rig.command("echo >>ran; " + awaitGo + "; echo late");
        const Launch unsent = rig.command("echo >>ran");
        rig.start(late);
        QVERIFY(rig.awaitLines("ran", 2));
        rig.crash();

        std::filesystem::remove(rig.place.outputFile({early.attempt}, Stream::Out));
        for (const Launch& launch : {early, late, unsent}) {
            rig.executor().reattach(launch);
        }
        QVERIFY(eventually([&] { return !rig.seen<Heard>().empty(); }));
        const std::vector<PilotChanged> found = rig.seen<PilotChanged>();
        QVERIFY(found.size() == 1 && found[0].phase == PilotPhase::Running);
        QCOMPARE(QString::number(found[0].job.index()), second);
        QCOMPARE(rig.await(early.attempt).exitCode, 4);
        QCOMPARE(rig.output(early.attempt), "early\n");
        QCOMPARE(rig.await(unsent.attempt).exit, Exit::Withdrawn);
        rig.scratch.write("start/go", "");
        QCOMPARE(rig.await(late.attempt).exit, Exit::Succeeded);
        QCOMPARE(rig.output(late.attempt), "late\n");
        QCOMPARE(rig.lines("ran").size(), 2U);
    }

    void pilotsWithoutAConsoleEndByThemselvesAndKeepResults() {
        PilotRig rig(pilotEndpoint(*cluster_, {.nodes = 2, .idle = 1s}));
        rig.startPilot();
        // It outlasts the idle time of the pilot's other node.
        const Launch launch = PilotRig::on(1, rig.command("echo >>ran; sleep 13; echo done"));
        rig.start(launch);
        cluster_->setPartitionUp(false);
        rig.ask(1);
        rig.awaitPilot([](const PilotChanged& change) { return change.message == "PartitionDown"; }, 1);
        QVERIFY(rig.awaitLines("ran", 1));
        rig.crash();
        cluster_->setPartitionUp(true);
        QVERIFY(queueEmpties(*cluster_));

        rig.executor().reattach(launch);
        QCOMPARE(rig.await(launch.attempt).exit, Exit::Succeeded);
        QCOMPARE(rig.output(launch.attempt), "done\n");
        QCOMPARE(rig.awaitPilot(PilotPhase::Ended, 0).end, PilotEnd::Released);
        QCOMPARE(rig.awaitPilot(PilotPhase::Ended, 1).end, PilotEnd::Released);
    }

    void aTaskWhoseRecordsAreGoneIsLost() {
        PilotRig rig(pilotEndpoint(*cluster_));
        const QString job = rig.startPilot();
        const Launch launch = rig.command("true");
        rig.run(launch);
        rig.crash();
        cluster_->run("scancel", {job});
        QVERIFY(queueEmpties(*cluster_));
        std::filesystem::remove_all(rig.place.startFolder / fmt::format(".signalbox-{}-0", rig.place.token));
        rig.executor().reattach(launch);
        QCOMPARE(rig.await(launch.attempt).exit, Exit::Lost);
    }

    void tasksGoOnWhileTheControllerIsDown() {
        PilotRig rig(pilotEndpoint(*cluster_));
        rig.startPilot();
        Exit exit = Exit::Lost;
        cluster_->restartController([&] { exit = rig.run(rig.command("sleep 1")).exit; });
        QCOMPARE(exit, Exit::Succeeded);
        rig.startPilot(1);
        QVERIFY(rig.seen<Silent>().empty() && rig.endings() == 0);
    }

    // Last, since the node stays down.
    void aNodesFailureEvictsItsTasks() {
        PilotRig rig(pilotEndpoint(*cluster_));
        rig.startPilot();
        const std::vector<AttemptId> victims = startVictims(rig);
        cluster_->killNode(cluster_->queue("%N") == "n1" ? 0 : 1);
        QVERIFY(allEvicted(rig, victims));
        QCOMPARE(rig.awaitPilot(PilotPhase::Ended).message, "Its node failed.");
    }
};

SIGNALBOX_SUITE(PilotTest)
#include "pilot_test.moc"
