// Pilots from a scenario's text to the figures of its run.

#include "core/analysis/waiting.h"
#include "core/formats/overrides.h"
#include "core/run/sessions.h"
#include "core/run/simulations.h"
#include "tests/run/scenarios.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

namespace {

Scenario withPilot(std::string_view pilot) {
    return scenarioOfYaml(fmt::format(R"(
strategy: fcfs
endpoints: [{{name: hpc, backend: slurm, cpus: 2, launch_time: 30s, pilot: {}}}]
functions: [{{name: f, duration: 40s}}]
tasks: [{{function: f}}, {{function: f}}, {{function: f}}, {{function: f}}, {{function: f}}]
)",
                                      pilot));
}

std::optional<PilotSpec> specOf(std::string_view pilot) {
    return withPilot(pilot).endpoints.front().declared.access.pilot;
}

} // namespace

class SimulatedPilotsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyKeyIsReadWrittenAndOverridden() {
        QVERIFY(specOf("true") == PilotSpec() && specOf("{}") == PilotSpec() && !specOf("false"));
        const char* all = "{time: 2h, nodes: 2, cpus: 32, total_cpus: 100, max: 3, idle: 0s}";
        PilotSpec expected{2h, 2, Cpus::of(32), Cpus::of(100), 3, 0s};
        QVERIFY(specOf(all) == expected);

        EndpointEntry copy;
        setField(copy, "pilot", fieldText(withPilot(all).endpoints.front(), "pilot"));
        setField(copy, "pilot.max", "8");
        setField(copy, "pilot.time", "");
        expected.max = 8;
        expected.time.reset();
        QVERIFY(copy.declared.access.pilot == expected);
    }

    void refusesWhatCannotBeAPilot() {
        for (const char* bad : {"{max: 0}", "{time: 0s}", "{cpus: 0}", "{walltime: 1h}", "often", "[1, 2]"}) {
            QVERIFY_THROWS_EXCEPTION(InputError, specOf(bad));
        }
    }

    void onlyRunningPilotsCountAsCapacity() {
        const Scratch scratch;
        const RunHandlePtr run =
            startSimulation(withPilot("{time: 100s, max: 1}"),
                            {.record = {.session = scratch.path("p.signalbox")}, .speed = request::SetSpeed::fastest});
        QVERIFY(run->waitUntilOver(2min));
        const RunHandlePtr saved = openSavedRun(scratch.path("p.signalbox"));
        QVERIFY(saved->waitUntilOver(2min));
        for (const SnapshotPtr& result : {run->snapshot(), saved->snapshot()}) {
            // The first holds two rounds, from 30 s, and has no time for a third. The second holds the fifth task.
            QCOMPARE(result->pilots.size(), 2);
            QCOMPARE(result->pilots[0].attempts, 4);
            QCOMPARE(result->pilots[0].ended, timeAt(110));
            QCOMPARE(result->pilots[1].started, timeAt(140));
            QCOMPARE(result->totals.utilization.cpu, 5 * 40.0 / (2 * 80 + 2 * 40));
            QCOMPARE(idleWhileWaiting(*result).seconds, 0);
        }
    }
};

SIGNALBOX_SUITE(SimulatedPilotsTest)
#include "simulated_pilots_test.moc"
