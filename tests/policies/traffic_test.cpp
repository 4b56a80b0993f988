#include "core/simulate/parameter_traffic.h"
#include "tests/policies/workloads.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// The servers and workers on each node.
Allocation placedAs(const std::vector<std::pair<std::uint16_t, std::uint16_t>>& nodes) {
    Allocation allocation;
    for (const auto& [servers, workers] : nodes) {
        allocation.shares.push_back({.node = NodeId(allocation.shares.size()), .servers = servers, .workers = workers});
    }
    return allocation;
}

/// With two servers, a worker's exchange with one of them takes a second over the network.
TrainingTruth oneSecondAPair() {
    return {.modelSize = Bytes::of(1e8), .networkRate = BitRate::of(8e8)};
}

} // namespace

class TrafficTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theProcessWithMostRemotePeersSetsThePace() {
        QCOMPARE(crossingSeconds(oneSecondAPair(), placedAs({{2, 4}})), 0);
        QCOMPARE(crossingSeconds(oneSecondAPair(), placedAs({{1, 2}, {1, 2}})), 2);
        QCOMPARE(crossingSeconds(oneSecondAPair(), placedAs({{1, 1}, {1, 1}, {0, 2}})), 3);
        QCOMPARE(crossingSeconds(oneSecondAPair(), placedAs({{2, 0}, {0, 4}})), 4);
        QCOMPARE(crossingSeconds(oneSecondAPair(), placedAs({{2, 0}, {0, 1}})), 2);
    }

    void onlyTheTimeBeyondALocalExchangeCounts() {
        const Allocation spread = placedAs({{1, 2}, {1, 2}});
        TrainingTruth model = oneSecondAPair();
        model.localRate = BitRate::of(32e8);
        QCOMPARE(crossingSeconds(model, spread), 1.5);
        model.localRate = BitRate::of(1e8);
        QCOMPARE(crossingSeconds(model, spread), 0);
        QCOMPARE(crossingSeconds({.modelSize = Bytes::of(1e8)}, spread), 1.6);
        QCOMPARE(crossingSeconds({}, spread), 0);
    }

    void aJobAcrossNodesIsSlowerOnlyIfItHasASize() {
        const auto secondsOn = [](std::uint32_t nodes, const TrainingTruth& model, TrainingMode mode) {
            ScenarioBuilder builder("drf");
            addNodes(builder, "cluster", nodes, 32, 1e5, 2.0 / nodes);
            FunctionEntry& function = addModel(builder, "work", {});
            function.declared.training->mode = mode;
            function.truth.training = model;
            function.truth.training->stepTime = {0, 3};
            builder.add(trainingJob("work", 100));
            return Trial(builder).finish().makespan();
        };
        QCOMPARE(secondsOn(1, oneSecondAPair(), TrainingMode::Sync), 300);
        QCOMPARE(secondsOn(2, {}, TrainingMode::Sync), 300);
        QCOMPARE(secondsOn(2, oneSecondAPair(), TrainingMode::Sync), 400);
        QCOMPARE(secondsOn(2, oneSecondAPair(), TrainingMode::Async), 200);
    }

    /// The paper's ablation, on fewer jobs than tests/benchmarks/placement.py has.
    void optimusIsSlowerWithABaselinesPlacement() {
        const auto meanJct = [](const std::string& rule) {
            double sum = 0;
            for (const std::uint64_t seed : {1U, 2U, 3U}) {
                sum += simulateFiles({.scenario = sourcePath("tests/benchmarks/placement.yaml"),
                                      .seed = seed,
                                      .overrides = {"placement=" + rule, "generate.count=12"}},
                                     "optimus")
                           .meanJct;
            }
            return sum;
        };
        QVERIFY(meanJct("least-loaded") > meanJct("even"));
    }
};

SIGNALBOX_SUITE(TrafficTest)
#include "traffic_test.moc"
