// Random clusters, workloads and operators under every strategy that can run them. Trial checks each event.

#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"
#include "tests/support/dice.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

#include <rapidcheck.h>

using namespace signalbox;
using namespace signalbox::test;

namespace {

void addRandomEndpoint(ScenarioBuilder& builder, Dice& dice, std::string name) {
    EndpointEntry& entry = builder.endpoint(std::move(name), 1 + dice.upTo(7), 0.5 + dice.upTo(3));
    Endpoint& endpoint = entry.declared;
    endpoint.group = dice.name("g", 3);
    endpoint.site = dice.name("s", 2);
    endpoint.nodes = 1 + dice.below(3);
    endpoint.perNode.memory = dice.oneIn(2) ? mebibytes(1000) : Bytes::unlimited();
    endpoint.perNode.gpus = Gpus::of(dice.upTo(2));
    endpoint.partitions = {dice.name("p", 2), dice.name("p", 3)};
    endpoint.launchTime = fromSeconds(dice.oneIn(3) ? dice.upTo(20) : 0);
    endpoint.idleTimeout = dice.oneIn(3) ? fromSeconds(dice.upTo(10)) : forever;
    endpoint.access.backend = dice.oneIn(4) ? backendNamed("slurm") : backendNamed("local");
    entry.truth.latency = fromSeconds(dice.oneIn(3) ? dice.upTo(30) : 0);
    if (dice.oneIn(5)) {
        entry.truth.missingImports = {"numpy"};
    }
    while (dice.oneIn(3)) {
        entry.truth.outages.push_back({timeAt(dice.upTo(200)), dice.oneIn(6) ? forever : fromSeconds(dice.upTo(100))});
    }
}

void addRandomPilots(Scenario& scenario, Dice& dice) {
    for (EndpointEntry& entry : scenario.endpoints) {
        if (dice.oneIn(2)) {
            entry.declared.access.pilot = {.time = fromSeconds(15 + dice.upTo(100)),
                                           .nodes = 1 + dice.below(2),
                                           .max = 1 + dice.below(3),
                                           .idle = fromSeconds(dice.upTo(20))};
        }
    }
}

ScenarioBuilder randomScenario(std::uint64_t seed, int tasks) {
    Dice dice(seed);
    const char* etas[] = {"forecast", "forecast", "formula", "requested", "off"};
    const char* objectives[] = {"completion-time", "makespan", "deadlines"};
    ScenarioBuilder builder("", {{"max_backups", dice.name("", 3)},
                                 {"retries", dice.name("", 3)},
                                 {"quarantine_after", dice.name("", 4)},
                                 {"heartbeat_timeout", "15"},
                                 {"failure_rate", dice.oneIn(2) ? "0.15" : "0"},
                                 {"straggler_rate", "0.1"},
                                 {"eta", etas[dice.below(5)]},
                                 {"objective", objectives[dice.below(3)]}});
    builder.scenario.seed = seed;
    builder.function("f0").declared.imports = {"numpy"};
    for (std::size_t i = 0, count = 1 + dice.below(4); i < count; ++i) {
        addRandomEndpoint(builder, dice, "e" + std::to_string(i));
    }
    const bool users = dice.oneIn(2);
    for (int i = 0; i < tasks; ++i) {
        Job job{.arrival = dice.upTo(150),
                .duration = dice.upTo(20),
                .cpus = dice.oneIn(4) ? dice.upTo(24) / 2 : 1,
                .limit = dice.oneIn(2) ? dice.upTo(60) : -1,
                .function = dice.name("f", 2),
                .user = users ? dice.name("u", 3) : "",
                .partition = dice.oneIn(5) ? dice.name("p", 3) : "",
                .memory = dice.oneIn(3) ? dice.upTo(1500) : 0,
                .gpus = dice.oneIn(6) ? dice.upTo(6) / 2 : 0,
                .slo = dice.oneIn(2) ? dice.upTo(100) : -1,
                .nodes = dice.oneIn(10) ? 2U : 0U,
                .repeatable = !dice.oneIn(4)};
        while (i > 0 && dice.oneIn(5)) {
            job.detail.after.emplace_back(dice.below(static_cast<std::size_t>(i)));
        }
        while (dice.oneIn(6)) {
            job.detail.files.push_back({dice.name("s", 3), dice.name("file", 4), mebibytes(dice.upTo(200))});
        }
        builder.add(job);
    }
    if (dice.oneIn(3)) {
        addRandomPilots(builder.scenario, dice);
    }
    return builder;
}

/// A what-if covers exactly the unfinished tasks, and puts none of their completions in the past.
void checkWhatIf(Trial& trial, EndpointId lost) {
    auto unfinished =
        std::ranges::count_if(trial.tasks, [](const Fate& fate) { return fate.arrival >= 0 && !fate.outcome; });
    // The trial has not yet seen the events of requests made since its last step.
    for (const Event& event : trial.scheduler().events()) {
        unfinished += std::holds_alternative<TaskArrived>(event.what) ? 1 : 0;
        unfinished -= std::holds_alternative<TaskEnded>(event.what) ? 1 : 0;
    }
    const WhatIfOutcome outcome = trial.run.whatIf({.outages = {{lost, forever}}})();
    RC_ASSERT(outcome.tasks == static_cast<std::size_t>(unfinished));
    RC_ASSERT(std::ranges::all_of(outcome.completions, [&](Time at) { return at >= trial.run.now(); }));
}

/// Runs the scenario while an operator meddles, and returns its transcript.
std::string meddle(const RunInputs& inputs, std::uint64_t seed) {
    Dice dice(seed + 1);
    Trial trial(inputs);
    for (double now = dice.upTo(60); now < 200 && !trial.runUntil(now).run.done(); now += dice.upTo(60)) {
        Driver& driver = trial.run.simulation().driver();
        const EndpointId endpoint(dice.below(inputs.catalog().endpoints().size()));
        const TaskId task(dice.below(inputs.taskCount()));
        const StrategyRow& other = allStrategies()[dice.below(allStrategies().size())];
        switch (dice.below(7)) {
        case 0:
            driver.cancel(task);
            break;
        case 1:
            driver.retry(task);
            break;
        case 2:
            driver.scheduler().setService(endpoint, dice.oneIn(2) ? Service::Draining : Service::Open);
            break;
        case 3:
            driver.scheduler().block(endpoint, FunctionId(0));
            break;
        case 4:
            trial.run.simulation().addEndpoint({{.name = "added" + std::to_string(trial.state().endpoints.size())}});
            break;
        case 5:
            if (!whyUnsuited(other, inputs)) {
                driver.setStrategy(other, inputs.scenario().settings);
            }
            break;
        default:
            checkWhatIf(trial, endpoint);
        }
    }
    return trial.finish().transcript();
}

} // namespace

class InvariantsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() {
        if (qEnvironmentVariableIsEmpty("RC_PARAMS")) {
            qputenv("RC_PARAMS", "seed=20260101 max_success=150");
        }
    }

    void holdAndRepeatUnderEveryStrategy() {
        QVERIFY(rc::check([] {
            const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()));
            ScenarioBuilder builder = randomScenario(seed, *rc::gen::inRange(1, 80));
            for (const StrategyRow& strategy : allStrategies()) {
                builder.scenario.strategy = strategy.name;
                const RunInputs inputs = builder.inputs();
                if (!whyUnsuited(strategy, inputs)) {
                    RC_LOG() << strategy.name << ' ';
                    RC_ASSERT_FALSE(meddle(inputs, seed) != meddle(inputs, seed));
                }
            }
        }));
    }
};

SIGNALBOX_SUITE(InvariantsTest)
#include "invariants_test.moc"
