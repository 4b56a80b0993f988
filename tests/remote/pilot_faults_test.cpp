#include "core/backends/pilot/pilot_ledger.h"
#include "core/model/run_inputs.h"
#include "tests/remote/pilot_rig.h"
#include "tests/support/suite.h"

#include <random>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

/// Pilots that cannot start, and the check that sizes them before a launch.
class PilotFaultsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Cluster> cluster_;

    /// Without requests, the run is open.
    EndpointCheck checked(PilotSpec pilot, const std::vector<Resources>& requests = {},
                          const std::function<void(Endpoint&)>& change = {}, Duration limit = forever) {
        Endpoint endpoint = cluster_->endpoint();
        endpoint.access.pilot = pilot;
        if (change) {
            change(endpoint);
        }
        auto tasks = std::make_shared<Workload>();
        for (const Resources& request : requests) {
            tasks->add({.function = tasks->functions.intern("task"),
                        .cpus = request.cpus,
                        .memory = request.memory,
                        .gpus = request.gpus,
                        .timeLimit = limit});
        }
        const RunInputs work({.endpoints = {{.declared = endpoint}}, .workload = tasks}, Mode::Live);
        const Scratch start;
        return checkEndpoint(endpoint, start.path(), requests.empty() ? nullptr : &work);
    }

    static std::string problemOf(const EndpointCheck& check) { return check.problems.empty() ? "" : check.problems[0]; }

