#include "core/model/random.h"
#include "core/strategy/far/shrink.h"
#include "tests/policies/workloads.h"
#include "tests/support/suite.h"

#include <set>

using namespace signalbox;
using namespace signalbox::test;

namespace {

Shrinkable resident(std::string_view name, double done = 0) {
    const Function& function = builtin(name).declared;
    return {&*function.far, function.request.memory, done};
}

struct Shrunk {
    std::vector<double> ratios;
    double cost = 0;
    Bytes local;
};

Shrunk shrinkTo(ShrinkPolicy policy, const std::vector<Shrinkable>& tasks, Bytes local) {
    Bytes ideal;
    for (const Shrinkable& task : tasks) {
        ideal += task.ideal;
    }
    Shrunk shrunk{.local = ideal};
    std::vector<double> far;
    for (const Bytes given : shrink(policy, tasks, ideal - local)) {
        shrunk.ratios.push_back(1 - given.value() / tasks[far.size()].ideal.value());
        shrunk.local -= given;
        far.push_back(given.value());
    }
    shrunk.cost = memoryTimeCost(tasks, far);
    return shrunk;
}

void compareRatios(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance) {
    for (std::size_t task = 0; task < expected.size(); ++task) {
        COMPARE_NEAR(actual.at(task), expected[task], tolerance);
    }
}

/// Nodes of 8 CPUs and 1000 MiB, and a function of 600 MiB that takes 100 s, or 150 s with half of it far.
ScenarioBuilder smallRack(std::string strategy, std::uint32_t nodes, double pool, Settings settings = {}) {
    ScenarioBuilder builder(std::move(strategy), std::move(settings));
    addNodes(builder, "rack", nodes, 8, 1000).declared.farMemory = mebibytes(pool);
    Function& function = builder.function("work").declared;
    function.request.memory = mebibytes(600);
    function.far = {0.5, {-100, 200}};
    return builder;
}

std::vector<double> startsOfAlike(ScenarioBuilder builder, int count, double cpus = 1) {
    for (int task = 0; task < count; ++task) {
        builder.add({.duration = -1, .cpus = cpus});
    }
    std::vector<double> starts;
    std::ranges::transform(Trial(builder).finish().tasks, std::back_inserter(starts),
                           [](const Fate& fate) { return std::round(fate.start); });
    return starts;
}

} // namespace

class FarTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void workedExamples() {
        struct Example {
            double local;
            std::vector<Shrinkable> tasks;
            double uniform;
            std::vector<double> variable;
            double variableCost;
            std::vector<double> optimal;
            double optimalCost;
        };
        const Shrinkable sort = resident("quicksort-upstream");
        const std::vector<Example> examples{
            {22000,
             {sort, resident("kmeans"), resident("memaslap")},
             .8667,
             {.8843, .9174, .8348},
             -.72052,
             {1, .829, .792},
             -.76785},
            {32768,
             {sort, resident("quicksort-upstream", .5), resident("kmeans", .2), resident("kmeans", .8),
              resident("memaslap", .1)},
             .8515,
             {.8606, .8606, .9004, .9004, .8008},
             -.68571,
             {1, .65, 1, .85, .829},
             -.7728},
            {16384,
             {resident("matrix"), resident("imgscan"), resident("quicksort")},
             .8377,
             {.7527, .8474, .8737},
             -.00431,
             {.53, .834, 1},
             -.8422},
            {36864,
             {resident("matrix"), resident("graphx"), resident("pagerank"), resident("imgscan"), resident("quicksort"),
              resident("memcached")},
             .8675,
             {.7833, .8156, .8294, .8663, .8893, .9216},
             .2947,
             {.53, .748, .885, .758, 1, 1},
             -.9641},
            {65536,
             {resident("memcached"), resident("memcached", .3), resident("memcached", .6), resident("quicksort"),
              resident("quicksort", .25), resident("quicksort", .5), resident("imgscan"), resident("matrix", .1)},
             .8976,
             {.922, .922, .922, .8898, .8898, .8898, .8668, .7842},
             .63031,
             {1, 1, 1, 1, .76, .76, .787, .53},
             -.2393},
            {17000, {resident("memcached"), resident("quicksort")}, .8259, {.8507, .7892}, .43468, {.83, .82}, .274},
        };
        for (const Example& example : examples) {
            const Bytes local = mebibytes(example.local);
            compareRatios(shrinkTo(ShrinkPolicy::Uniform, example.tasks, local).ratios,
                          std::vector(example.tasks.size(), example.uniform), 1e-4);
            const Shrunk variable = shrinkTo(ShrinkPolicy::Variable, example.tasks, local);
            compareRatios(variable.ratios, example.variable, 2e-4);
            COMPARE_NEAR(variable.cost, example.variableCost, 1e-3);
            const Shrunk optimal = shrinkTo(ShrinkPolicy::MemoryTime, example.tasks, local);
            QVERIFY2(optimal.cost <= example.optimalCost + 1e-3, qPrintable(QString::number(optimal.cost)));
            compareRatios(optimal.ratios, example.optimal, 0.005);
        }
    }

    /// The original's bound was 0.5 for all, where memcached's time is negative.
    void optimumKeepsEachMinimumAndAddsUp() {
        const std::array names{"matrix", "graphx", "pagerank", "imgscan", "quicksort", "memcached"};
        Random random(1, Purpose::Workload);
        for (int mix = 0; mix < 300; ++mix) {
            std::vector<Shrinkable> tasks;
            Bytes least;
            Bytes ideal;
            for (std::uint64_t count = 1 + random.below(12); count > 0; --count) {
                tasks.push_back(resident(names[random.below(names.size())], 0.95 * random.uniform()));
                least += leastLocal(*tasks.back().profile, tasks.back().ideal);
                ideal += tasks.back().ideal;
            }
            const Bytes local = least + Bytes::of(mix % 10 == 0 ? 0 : (ideal - least).value() * random.uniform());
            const Shrunk optimal = shrinkTo(ShrinkPolicy::MemoryTime, tasks, local);
            QCOMPARE(optimal.local, local);
            QVERIFY(optimal.cost <= shrinkTo(ShrinkPolicy::Variable, tasks, local).cost + 1e-6);
            for (std::size_t task = 0; task < tasks.size(); ++task) {
                QVERIFY(optimal.ratios[task] > tasks[task].profile->minRatio - 1e-9 && optimal.ratios[task] <= 1);
            }
        }
    }

    void rebalancesAtEachStartAndFinish() {
        ScenarioBuilder builder = smallRack("far-variable", 1, 1000);
        builder.add({.duration = -1});
        builder.add({.arrival = 40, .duration = -1});
        Trial trial(builder);
        trial.finish();
        // Together each has 5/6 of its memory and would take 116.67 s: 60% of the first, then 40% of the second alone.
        COMPARE_NEAR(trial[0].finish, 110, 1e-3);
        COMPARE_NEAR(trial[1].finish, 150, 1e-3);
        QCOMPARE(trial[0].tries[0].bound.choice.rule, Rule::LocalFit);
        QCOMPARE(trial[1].tries[0].bound.choice.rule, Rule::FarFit);
        QCOMPARE(trial[1].tries[0].allocation.farMemory(), Bytes{});
    }

    /// The original started one task a tick.
    void everyLocalFitComesBeforeAFarFitInOneInstant() {
        ScenarioBuilder builder = smallRack("far-optimal", 2, 1000);
        for (int task = 0; task < 3; ++task) {
            builder.add({.duration = -1});
        }
        Trial trial(builder);
        trial.runUntil(0);
        QCOMPARE(trial[1].tries[0].allocation, Allocation::on(NodeId(1), {Cpus::of(1), mebibytes(600)}));
        QCOMPARE(trial[2].tries[0].allocation.shares[0].node, NodeId(0));
        QCOMPARE(trial[2].start, 0);
    }

    void minimumMemoryBoundsAdmission() {
        QCOMPARE(startsOfAlike(smallRack("far-variable", 1, 9000), 4), (std::vector<double>{0, 0, 0, 144}));
    }

    /// The original's was commented out, and counted only the new task's far memory.
    void uniformAdmissionKeepsItsRatioAndThePool() {
        QCOMPARE(startsOfAlike(smallRack("far-uniform", 1, 9000, {{"uniform_ratio", "0.8"}}), 3)[2], 117);
        QCOMPARE(startsOfAlike(smallRack("far-uniform", 1, 700), 3)[2], 117);
        QCOMPARE(startsOfAlike(smallRack("far-uniform", 1, 800), 3)[2], 0);
    }

    /// In the original, none meant unlimited.
    void noFarMemoryMeansNone() {
        QCOMPARE(startsOfAlike(smallRack("far-uniform", 1, 0), 2), (std::vector<double>{0, 100}));
    }

    void aPoolIsSharedAndANodesOwnIsNot() {
        QCOMPARE(startsOfAlike(smallRack("far-variable", 2, 200), 4), (std::vector<double>{0, 0, 0, 100}));
        ScenarioBuilder own = smallRack("far-variable", 20, 0);
        own.scenario.endpoints[0].declared.farMemoryPerNode = mebibytes(200);
        QCOMPARE(std::ranges::count(startsOfAlike(own, 41), 0), 40);
    }

    void onlyAFarFitLeavesACpuForTheReclaimer() {
        QCOMPARE(startsOfAlike(smallRack("far-variable", 1, 900, {{"reclaimer_cpus", "1"}}), 2, 4)[1], 100);
        QCOMPARE(startsOfAlike(smallRack("far-variable", 1, 900, {{"reclaimer_cpus", "1"}}), 1, 8)[0], 0);
        QCOMPARE(startsOfAlike(smallRack("far-variable", 1, 900), 2, 4)[1], 0);
    }

    /// The original hung on a task that fitted nowhere.
    void aTaskLargerThanLocalMemoryRunsIfItsMinimumFits() {
        ScenarioBuilder builder = smallRack("far-optimal", 1, 5000);
        builder.add({.duration = -1, .memory = 2000});
        builder.add({.duration = -1, .memory = 2001});
        Trial trial(builder);
        COMPARE_NEAR(trial.finish()[0].finish, 150, 1e-3);
        QCOMPARE(trial[1].outcome, Outcome::Rejected);
    }

    void aTaskWithoutAProfileSqueezesOthersButNotItself() {
        ScenarioBuilder builder = smallRack("far-uniform", 1, 1000);
        builder.add({.duration = -1});
        builder.add({.duration = 500, .function = "plain", .memory = 700});
        builder.add({.duration = 1, .function = "plain", .memory = 1});
        Trial trial(builder);
        COMPARE_NEAR(trial.finish()[0].finish, 150, 1e-3);
        QCOMPARE(trial[1].finish, 500);
        QCOMPARE(trial[2].waits.at(0).cause, WaitCause::FarMemory);
    }

    void patienceEndsStarvation() {
        const auto startOfWideTask = [](Settings settings) {
            ScenarioBuilder builder = smallRack("far-variable", 1, 1000, std::move(settings));
            for (int task = 0; task < 20; ++task) {
                builder.add({.arrival = 60.0 * task, .duration = -1, .memory = 10});
            }
            const TaskId wide = builder.add({.arrival = 1, .duration = -1, .cpus = 8});
            return Trial(builder).finish()[wide].start;
        };
        QCOMPARE(startOfWideTask({}), 1240);
        QCOMPARE(startOfWideTask({{"patience", "200"}}), 280);
    }

    void shuffledOrderUsesEveryNode() {
        ScenarioBuilder builder = smallRack("far-variable", 4, 1000, {{"node_order", "shuffled"}});
        for (int task = 0; task < 40; ++task) {
            builder.add({.arrival = 200.0 * task, .duration = -1});
        }
        std::set<NodeId> used;
        for (const auto& [time, sent] : Trial(builder).finish().all<AttemptSent>()) {
            used.insert(sent.allocation.shares[0].node);
        }
        QCOMPARE(used.size(), 4U);
    }

    /// The original counted it as finished and kept its memory.
    void aFailedTaskFailsAndGivesItsMemoryBack() {
        ScenarioBuilder builder = smallRack("far-variable", 1, 1000);
        builder.add({.duration = 6, .exitCode = 3});
        builder.add({.duration = -1});
        Trial trial(builder);
        QCOMPARE(trial.finish()[0].outcome, Outcome::Failed);
        COMPARE_NEAR(trial[1].finish, 101, 1e-3);
    }
};

SIGNALBOX_SUITE(FarTest)
#include "far_test.moc"
