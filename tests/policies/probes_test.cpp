// Trial checks, as each probe is sent, that no node is over capacity.

#include "core/model/policy_samples.h"
#include "core/strategy/strategies.h"
#include "tests/policies/workloads.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// Nodes of two GPUs, and two models that would each use them all.
ScenarioBuilder probedCluster(std::uint32_t nodes, Settings settings = {}) {
    ScenarioBuilder builder("optimus", std::move(settings));
    addNodes(builder, "cluster", nodes, 16, 1e5, 2);
    addModel(builder, "old", {8, 0.2, 0.1, 0.02, 0.1});
    addModel(builder, "new", {4, 0.5, 0.2, 0.05, 0.05});
    return builder;
}

std::size_t measuredProbes(const Fate& fate) {
    return static_cast<std::size_t>(std::ranges::count(fate.probes, Exit::Measured, &Try::exit));
}

} // namespace

class ProbesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theyTakeTimeAndServeEveryJobOfTheFunction() {
        ScenarioBuilder builder = probedCluster(8);
        builder.add(trainingJob("new", 100));
        builder.add(trainingJob("new", 100, 30));
        builder.add(trainingJob("new", 100, 500));
        Trial trial(builder);
        QCOMPARE(trial.finish()[0].start, 100);
        QCOMPARE(trial[0].tries.at(0).bound.kind, AttemptKind::First);
        QCOMPARE(trial[0].waits.at(0).cause, WaitCause::Exploring);
        QCOMPARE(trial[1].start, 100);
        QCOMPARE(trial[2].start, 500);
        QVERIFY(trial[1].probes.empty() && trial[2].probes.empty());
        std::vector<double> fitted;
        for (const auto& [time, sample] : trial.all<PolicySample>()) {
            fitted = sample.name == samples::speedFit ? sample.values : fitted;
        }
        const StepCurve::Terms truth = builder.scenario.functions[1].truth.training->stepTime;
        for (std::size_t term = 0; term < truth.size(); ++term) {
            COMPARE_NEAR(fitted.at(term), truth[term], 1e-4);
        }
    }

    void eachPaysItsFunctionsStartUpTime() {
        ScenarioBuilder builder = probedCluster(8);
        builder.scenario.functions[1].declared.startup = {std::chrono::seconds(3)};
        builder.add(trainingJob("new", 100));
        QCOMPARE(Trial(builder).finish()[0].start, 115);
    }

    void aJobThatHasEveryGpuGivesWayOnce() {
        ScenarioBuilder builder = probedCluster(4);
        builder.add(trainingJob("old", 5000));
        builder.add(trainingJob("new", 1000, 1010));
        Trial trial(builder);
        const std::vector<Try>& old = trial.finish()[0].tries;
        QCOMPARE(old.at(0).allocation.workers(), 8);
        QCOMPARE(old[0].end, 1010);
        QCOMPARE(old.at(1).start, 1010);
        QVERIFY(old[1].end >= 1110);
        QCOMPARE(measuredProbes(trial[1]), 5U);
        QCOMPARE(trial[1].start, 1110);
    }

    void onAFullClusterTheJobWaitsItsTurnAndIsProbedFullyLater() {
        ScenarioBuilder builder = probedCluster(2, {{"max_servers", "4"}});
        for (const double epochs : {100, 200, 200, 200}) {
            builder.add(trainingJob("old", epochs));
        }
        const TaskId late = builder.add(trainingJob("new", 5000, 200));
        builder.add(trainingJob("old", 10, 300));
        Trial trial(builder);
        const Fate& job = trial.finish()[late];
        QCOMPARE(job.waits.at(0).cause, WaitCause::Resources);
        QCOMPARE(job.probes.at(0).start, trial[0].finish);
        QCOMPARE(job.probes[0].allocation.workers(), 1);
        QVERIFY(job.start < trial[1].finish && job.start < trial[5].start);
        QVERIFY(trial.state().models->training().speed(trial.run.inputs().task(late).function).ready());
        QCOMPARE(job.tries.back().allocation.workers(), 4);
    }

    void functionsThatArriveTogetherTakeTurnsOnASmallCluster() {
        ScenarioBuilder builder = probedCluster(2);
        builder.add(trainingJob("old", 1000));
        builder.add(trainingJob("new", 1000));
        Trial trial(builder);
        QCOMPARE(measuredProbes(trial.finish()[0]), 5U);
        QCOMPARE(measuredProbes(trial[1]), 5U);
        QCOMPARE(trial[1].start, 200);
    }

    /// In the original it never did.
    void probingEndsOnAClusterWithFewSizes() {
        ScenarioBuilder builder = probedCluster(1);
        builder.scenario.endpoints[0].declared.perNode.cpus = Cpus::of(7);
        builder.add(trainingJob("new", 100));
        Trial trial(builder);
        QCOMPARE(trial.finish()[0].start, 40);
        QCOMPARE(trial[0].tries.at(0).allocation.workers(), 2);
    }

    void aProbeThatIsLostIsSentAgainEvenForAJobThatRunsOnce() {
        ScenarioBuilder builder = probedCluster(4);
        builder.scenario.endpoints[0].truth.outages = {{timeAt(30), std::chrono::minutes(10)}};
        Job job = trainingJob("new", 100);
        job.repeatable = false;
        builder.add(job);
        Trial trial(builder);
        QCOMPARE(trial.finish()[0].outcome, Outcome::Completed);
        QCOMPARE(trial[0].probes.at(1).exit, Exit::Lost);
        QCOMPARE(measuredProbes(trial[0]), 5U);
    }

    void aSiblingTakesOverFromAJobThatIsCancelled() {
        ScenarioBuilder builder = probedCluster(4);
        const TaskId first = builder.add(trainingJob("new", 100));
        builder.add(trainingJob("new", 100));
        builder.add(trainingJob("new", 100, 30));
        Trial trial(builder);
        trial.runUntil(30).run.simulation().driver().cancel(first);
        QCOMPARE(trial.finish()[first].probes.at(1).exit, Exit::Cancelled);
        QCOMPARE(measuredProbes(trial[1]), 4U);
    }

    void anotherStrategyStopsTheProbeAndStartsTheJobAfresh() {
        ScenarioBuilder builder = probedCluster(4);
        builder.add(trainingJob("new", 100));
        Trial trial(builder);
        trial.runUntil(20).run.simulation().driver().setStrategy(findStrategy("fcfs"), {});
        COMPARE_NEAR(trial.finish()[0].finish, 20 + 100 * 4.8, 1e-3);
        QCOMPARE(trial[0].tries.at(0).bound.kind, AttemptKind::First);
    }
};

SIGNALBOX_SUITE(ProbesTest)
#include "probes_test.moc"
