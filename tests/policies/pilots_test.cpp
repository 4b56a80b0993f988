// Jobs that can checkpoint outlive their pilots.

#include "tests/policies/workloads.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

namespace {

ScenarioBuilder gpuPilots(const char* strategy) {
    ScenarioBuilder builder(strategy);
    Endpoint& endpoint = addNodes(builder, "hpc", 1, 16, 64000, 4).declared;
    endpoint.access.pilot = {.time = 20min, .max = 2};
    endpoint.launchTime = 1min;
    return builder;
}

void checkNoWorkIsLost(Trial& trial) {
    QCOMPARE(trial.finish().count(Outcome::Completed), trial.tasks.size());
    QVERIFY(trial.makespan() > 2 * 20 * 60);
    for (const auto& [time, ended] : trial.all<AttemptEnded>()) {
        QVERIFY(ended.exit == Exit::Succeeded || ended.exit == Exit::Preempted || ended.exit == Exit::Measured);
    }
}

} // namespace

class PilotsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void optimusGrowsJobsWithinThemAndMovesOn() {
        ScenarioBuilder builder = gpuPilots("optimus");
        addModel(builder, "model", {4, 0.5, 0.2, 0.05, 0.05});
        builder.add({.function = "model", .detail = {.epochs = 2000}});
        Trial trial(builder);
        checkNoWorkIsLost(trial);
        QVERIFY(trial[0].tries.front().allocation.workers() > 1);
    }

    void muriKeepsItsTeams() {
        ScenarioBuilder builder = gpuPilots("muri-l");
        for (int pair = 0; pair < 8; ++pair) {
            builder.add(gpuJob(0, 3000, 1, profileOf(517, {514, 14, 0})));
            builder.add(gpuJob(0, 3000, 1, profileOf(178, {1, 160, 0})));
        }
        Trial trial(builder);
        checkNoWorkIsLost(trial);
        QVERIFY(std::ranges::any_of(trial[0].tries, [](const Try& it) { return bool(it.allocation.team); }));
    }
};

SIGNALBOX_SUITE(PilotsTest)
#include "pilots_test.moc"