private Q_SLOTS:
    void initTestCase() {
        REQUIRE_SLURM();
        cluster_ = std::make_unique<Cluster>();
    }
    void cleanup() { QVERIFY2(queueEmpties(*cluster_), "a job was left behind"); }
    void cleanupTestCase() { cluster_.reset(); }

    void aPilotIsAWholeNodeUnlessTheWorkIsSmaller() {
        const Resources one{.cpus = Cpus::of(1)};
        const EndpointCheck open = checked({});
        QCOMPARE(problemOf(open), "");
        QVERIFY(open.summary.contains("up to 2 pilots of 4 CPUs"));
        QCOMPARE(open.discovered.perNode.memory, mebibytes(4000));
        QVERIFY(withBerths(open.discovered) == open.discovered);
        QCOMPARE(checked({}, std::vector(9, one)).discovered.perNode.cpus, Cpus::of(4));

        const Resources small = checked({}, {one, one}).discovered.perNode;
        QVERIFY(small.cpus == Cpus::of(2) && small.memory == mebibytes(2000));
        QCOMPARE(checked({}, {{Cpus::of(1), mebibytes(3000)}}).discovered.perNode.memory, mebibytes(3000));

        const Endpoint limited = checked({.totalCpus = Cpus::of(6)}).discovered;
        QVERIFY(limited.nodes == 2 && limited.perNode.cpus == Cpus::of(3));
        QCOMPARE(checked({.cpus = Cpus::of(1)}).discovered.access.pilot->max, 4U);
    }

    void aPilotLastsForTheLongestTaskWithinThePartitionsLimit() {
        const std::vector<Resources> one{{.cpus = Cpus::of(1)}};
        const auto inShort = [](Endpoint& endpoint) { endpoint.partitions = {"short"}; };
        QVERIFY(checked({}, one, {}, 3h).discovered.access.pilot->time > 3h);
        QVERIFY(checked({}, one, inShort).discovered.access.pilot->time == 5min);
        QVERIFY(checked({.time = 20s}).discovered.access.pilot->time == 1min);
        QVERIFY(problemOf(checked({.time = 6min}, one, inShort)).contains("at most. Shorten `time`"));
    }

    void sbatchArgsDecideWhatAPilotHas() {
        const auto with = [&](const std::vector<std::string>& words) {
            return checked({}, {}, [&](Endpoint& endpoint) { endpoint.access.setFieldWords("sbatch_args", words); });
        };
        const Endpoint given = with({"--time=7", "--mem-per-cpu=100"}).discovered;
        QVERIFY(given.access.pilot->time == 7min && given.perNode.memory == mebibytes(400));
        QVERIFY(problemOf(with({"-N", "2"})).contains("--nodes"));
        QVERIFY(problemOf(with({"--gres=gpu:1"})).contains("Invalid generic resource"));
    }

    void whatSlurmWouldNeverStartIsRefused() {
        QVERIFY(problemOf(checked({.cpus = Cpus::of(5)})).contains("the largest has 4"));
        QVERIFY(problemOf(checked({.nodes = 3})).contains("would refuse a pilot of 3 nodes"));
        QVERIFY(problemOf(checked({}, {}, [](Endpoint& endpoint) {
                    endpoint.perNode.memory = mebibytes(5000);
                })).contains("would refuse"));
        QVERIFY(problemOf(checked({}, {}, [](Endpoint& endpoint) {
                    endpoint.partitions = {"typo"};
                })).contains("no partition 'typo'"));
    }

    void aRefusalIsReportedInSbatchsWords() {
        Endpoint endpoint = pilotEndpoint(*cluster_);
        endpoint.perNode.gpus = Gpus::of(1);
        QVERIFY(PilotRig(endpoint).failure().contains("Invalid generic resource"));

        Endpoint tooLong = pilotEndpoint(*cluster_, {.time = 1h});
        tooLong.partitions = {"short"};
        QVERIFY(PilotRig(tooLong).failure().contains("never start it (Partition"));
    }

    void aClosedPartitionOnlyDelaysAPilot() {
        PilotRig rig(pilotEndpoint(*cluster_));
        cluster_->setPartitionState("DRAIN");
        rig.ask();
        rig.awaitPilot([](const PilotChanged& change) { return change.message.contains("partition not available"); });
        cluster_->setPartitionUp(true);
        rig.awaitPilot(PilotPhase::Running);
        QCOMPARE(rig.endings(), 0U);
    }

    void aPilotWhoseAnswerWasLostIsFoundByName() {
        const Scratch bin;
        Endpoint endpoint = pilotEndpoint(*cluster_);
        intercept(endpoint, bin, "sbatch", "$real \"$@\" >>$here/ids; exit 124");
        PilotRig rig(endpoint);
        const QString job = rig.startPilot();
        QCOMPARE(readFile(bin.path("ids")), job.toStdString() + '\n');
    }

    void aHungSbatchNeitherStopsLaterPilotsNorLeavesAJob() {
        const Scratch bin;
        Endpoint endpoint = pilotEndpoint(*cluster_);
        // The first call times out, and its job reaches the controller only after it has been given up.
        intercept(endpoint, bin, "sbatch", R"(test ! -e $here/once || exec $real "$@"
touch $here/once
(until test -e $here/now; do sleep 0.1; done; $real --hold "$@" >$here/late) >/dev/null 2>&1 &
exit 124)");
        PilotRig rig(endpoint);
        QVERIFY(rig.failure().contains("did not reach Slurm (sbatch did not answer)"));
        const QString job = rig.startPilot();
        bin.write("now", "");
        QVERIFY(eventually([&] { return linesOf(bin.path("late")).size() == 1; }));
        QVERIFY(eventually([&] { return cluster_->queue("%i") == job.toStdString(); }));
        QCOMPARE(rig.endings(), 1U);
    }

    void theEndOfARunDoesNotWaitForAHungSbatch() {
        const Scratch bin;
        Endpoint endpoint = pilotEndpoint(*cluster_);
        intercept(endpoint, bin, "sbatch",
                  "$real \"$@\"; touch $here/sent; until test -e $here/go; do sleep 0.1; done");
        PilotRig rig(endpoint);
        rig.ask();
        QVERIFY(eventually([&] { return std::filesystem::exists(bin.path("sent")); }));
        rig.executor().finish();
        QVERIFY(eventually([&] { return cluster_->queue("%i").empty(); }, 20s));
        bin.write("go", "");
    }

    void anAgentThatCannotStartShowsTheJobsError() {
        PilotRig rig(pilotEndpoint(*cluster_));
        QVERIFY(eventually([&] { return !rig.seen<Heard>().empty(); }));
        rig.scratch.write(fmt::format("start/.signalbox-{}-0/signalbox-agent", rig.place.token),
                          "#!/bin/sh\ntest $1 = --help || { echo 'Illegal instruction' >&2; exit 132; }");
        const std::string message = rig.failure();
        QVERIFY2(message.contains("before its agent answered") && message.contains("Illegal instruction"),
                 message.c_str());
    }

    void anAgentThatCannotBeReachedShowsSrunsError() {
        const Scratch bin;
        Endpoint endpoint = pilotEndpoint(*cluster_);
        intercept(endpoint, bin, "srun", "echo 'srun: error: Access/permission denied' >&2; exit 1");
        PilotRig rig(endpoint);
        rig.place.heartbeatTimeout = 1s;
        const std::string message = rig.failure();
        QVERIFY2(message.contains("never answered") && message.contains("permission denied"), message.c_str());
        QVERIFY(queueEmpties(*cluster_));
    }

    void aPilotThatAnswersOutweighsAnEmptyQueue() {
        const Scratch bin;
        Endpoint endpoint = pilotEndpoint(*cluster_);
        intercept(endpoint, bin, "squeue", "test -e $here/blind || exec $real \"$@\"; echo >>$here/calls");
        PilotRig rig(endpoint);
        rig.startPilot();
        const AttemptId attempt = rig.start(rig.command(awaitGo));
        bin.write("blind", "");
        QVERIFY(eventually([&] { return linesOf(bin.path("calls")).size() >= 3; }));
        rig.scratch.write("start/go", "");
        QCOMPARE(rig.await(attempt).exit, Exit::Succeeded);
        QCOMPARE(rig.endings(), 0U);
    }

    void aDamagedLedgerGivesOnlySafeNames() {
        constexpr std::string_view alphabet = "01 \npilot.af;$(>x)";
        std::mt19937 dice(1);
        for (int round = 0; round < 200; ++round) {
            PilotRig rig(pilotEndpoint(*cluster_));
            std::string text = "1 pilot0.0123456789\n0 pilot0.abcdef0123\n";
            for (int change = 0; change < round % 5; ++change) {
                text[dice() % text.size()] = alphabet[dice() % alphabet.size()];
            }
            rig.scratch.write("run/pilots-0", text);
            const BackendContext context{EndpointId(0), rig.executor().catalog()[EndpointId(0)], rig.place,
                                         rig.executor()};
            const PilotLedger ledger(context);
            QVERIFY(round % 5 != 0 || ledger.intents().size() == 2);
            for (const PilotIntent& intent : ledger.intents()) {
                QVERIFY(intent.berth.index() < 2 && intent.name.find_first_of(" ;$()>") == std::string::npos);
            }
            rig.crash();
        }
    }

    void eachTaskSeesItsOwnGpuOfTheAllocation() {
        REQUIRE_SLURM(Cluster::Kind::Accounting);
        const Cluster cluster(Cluster::Kind::Accounting);
        // Another job has the node's first GPU.
        cluster.run("sbatch", {"--gres=gpu:a100:1", "-o", "/dev/null", "--wrap", "sleep 600"});
        QVERIFY(eventually([&] { return cluster.queue("%T") == "RUNNING"; }));
        Endpoint endpoint = pilotEndpoint(cluster);
        endpoint.perNode.gpus = Gpus::of(1);
        endpoint.access.setField("gpu_type", "a100");
        PilotRig rig(endpoint);
        rig.startPilot();
        const std::string show = "echo \"[$CUDA_VISIBLE_DEVICES]\"";
        QCOMPARE(rig.output(rig.run(PilotRig::sized(rig.command(show), {.gpus = Gpus::of(1)})).attempt), "[1]\n");
        QCOMPARE(rig.output(rig.run(rig.command(show)).attempt), "[]\n");
    }
};

SIGNALBOX_SUITE(PilotFaultsTest)
#include "pilot_faults_test.moc"
