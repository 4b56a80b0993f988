// Pickled calls on Slurm and Globus, and in a whole run.

#include "core/predict/models.h"
#include "tests/backends/call_rig.h"
#include "tests/live/desk.h"
#include "tests/remote/globus_service.h"
#include "tests/remote/pilot_rig.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

class FarCallsTest : public QObject {
    Q_OBJECT

    /// The endpoint must bring back no more than 3 MiB.
    static void tellsEachEndApart(CallRig& rig) {
        const AttemptId value = rig.start(rig.call("print('said')\nbytes(range(256)) * 4000"));
        const AttemptId argument = rig.start(rig.call(fmt::format("len('{}')", std::string(3'000'000, 'x'))));
        const AttemptId raised = rig.start(rig.call("import no_such_module\n0"));
        const AttemptId large = rig.start(rig.call("bytes(4_000_000)"));
        const AttemptId died = rig.start(rig.call("os._exit(0)"));
        QCOMPARE(rig.await(value).message, "");
        QCOMPARE(inPython("print(pickle.loads(given) == bytes(range(256)) * 4000)", rig.result(value).pickle),
                 "True\n");
        QCOMPARE(rig.output(value) + rig.output(value, Stream::Err), "said\n");
        QCOMPARE(rig.result(rig.await(argument).attempt).text, "3000000");
        QCOMPARE(rig.await(raised).exit, Exit::Failed);
        QCOMPARE(rig.result(raised).type, "ModuleNotFoundError");
        QVERIFY(rig.await(large).message.contains("brings back 3,145,728 at most"));
        QCOMPARE(rig.await(died).message, "its worker exited with status 0 before the call returned");
    }

private Q_SLOTS:
    void initTestCase() { REQUIRE_CLOUDPICKLE(); }

    void runsOnSlurm() {
        REQUIRE_SLURM();
        const Cluster cluster;
        CallRig rig(cluster.endpoint());
        rig.place.heartbeatTimeout = std::chrono::seconds(7);
        rig.place.outputCap = mebibytes(3);
        tellsEachEndApart(rig);
    }

    void staysWarmInAPilot() {
        REQUIRE_SLURM();
        const Cluster cluster;
        CallRig rig(pilotEndpoint(cluster));
        rig.place.heartbeatTimeout = std::chrono::seconds(7);
        rig.executor().execute({}, StartPilot{EndpointId(0), BerthId(0)});
        QVERIFY(eventually([&] {
            return std::ranges::count(rig.seen<PilotChanged>(), PilotPhase::Running, &PilotChanged::phase) > 0;
        }));
        const pid_t worker = rig.worker();
        const AttemptId large = rig.end("print('said')\nbytes(4_000_000)").attempt;
        QVERIFY(rig.result(large).pickle.size() > 4'000'000);
        QCOMPARE(rig.output(large), "said\n");
        QCOMPARE(rig.worker(), worker);
        rig.executor().finish();
        QVERIFY(eventually([&] { return !isRunning(worker); }));
    }

    void runsOnGlobus() {
        const GlobusService service;
        CallRig rig(GlobusService::endpoint());
        tellsEachEndApart(rig);
    }

    void teachesTheImportModel() {
        const Desk desk("endpoints: [{name: here, cpus: 1}]\nfunctions: [{name: f, command: 'false'}]",
                        {"function: f, args: " + callWith("import heavy\n0")});
        desk.write("heavy.py", "import time\ntime.sleep(0.3)");
        Scenario scenario = desk.scenario();
        scenario.functions[0].declared.command.clear();
        scenario.functions[0].declared.pickled = evaluator();
        const SnapshotPtr last = ending(launchLive(scenario, desk.options()));
        QCOMPARE(last->tasks[0].phase, TaskPhase::Completed);
        const Models models(last->inputs.sharedCatalog(), {}, {.learned = learnedModelsFor({})});
        QVERIFY(models.importTime("heavy", GroupId(0)) >= fromSeconds(0.3));
    }
};

SIGNALBOX_SUITE(FarCallsTest)
#include "far_calls_test.moc"
