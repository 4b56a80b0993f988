#include "core/model/random.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// Eight users with habits of their own and generous limits, at about 85% load on 32 CPUs.
std::vector<Job> usersJobs(std::size_t count) {
    std::vector<Job> jobs;
    Random random(7, Purpose::Workload);
    for (double now = 0; jobs.size() < count; now += std::round(330 * random.exponential())) {
        const std::uint64_t user = random.below(8);
        const double usual = 30 * std::pow(2.0, static_cast<double>(user));
        jobs.push_back({.arrival = now,
                        .duration = std::min(10000.0, std::ceil(usual * std::exp(0.4 * random.normal()))),
                        .cpus = static_cast<double>(1 + random.below(16)),
                        .limit = 10000,
                        .user = "u" + std::to_string(user)});
    }
    return jobs;
}

ScenarioBuilder batchOf(const std::vector<Job>& jobs, std::string strategy, Settings settings = {}) {
    ScenarioBuilder builder(std::move(strategy), std::move(settings));
    builder.endpoint("machine", 32);
    std::ranges::for_each(jobs, [&](const Job& job) { builder.add(job); });
    return builder;
}

double meanEtaError(const Trial& trial) {
    double total = 0;
    for (const Fate& fate : trial.tasks) {
        total += std::abs(toSeconds(fate.eta.value().expected) - fate.finish);
    }
    return total / static_cast<double>(trial.tasks.size());
}

/// One CPU that has learned a 10 s function, and is given five more at 100 s.
ScenarioBuilder fiveQueued(std::string strategy, Settings settings = {}) {
    ScenarioBuilder builder(std::move(strategy), std::move(settings));
    builder.endpoint("one");
    builder.add({.duration = 10});
    for (int i = 0; i < 5; ++i) {
        builder.add({.arrival = 100, .duration = 10, .slo = 25});
    }
    return builder;
}

} // namespace

class ForecastTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void mostStartsAreInsideTheirInterval() {
        for (const char* strategy : {"easy", "auto"}) {
            Trial trial(batchOf(usersJobs(1000), strategy));
            double waiting = 0;
            double inside = 0;
            for (const auto& [at, predicted] : trial.finish().all<TaskPredicted>()) {
                const auto& [expected, low, high] = predicted.start;
                if (predicted.onArrival && !predicted.baseline && expected > timeAt(at)) {
                    QVERIFY(low < expected && expected < high);
                    const Time start = timeAt(trial[predicted.task].start);
                    ++waiting;
                    inside += low <= start && start <= high ? 1 : 0;
                }
            }
            QVERIFY(waiting > 300);
            COMPARE_NEAR(inside / waiting, 0.8, 0.08);
        }
    }

    void aPredictableRunIsPredictedExactly() {
        for (const char* strategy : {"fcfs", "easy", "smallest-eta", "auto"}) {
            for (const char* eta : {"forecast", "formula"}) {
                Trial trial(fiveQueued(strategy, {{"eta", eta}}));
                QVERIFY(!trial.finish()[0].eta);
                for (std::size_t i = 1; i <= 5; ++i) {
                    // The formula of a strategy with one queue leaves out what is running.
                    const bool rough = eta == std::string("formula") && strategy != std::string("smallest-eta");
                    COMPARE_NEAR(toSeconds(trial[i].eta->expected), trial[i].finish, rough ? 10 : 1e-3);
                }
            }
        }
        Trial trial(fiveQueued("easy"));
        QCOMPARE(trial.runUntil(100).all<RunPredicted>().back().second.finish.expected, timeAt(150));
    }

    void requestedRunsTheScheduleAheadOnLimits() {
        const std::vector<Job> jobs{
            {.duration = 5, .cpus = 32, .limit = 100}, {.arrival = 1, .duration = 5, .limit = 50}, {.arrival = 2}};
        Trial trial(batchOf(jobs, "easy", {{"eta", "requested"}}));
        QCOMPARE(trial.finish()[1].eta->expected, timeAt(150));
        QVERIFY(!trial[2].eta);
    }

    void learnedEtasBeatLimitsAndTheirIntervalsHold() {
        const std::vector<Job> jobs = usersJobs(3000);
        Trial learned(batchOf(jobs, "easy"));
        Trial requested(batchOf(jobs, "easy", {{"eta", "requested"}}));
        QVERIFY(meanEtaError(learned.finish()) < meanEtaError(requested.finish()) / 5);
        const auto inside = std::ranges::count_if(learned.tasks, [](const Fate& fate) {
            return toSeconds(fate.eta->low) <= fate.finish && fate.finish <= toSeconds(fate.eta->high);
        });
        COMPARE_NEAR(static_cast<double>(inside) / 3000, 0.8, 0.05);
    }

    void aSecondRunPredictsFromTheFirstsSavedModels() {
        // Both users run the same function, so Delta's predictor cannot tell their tasks apart.
        const Job brief{.duration = 10, .cpus = 32, .limit = 5000, .user = "brief"};
        const Job lengthy{.duration = 900, .cpus = 32, .limit = 5000, .user = "lengthy"};
        Trial first(batchOf({brief, lengthy, brief, lengthy, brief, lengthy, brief, lengthy}, "fcfs"));
        ScenarioBuilder again = batchOf({lengthy, brief}, "auto");
        QCOMPARE(Trial(again).finish()[0].start, 0.0);
        again.scenario.priors.learned = first.finish().state().models->save();
        Trial second(again);
        QCOMPARE(second.finish()[1].start, 0.0);
        COMPARE_NEAR(toSeconds(second[1].eta->expected), 10, 1);
        COMPARE_NEAR(toSeconds(second[0].eta->expected), 910, 10);
    }

    void aPreemptedTaskIsLearnedFromOnceAndWhole() {
        ScenarioBuilder builder("tiresias", {{"first_queue_limit", "30"}, {"restart_cost", "7"}});
        builder.endpoint("gpu").declared.perNode.gpus = Gpus::of(1);
        builder.add({.duration = 100, .gpus = 1});
        builder.add({.arrival = 1, .duration = 5, .function = "other", .gpus = 1});
        Trial trial(builder);
        QCOMPARE(trial.finish()[0].tries.size(), 2U);
        const Task task = trial.run.inputs().task(TaskId(0));
        const Models& models = *trial.state().models;
        QCOMPARE(models.runTimes().resultsFor(task), 1U);
        COMPARE_NEAR(models.predictRunTime(task, GroupId(0), timeAt(1000))->median(), 100, 1e-3);
    }

    void forecastsChangeNoDecision() {
        for (const char* strategy : {"easy++", "smallest-eta", "auto"}) {
            Trial with(batchOf(usersJobs(400), strategy));
            Trial without(batchOf(usersJobs(400), strategy, {{"eta", "off"}}));
            QVERIFY(std::ranges::equal(with.finish().tasks, without.finish().tasks, {}, &Fate::start, &Fate::start));
        }
    }

    void nothingBeforeATimeDependsOnWhatComesAfter() {
        constexpr double cut = 80'000.5;
        for (const StrategyRow& strategy : allStrategies()) {
            std::vector<Job> jobs = usersJobs(400);
            if (whyUnsuited(strategy, batchOf(jobs, strategy.name).inputs())) {
                continue;
            }
            Trial original(batchOf(jobs, strategy.name));
            original.finish();
            for (std::size_t i = 0; i < jobs.size(); ++i) {
                jobs[i].duration += original[i].finish > cut ? 777 : 0;
                jobs[i].arrival += jobs[i].arrival > cut ? static_cast<double>(i % 50) : 0;
            }
            jobs.resize(350);
            Trial altered(batchOf(jobs, strategy.name));
            QVERIFY2(altered.finish().transcript(cut) == original.transcript(cut), strategy.name.c_str());
            QVERIFY(altered.transcript(cut + 5000) != original.transcript(cut + 5000));
        }
    }

    void whatIfTriesChangesWithoutMakingThem() {
        Trial trial(fiveQueued("fcfs"));
        const WhatIfOutcome asItIs = trial.runUntil(100).run.whatIf({})();
        QCOMPARE(asItIs.finish, timeAt(150));
        QCOMPARE(asItIs.deadlineMisses, 3U);
        QCOMPARE(asItIs.meanJct, 30.0);

        RunInputs grown = trial.run.inputs();
        grown.addEndpoint({{.name = "more", .group = "one", .nodes = 4}});
        COMPARE_NEAR(toSeconds(trial.run.whatIf({.catalog = grown.sharedCatalog()})().finish), 110, 0.2);
        QCOMPARE(trial.run.whatIf({.cancelled = {TaskId(5)}})().finish, timeAt(140));
        QCOMPARE(trial.run.whatIf({.outages = {{EndpointId(0), forever}}})().completions.size(), 0U);
        Task extra = grown.task(TaskId(5));
        extra.id = TaskId(6);
        QCOMPARE(trial.run.whatIf({.strategy = &findStrategy("round-robin"), .tasks = {extra}})().finish, timeAt(160));
        QCOMPARE(trial.finish().makespan(), 150.0);
    }

    void aCancelledForecastLeavesTheRunWhole() {
        ScenarioBuilder builder = fiveQueued("fcfs");
        for (int i = 0; i < 5000; ++i) {
            builder.add({.arrival = 100, .duration = 10});
        }
        Trial trial(builder);
        trial.run.cancelForecastsWhen([] { return true; });
        QVERIFY(!trial.runUntil(100)[5000].eta);
        QVERIFY_THROWS_EXCEPTION(ForecastAbandoned, std::ignore = trial.run.whatIf({})());
        QCOMPARE(trial.finish().makespan(), 50150.0);
    }

    void aForecastEndsEvenIfItsStrategyWakesForEver() {
        class Restless : public Cloned<Restless> {
            void admit(const State& /*state*/, const TaskState& /*task*/) override {}
            void withdraw(const State& /*state*/, const TaskState& /*task*/) override {}
            void plan(const State& state, Plan& /*plan*/) override { wake_ = state.now + std::chrono::seconds(1); }
            [[nodiscard]] Time nextWake() const override { return wake_; }

            Time wake_;
        };
        const StrategyRow restless{.make = [](const Settings&) { return std::make_unique<Restless>(); }};
        Trial trial(fiveQueued("fcfs"));
        // Only the task that has started completes.
        QCOMPARE(trial.runUntil(100).run.whatIf({.strategy = &restless})().completions.size(), 1U);
    }

    void autoCutsWaitsWithoutStarvingAnyone() {
        const auto waits = [](const char* strategy) {
            Trial trial(batchOf(usersJobs(3000), strategy, {{"eta", "off"}}));
            std::pair<double, double> totalAndLongest;
            for (const Fate& fate : trial.finish().tasks) {
                totalAndLongest.first += fate.start - fate.arrival;
                totalAndLongest.second = std::max(totalAndLongest.second, fate.start - fate.arrival);
            }
            return totalAndLongest;
        };
        const auto [easyTotal, easyLongest] = waits("easy");
        const auto [total, longest] = waits("auto");
        QVERIFY(total < 0.7 * easyTotal);
        QVERIFY(longest < 1.5 * easyLongest);
    }
};

SIGNALBOX_SUITE(ForecastTest)
#include "forecast_test.moc"
