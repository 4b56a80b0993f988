#include "core/model/policy_samples.h"
#include "core/strategy/elastic/sizing.h"
#include "core/strategy/elastic/spreader.h"
#include "tests/policies/workloads.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

constexpr StepCurve::Terms modelA{4, 0.5, 0.2, 0.05, 0.05};
constexpr StepCurve::Terms modelB{2, 0.5, 0.6, 0.1, 0.02};
constexpr StepCurve::Terms modelC{8, 0.2, 0.1, 0.02, 0.1};

/// Nodes of 16 CPUs, 48 GiB and 2 GPUs, three models, and probes that take no time.
ScenarioBuilder trainingCluster(std::string strategy, std::uint32_t nodes, Settings settings = {}) {
    settings.emplace("probe_time", "0");
    ScenarioBuilder builder(std::move(strategy), std::move(settings));
    addNodes(builder, "cluster", nodes, 16, 48 * 1024, 2);
    addModel(builder, "A", modelA);
    TrainingProfile& b = *addModel(builder, "B", modelB).declared.training;
    b.server = {Cpus::of(4), mebibytes(10 * 1024)};
    b.worker.memory = mebibytes(10 * 1024);
    TrainingProfile& c = *addModel(builder, "C", modelC).declared.training;
    c.server.memory = c.worker.memory = mebibytes(10 * 1024);
    return builder;
}

ScenarioBuilder sixNodeExample(Settings settings = {}) {
    ScenarioBuilder builder = trainingCluster("optimus", 6, std::move(settings));
    builder.add(trainingJob("A", 100));
    builder.add(trainingJob("B", 40));
    builder.add(trainingJob("C", 10));
    return builder;
}

/// As "p+w" for each task, once the instant is over.
QString sizesAt(Trial& trial, double seconds) {
    QStringList sizes;
    for (const TaskId id : trial.runUntil(seconds).state().tasks.ids()) {
        const AttemptState* attempt = trial.state().tasks[id].current();
        const JobSize size = attempt == nullptr ? JobSize() : sizeOf(attempt->allocation);
        sizes << QString("%1+%2").arg(size.servers).arg(size.workers);
    }
    return sizes.join(' ');
}

QString firstSizesOf(const ScenarioBuilder& builder) {
    Trial trial(builder);
    return sizesAt(trial, 0);
}

/// The node of each server, a slash, and the node of each worker.
QString nodesOf(const Allocation& allocation) {
    std::string servers;
    std::string workers;
    for (const Share& share : allocation.shares) {
        servers.append(share.servers, static_cast<char>('0' + share.node.index()));
        workers.append(share.workers, static_cast<char>('0' + share.node.index()));
    }
    std::ranges::sort(servers);
    std::ranges::sort(workers);
    return QString::fromStdString(servers + '/' + workers);
}

} // namespace

class ElasticTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// The original stopped at the first task that did not fit, with 3+5, 3+2 and 1+5.
    void sixNodeExampleGrowsPastTasksThatDoNotFit() { QCOMPARE(firstSizesOf(sixNodeExample()), "4+5 8+2 2+5"); }

    void placementIsEvenOnTheFewestNodesElseInTurn() {
        Trial trial(sixNodeExample());
        const RunInputs& inputs = trial.run.inputs();
        Spreader spreader(trial.state(), *trial.state().vacant);
        const auto spread = [&](std::size_t task, JobSize size) {
            const std::optional<Allocation> found =
                spreader.spread(inputs.task(TaskId(task)), Catalog::homeSite, size, Spreading::Evenly);
            return found ? nodesOf(*found) : "none";
        };
        QCOMPARE(spread(1, {3, 2}), "001/01");
        QCOMPARE(spread(2, {1, 5}), "2/22334");
        QCOMPARE(spread(0, {3, 5}), "011/01455");
        // In the original a job that found no GPU kept its server's room.
        const Resources free = spreader.room().freeInAll();
        QCOMPARE(spread(0, {1, 1}), "none");
        QVERIFY(spreader.room().freeInAll() == free);
    }

    /// The original put all four on one node of two GPUs.
    void workersKeepWithinEachNodesGpus() {
        ScenarioBuilder builder = trainingCluster("optimus", 2, {{"max_servers", "1"}});
        builder.add(trainingJob("C", 100));
        QCOMPARE(nodesOf(Trial(builder).finish()[0].tries.at(0).allocation), "0/0011");
    }

    void jobsBeyondTheBudgetWaitAndSayWhy() {
        ScenarioBuilder builder = trainingCluster("optimus", 2, {{"max_servers", "1"}});
        for (int job = 0; job < 6; ++job) {
            builder.add(trainingJob("A", 100));
        }
        Trial trial(builder);
        QCOMPARE(sizesAt(trial, 0), "1+1 1+1 1+1 1+1 0+0 0+0");
        QCOMPARE(nodesOf(trial[2].tries[0].allocation) + nodesOf(trial[3].tries[0].allocation), "0/01/1");
        QCOMPARE(trial[5].waits.back(), (WaitReason{.cause = WaitCause::Resources, .resource = Resource::Gpu}));
        QCOMPARE(trial.finish().count(Outcome::Completed), 6U);
    }

    /// In the original, no job was placed after one that needed the fallback.
    void aJobThatCannotBeSpreadShrinksAndOthersStillRun() {
        ScenarioBuilder builder = trainingCluster("optimus", 3);
        builder.scenario.functions[0].declared.training->worker.gpus = Gpus::of(1.5);
        builder.scenario.functions[1].declared.training->worker.gpus = {};
        builder.scenario.functions[1].truth.training->stepTime = {0, 1};
        builder.add(trainingJob("A", 1000));
        builder.add(trainingJob("B", 1));
        Trial trial(builder);
        QCOMPARE(trial.finish()[0].tries[0].allocation.workers(), 3);
        QCOMPARE(trial[1].start, 0);
    }

    /// The original left steps per epoch out of the remaining time.
    void gainsCountStepsNotEpochs() {
        ScenarioBuilder builder = trainingCluster("optimus", 2, {{"max_servers", "1"}});
        addModel(builder, "long", modelA).declared.training->stepsPerEpoch = 100;
        builder.add(trainingJob("A", 100));
        builder.add(trainingJob("long", 100));
        QCOMPARE(firstSizesOf(builder), "1+1 1+3");
    }

    /// The original accepted a gain of zero, and divided by the GPUs of a cluster without any.
    void aTaskThatGainsNothingIsNotGranted() {
        const Resources cpu{Cpus::of(1)};
        std::array jobs{SizedJob{cpu, cpu, {{1, 1}}, 10}};
        growByMarginalGain(jobs, {cpu * 100, cpu * 98, {16, 16}}, GainBasis::Share);
        QCOMPARE(jobs[0].size, (JobSize{1, 16}));
    }

    void gainByShareIsFreeOfUnits() {
        // The last CPU: one worker takes half of the memory, which is 1 GB, and the other 4% of the CPUs, which is 4.
        const Resources total{Cpus::of(100), mebibytes(2048)};
        const SizedJob memoryHeavy{{}, {Cpus::of(1), mebibytes(1024)}, {{1}}, 10};
        const SizedJob cpuHeavy{{}, {Cpus::of(4)}, {{1}}, 10};
        for (const GainBasis basis : {GainBasis::Amount, GainBasis::Share}) {
            std::array jobs{memoryHeavy, cpuHeavy};
            growByMarginalGain(jobs, {total, {Cpus::of(4), mebibytes(1024)}, {1, 2}}, basis);
            QCOMPARE(jobs[basis == GainBasis::Amount ? 0 : 1].size.workers, 2);
            QCOMPARE(jobs[0].size.workers + jobs[1].size.workers, 3);
        }
    }

    /// The original restarted every job in every slot.
    void onlyARescaledJobRestartsAndPaysForIt() {
        ScenarioBuilder builder = trainingCluster("drf", 1, {{"slot", "50"}, {"restart_cost", "7"}});
        builder.add(trainingJob("A", 100));
        builder.add(trainingJob("A", 10, 142));
        Trial trial(builder);
        // A step takes 2.9 s with two bundles and 4.8 s with one.
        const double stepsBefore = 142 / 2.9 + (48 - 7) / 4.8;
        COMPARE_NEAR(trial.finish()[0].finish, 190 + 7 + (100 - stepsBefore) * 2.9, 1e-3);
        QCOMPARE(trial[0].tries.size(), 3U);
        QCOMPARE(trial[1].finish, 190);
    }

    void aStragglingWorkerIsReplaced() {
        const auto meanJct = [](std::string strategy, std::string rate, std::size_t& replaced) {
            ScenarioBuilder builder = trainingCluster(std::move(strategy), 2, {{"straggler_rate", std::move(rate)}});
            for (int job = 0; job < 20; ++job) {
                builder.add(trainingJob("A", 1000, 20'000.0 * job));
            }
            Trial trial(builder);
            for (const auto& [time, bound] : trial.finish().all<AttemptBound>()) {
                replaced += bound.choice.rule == Rule::StragglerReplaced ? 1 : 0;
            }
            return trial.meanJct();
        };
        std::size_t replaced = 0;
        const double undisturbed = meanJct("optimus", "0", replaced);
        QVERIFY(meanJct("drf", "0.4", replaced) > 1.5 * undisturbed);
        QCOMPARE(replaced, 0U);
        QVERIFY(meanJct("optimus", "0.4", replaced) < 1.1 * undisturbed);
        QVERIFY(replaced > 0);
    }

    void aJobWithoutEpochsEndsWhereItsFittedLossSays() {
        ScenarioBuilder builder = trainingCluster("optimus", 1, {{"slot", "80"}});
        builder.scenario.functions[0].truth.training->loss = {0.21, 1.07, 0.07};
        builder.add({.function = "A"});
        const auto all = Trial(builder).finish().all<PolicySample>();
        const auto fit =
            std::ranges::find_if(all, [](const auto& timed) { return timed.second.name == samples::lossFit; });
        QVERIFY(fit != all.end());
        QCOMPARE(fit->second.values.at(4), 66);
    }

    void drfEvensOutDominantShares() {
        ScenarioBuilder builder = trainingCluster("drf", 6);
        builder.scenario.functions[1].declared.training->worker.gpus = Gpus::of(2);
        builder.add(trainingJob("A", 100));
        builder.add(trainingJob("B", 1));
        QCOMPARE(firstSizesOf(builder), "6+6 3+3");
    }

    /// As published in DL2, it favoured the job with more work left.
    void tetrisGivesEachJobABundleThenFavoursTheShort() {
        ScenarioBuilder builder = trainingCluster("tetris", 3);
        builder.add(trainingJob("A", 1000));
        builder.add(trainingJob("A", 100));
        QCOMPARE(firstSizesOf(builder), "1+1 5+5");
    }

    /// The original needed identical nodes.
    void aJobUsesUnlikeNodesOfOneSite() {
        for (const char* strategy : {"optimus", "drf", "tetris"}) {
            ScenarioBuilder builder = trainingCluster(strategy, 2);
            builder.scenario.endpoints[0].declared.perNode.cpus = Cpus::of(4);
            addNodes(builder, "cpus", 1, 32, 1e6);
            addNodes(builder, "far away", 1, 8, 1e6, 2).declared.site = "away";
            builder.add(trainingJob("C", 1000));
            const QString nodes = nodesOf(Trial(builder).finish()[0].tries.at(0).allocation);
            QVERIFY2(nodes.startsWith('2') && nodes.endsWith("2/0011"), qPrintable(strategy + nodes));
        }
    }
};

SIGNALBOX_SUITE(ElasticTest)
#include "elastic_test.moc"
