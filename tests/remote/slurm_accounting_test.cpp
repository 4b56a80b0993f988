#include "tests/remote/slurm_rig.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

using namespace signalbox;
using namespace signalbox::test;

/// Against a Slurm with slurmdbd, QOS limits and GPUs.
class SlurmAccountingTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Cluster> cluster_;

    Endpoint withQos(const char* name, const QStringList& limits) {
        cluster_->addQos(name, limits);
        Endpoint endpoint = cluster_->endpoint();
        endpoint.access.setField("qos", name);
        return endpoint;
    }

    /// For a run of one task for each of these functions.
    static EndpointCheck checkFor(const Endpoint& endpoint, const std::vector<FunctionEntry>& functions) {
        auto tasks = std::make_shared<Workload>();
        for (const FunctionEntry& function : functions) {
            tasks->add({.function = tasks->functions.intern(function.declared.name)}, function.declared.name);
        }
        Scenario scenario{.endpoints = {{.declared = endpoint}}, .functions = functions};
        scenario.workload = tasks;
        const RunInputs work(scenario, Mode::Live);
        return checkEndpoint(endpoint, Scratch().path(), &work);
    }

private Q_SLOTS:
    void initTestCase() {
        REQUIRE_SLURM(Cluster::Kind::Accounting);
        cluster_ = std::make_unique<Cluster>(Cluster::Kind::Accounting);
    }
    void cleanupTestCase() { cluster_.reset(); }

    void checksWithJobsLikeTheRunsTasks() {
        const Endpoint endpoint = withQos("gpus", {"MinTRESPerJob=gres/gpu=1", "Flags=DenyOnLimit"});
        const FunctionEntry train{.declared = {.name = "train", .request = {Cpus::of(1), {}, Gpus::of(1)}}};
        const FunctionEntry plot{.declared = {.name = "plot"}};
        const EndpointCheck suits = checkFor(endpoint, {train});
        QCOMPARE(fmt::format("{}{}", fmt::join(suits.problems, ""), fmt::join(suits.warnings, "")).c_str(), "");
        const EndpointCheck mixed = checkFor(endpoint, {train, plot});
        QVERIFY(mixed.problems.empty() && mixed.warnings.at(0).contains("task 'plot'"));
        QVERIFY(checkFor(endpoint, {plot}).problems.at(0).contains("QOSMinGRES"));
        const EndpointCheck open = checkFor(endpoint, {});
        QVERIFY(open.problems.empty() && open.warnings.at(0).contains("QOSMinGRES"));
    }

    void asksForGpuTypesAndConstraints() {
        Endpoint endpoint = cluster_->endpoint();
        endpoint.access.setField("gpu_type", "a100");
        const Endpoint found = checkFor(endpoint, {}).discovered;
        QVERIFY(found.nodes == 1 && found.perNode.gpus == Gpus::of(2));
        SlurmRig rig(endpoint, {{.declared = {.name = "small", .gpuType = "t4"}}});
        const auto nodeOf = [&](const char* function, decltype(TaskDetail::columns) columns, double gpus) {
            const Launch launch =
                rig.prepare({.command = "echo $SLURMD_NODENAME", .columns = std::move(columns)}, function);
            return rig.start(SlurmRig::sized(launch, {Cpus::of(1), {}, Gpus::of(gpus)}));
        };
        for (const auto& [attempt, node] : {std::pair(nodeOf("task", {}, 1), "n1\n"),
                                            {nodeOf("small", {}, 1), "n2\n"},
                                            {nodeOf("small", {{"gpu_type", "a100"}}, 1), "n1\n"},
                                            {nodeOf("task", {{"constraint", "slow"}}, 0), "n2\n"},
                                            {nodeOf("task", {{"constraint", "fast"}}, 0), "n1\n"}}) {
            QCOMPARE(rig.output(rig.await(attempt).attempt), node);
        }
        endpoint.access.setField("gpu_type", "h100");
        QVERIFY(checkFor(endpoint, {}).problems.at(0).contains("`gpu_type`"));
    }

    void warnsWhenSbatchArgsGiveFewerGpus() {
        Endpoint endpoint = cluster_->endpoint();
        endpoint.access.setFieldWords("sbatch_args", {"--gres=gpu:1"});
        SlurmRig rig(endpoint);
        const Launch launch = SlurmRig::sized(rig.command("echo $SLURM_GPUS_ON_NODE"), {Cpus::of(1), {}, Gpus::of(2)});
        QCOMPARE(rig.output(rig.run(launch).attempt), "1\n");
        QVERIFY(rig.noted("GPU count of 2, but `sbatch_args` win and give it 1"));
    }

    void aLimitOnSizeFailsOneTaskAndALimitOnNumberNone() {
        SlurmRig rig(withQos("few", {"MaxTRESPerAccount=cpu=2", "MaxSubmitJobsPerUser=1", "Flags=DenyOnLimit"}));
        const AttemptId large = rig.start(SlurmRig::sized(rig.command("true"), {Cpus::of(3)}));
        const AttemptId first = rig.start(rig.command(awaitGo));
        const AttemptId second = rig.start(rig.command("true"));
        QCOMPARE(rig.await(large).exit, Exit::LaunchFailed);
        QVERIFY(rig.await(large).message.contains("MaxCpuPerAccount"));
        QCOMPARE(rig.awaitPending(second, "QOSMaxSubmitJobPerUserLimit").attempt, second);
        rig.scratch.write("start/go", "");
        QCOMPARE(rig.await(first).exit, Exit::Succeeded);
        QCOMPARE(rig.await(second).exit, Exit::Succeeded);
    }

    void warnsOfAJobBelowItsQosMinimum() {
        SlurmRig rig(withQos("wide", {"MinTRESPerJob=cpu=2"}));
        const AttemptId attempt = rig.start(rig.command("true"));
        QVERIFY(rig.awaitPending(attempt, "QOSMinCpuNotSatisfied").job);
        QVERIFY(rig.noted("will not start as things are: QOSMinCpuNotSatisfied"));
    }

    void saysThatAJobWasKilledForMemory() {
        // Slurm's polling kills it, not the kernel. The pause that a missing record earns outlasts the test's patience.
        SlurmRig rig(cluster_->endpoint());
        rig.place.heartbeatTimeout = std::chrono::hours(1);
        const Launch launch = rig.command(R"(python3 -c 'import time; x = b"x" * (90 << 20); time.sleep(600)')");
        const Exited end = rig.run(SlurmRig::sized(launch, {Cpus::of(1), mebibytes(60)}));
        QCOMPARE(end.exit, Exit::OutOfMemory);
        QVERIFY2(end.message.contains("asked for 60 MiB"), end.message.c_str());
    }

    void readsTheEndOfAForgottenJobFromSacct() {
        const Scratch programs;
        Endpoint endpoint = cluster_->endpoint();
        // Slurm writes no log in such a folder, and this squeue forgets a job once the accounts have its end.
        endpoint.access.workdir = programs.path("100%");
        intercept(endpoint, programs, "squeue",
                  R"sh(test -e "$here/forget" || $real "$@" | sed 's/CANCELLED/COMPLETING/')sh");
        SlurmRig rig(endpoint);
        const AttemptId attempt = rig.start(rig.command("sleep 600"));
        QVERIFY(rig.awaitStarts(1));
        const QString job = QString::number(rig.seen<AttemptPending>().back().job.index());
        cluster_->run("scancel", {job});
        QVERIFY(
            eventually([&] { return cluster_->run("sacct", {"-nXPj", job, "-o", "State"}).starts_with("CANCELLED"); }));
        programs.write("forget", "");
        QCOMPARE(rig.await(attempt).exit, Exit::Cancelled);
    }

    void leavesTheDefaultPartitionToTheSite() {
        const Endpoint found = checkFor(cluster_->endpoint(), {}).discovered;
        cluster_->configure("JobSubmitPlugins=all_partitions");
        cluster_->setPartitionUp(false);
        const auto reopen = qScopeGuard([&] { cluster_->setPartitionUp(true); });
        SlurmRig rig(found);
        Launch launch = rig.command("echo $SLURM_JOB_PARTITION");
        launch.task.timeLimit = std::chrono::minutes(4);
        QCOMPARE(rig.output(rig.run(launch).attempt), "short\n");
    }

    void followsJobsToAnotherCluster() {
        cluster_->addSecondCluster();
        Endpoint endpoint = cluster_->endpoint();
        endpoint.access.env["SBATCH_CLUSTERS"] = "other";
        QCOMPARE(checkFor(endpoint, {}).discovered.nodes, 1U);
        SlurmRig rig(endpoint);
        const AttemptId done = rig.start(rig.command("echo $SLURM_CLUSTER_NAME; " + awaitGo));
        const AttemptId pending = rig.start(SlurmRig::sized(rig.command("true"), {Cpus::of(4)}));
        QVERIFY(rig.awaitPending(pending, "Resources").job);
        rig.executor().execute({}, Stop{pending, Exit::Cancelled});
        QCOMPARE(rig.await(pending).exit, Exit::Cancelled);
        QCOMPARE(cluster_->run("squeue", {"-h", "--clusters=other", "-t", "PENDING"}), "");
        rig.scratch.write("start/go", "");
        QCOMPARE(rig.await(done).exit, Exit::Succeeded);
        QCOMPARE(rig.output(done), "other\n");
        endpoint.access.env["SBATCH_CLUSTERS"] = "test,other";
        QVERIFY(checkFor(endpoint, {}).problems.at(0).contains("several clusters (test,other)"));
    }

    void followsAJobThatASiblingRuns() {
        if (!cluster_->run("sacctmgr", {"-nP", "list", "cluster", "format=cluster"}).contains("other")) {
            cluster_->addSecondCluster();
        }
        cluster_->run("sacctmgr", {"-i", "add", "federation", "both", "clusters=test,other"});
        QVERIFY(eventually([&] { return cluster_->run("scontrol", {"show", "federation"}).contains("Sibling:"); }));
        cluster_->setPartitionUp(false);
        SlurmRig rig(cluster_->endpoint("main"));
        const AttemptId attempt = rig.start(rig.command("echo $SLURM_CLUSTER_NAME; " + awaitGo));
        QVERIFY(rig.awaitStarts(1));
        QVERIFY(
            eventually([&] { return cluster_->run("squeue", {"-ha", "-t", "all", "-o", "%T"}).contains("REVOKED"); }));
        // Time for the back end to see that too.
        QTest::qWait(1500);
        rig.scratch.write("start/go", "");
        QCOMPARE(rig.await(attempt).exit, Exit::Succeeded);
        QCOMPARE(rig.output(attempt), "other\n");
    }
};

SIGNALBOX_SUITE(SlurmAccountingTest)
#include "slurm_accounting_test.moc"
