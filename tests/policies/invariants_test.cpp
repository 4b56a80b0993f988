// Random clusters, workloads, outages and operators. Trial checks capacity, order and that every task ends once.

#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"
#include "tests/policies/workloads.h"
#include "tests/support/dice.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

namespace {

void addRandomCluster(ScenarioBuilder& builder, Dice& dice) {
    for (std::uint32_t count = 1 + dice.below(3); count > 0; --count) {
        EndpointEntry& entry = addNodes(builder, fmt::format("e{}", count), 1 + dice.below(3), dice.among({4, 8, 16}),
                                        dice.among({12000, 20000, 40000}), dice.among({0, 2, 4, 4, 8}));
        (dice.oneIn(2) ? entry.declared.farMemory : entry.declared.farMemoryPerNode) = mebibytes(4000 * dice.below(4));
        entry.declared.partitions = {dice.among({"a", "a", "b"})};
        entry.declared.site = dice.among({"", "", "away"});
        entry.declared.launchTime = std::chrono::seconds(dice.among({0, 0, 40}));
        entry.truth.speed = dice.among({1.0, 1.0, 0.5, 2.0});
        entry.truth.latency = std::chrono::seconds(dice.among({0, 0, 2}));
        for (std::uint32_t outages = dice.below(3); outages > 0; --outages) {
            entry.truth.outages.push_back({timeAt(dice.below(1500)), std::chrono::seconds(dice.among({20, 200, 900}))});
        }
    }
}

Job randomJob(const Needs& needs, Dice& dice) {
    Job job{.arrival = 50.0 * dice.below(20), .duration = 20.0 + dice.below(2000)};
    if (needs.training) {
        job.function = dice.among({"sync", "async"});
        job.detail.epochs = dice.oneIn(3) ? std::nullopt : std::optional(job.duration / 20);
    } else if (needs.gpus) {
        job.function = dice.among({"a2c", "bert"});
        job.gpus = dice.among({0.5, 1.0, 1.0, 1.0, 2.0, 3.0, 4.0, 8.0});
        job.cpus = dice.among({1, 1, 4, 12});
        job.memory = dice.among({0, 0, 15000});
        job.detail.stages = dice.among({profileOf(517, {514, 14, 0}), profileOf(178, {1, 160, 0}),
                                        profileOf(330, {83, 68, 110}), profileOf(400, {200, 100, 50, 50})});
    } else if (dice.oneIn(4)) {
        job.memory = dice.below(9000);
        job.nodes = dice.among({0U, 0U, 2U});
    } else {
        job.function = dice.among({"matrix", "graphx", "quicksort", "memcached"});
        job.duration = job.cpus = -1;
    }
    job.partition = dice.among({"", "", "", "a"});
    job.repeatable = !dice.oneIn(6);
    return job;
}

ScenarioBuilder randomScenario(const StrategyRow& strategy, std::uint64_t seed, Dice& dice) {
    ScenarioBuilder builder(strategy.name, {{"eta", seed % 8 == 0 ? "forecast" : "off"},
                                            {"slot", "200"},
                                            {"retries", "1"},
                                            {"max_backups", dice.among({"0", "1"})},
                                            {"noise", dice.among({"0", "0.2"})},
                                            {"straggler_rate", dice.among({"0", "0.1"})},
                                            {"failure_rate", dice.among({"0", "0.1"})},
                                            {"autopack", dice.among({"true", "false"})},
                                            {"reclaimer_cpus", dice.among({"0", "1"})},
                                            {"node_order", dice.among({"index", "shuffled"})}});
    builder.scenario.seed = seed;
    addRandomCluster(builder, dice);
    for (const char* name : {"matrix", "graphx", "quicksort", "memcached"}) {
        builder.scenario.functions.push_back(builtin(name));
    }
    for (const char* name : {"sync", "async"}) {
        FunctionEntry& model = addModel(builder, name, {4, 0.5, 0.2, 0.05, 0.05});
        model.declared.training->mode = name[0] == 'a' ? TrainingMode::Async : TrainingMode::Sync;
        model.declared.training->stepsPerEpoch = 5;
        model.truth.training->loss = {0.21, 1.07, 0.07};
    }
    for (std::uint32_t index = 0; index < 30; ++index) {
        Job job = randomJob(strategy.needs, dice);
        if (index > 0 && dice.oneIn(10)) {
            job.detail.after.emplace_back(dice.below(index));
        }
        builder.add(job);
    }
    if (seed % 4 == 3) {
        builder.scenario.endpoints.front().declared.access.pilot = {.time =
                                                                        std::chrono::seconds(dice.among({900, 3600}))};
    }
    return builder;
}

/// Cancels, drains, blocks, and switches to another strategy that suits and back.
void meddle(Trial& trial, const StrategyRow& strategy, Dice& dice) {
    const RunInputs& inputs = trial.run.inputs();
    const EndpointId endpoint(dice.below(inputs.catalog().endpoints().size()));
    const FunctionId function = inputs.task(TaskId(0)).function;
    const StrategyRow& other = allStrategies()[dice.below(allStrategies().size())];
    const bool switches = other.name != "auto" && !whyUnsuited(other, inputs) && dice.oneIn(2);
    const std::vector<std::function<void(Driver&)>> requests{
        [&](Driver& driver) { driver.cancel(TaskId(dice.below(inputs.taskCount()))); },
        [&](Driver& driver) { driver.scheduler().setService(endpoint, Service::Draining); },
        [&](Driver& driver) { driver.scheduler().setService(endpoint, Service::Open); },
        [&](Driver& driver) { driver.setStrategy(switches ? other : strategy, inputs.scenario().settings); },
        [&](Driver& driver) { driver.scheduler().block(endpoint, function); },
        [&](Driver& driver) { driver.setStrategy(strategy, inputs.scenario().settings); },
        [&](Driver& driver) { driver.scheduler().unblock(endpoint, function); },
        [&](Driver& driver) { driver.cancel(TaskId(dice.below(inputs.taskCount()))); },
    };
    for (double time = 0; const auto& request : requests) {
        trial.runUntil(time += dice.below(300));
        request(trial.run.simulation().driver());
    }
}

void checkFarMemory(const Trial& trial, bool keepsMinimum) {
    const RunInputs& inputs = trial.run.inputs();
    for (const auto& [time, resized] : trial.all<AttemptResized>()) {
        const Task task = inputs.task(resized.attempt.task);
        QCOMPARE(resized.allocation.held().memory + resized.allocation.farMemory(), task.request.memory);
        QVERIFY(!keepsMinimum ||
                resized.allocation.localRatio() > inputs.catalog()[task.function].far->minRatio - 1e-6);
    }
}

} // namespace

class InvariantsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void holdUnderOutagesAndMeddling_data() {
        QTest::addColumn<QString>("name");
        for (const StrategyRow& row : allStrategies()) {
            if (row.needs.farMemory || row.needs.training || row.needs.gpus) {
                QTest::newRow(row.name.c_str()) << QString::fromStdString(row.name);
            }
        }
    }

    void holdUnderOutagesAndMeddling() {
        QFETCH(QString, name);
        const StrategyRow& strategy = findStrategy(name.toStdString());
        const int seeds = std::max(40, qEnvironmentVariableIntValue("SIGNALBOX_SEEDS"));
        std::size_t completed = 0;
        for (std::uint64_t seed = 1; seed <= static_cast<std::uint64_t>(seeds); ++seed) {
            try {
                Dice dice(seed);
                const ScenarioBuilder builder = randomScenario(strategy, seed, dice);
                Trial trial(builder);
                if (seed % 2 == 1) {
                    meddle(trial, strategy, dice);
                }
                QVERIFY2(trial.runUntil(1e7).run.done(), qPrintable(QString("seed %1 does not end").arg(seed)));
                completed += trial.finish().count(Outcome::Completed);
                checkFarMemory(trial, name != "far-uniform" && seed % 2 == 0);
                for (const Fate& fate : trial.tasks) {
                    QVERIFY2(fate.reason.cause != EndCause::NoEndpoint || seed % 2 == 1,
                             qPrintable(QString("seed %1 strands a task").arg(seed)));
                }
                if (seed % 8 == 0) {
                    QVERIFY2(Trial(builder).runUntil(1e7).finish().transcript() == trial.transcript(),
                             qPrintable(QString("seed %1 does not repeat").arg(seed)));
                }
            } catch (const std::logic_error& error) {
                QFAIL(qPrintable(QString("seed %1: %2").arg(seed).arg(error.what())));
            }
        }
        // Of the 30 tasks of a seed, about 27, 22 and 19 complete. The others fit no node, fail or are cancelled.
        const int leastPerSeed = strategy.needs.farMemory ? 25 : (strategy.needs.training ? 21 : 18);
        QVERIFY(completed > static_cast<std::size_t>(leastPerSeed * seeds));
    }
};

SIGNALBOX_SUITE(InvariantsTest)
#include "invariants_test.moc"
