// When the scheduler asks for pilots, what it puts in them, and what their ends mean for tasks.

#include "core/engine/scheduler.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

namespace {

/// Nodes of 4 CPUs, whose pilots wait 30 s in the queue.
ScenarioBuilder cluster(const PilotSpec& pilot, std::string strategy = "auto", Settings settings = {}) {
    ScenarioBuilder builder(std::move(strategy), std::move(settings));
    Endpoint& endpoint = builder.endpoint("hpc", 4).declared;
    endpoint.access.backend = backendNamed("slurm");
    endpoint.access.pilot = pilot;
    endpoint.launchTime = 30s;
    return builder;
}

void addMany(ScenarioBuilder& builder, int count, const Job& job) {
    for (int i = 0; i < count; ++i) {
        builder.add(job);
    }
}

std::vector<double> timesOf(const Trial& trial, PilotPhase phase) {
    std::vector<double> times;
    for (const auto& [time, change] : trial.all<PilotChanged>()) {
        if (change.phase == phase) {
            times.push_back(time);
        }
    }
    return times;
}

std::size_t evictionsIn(const Trial& trial) {
    return static_cast<std::size_t>(std::ranges::count(trial.all<AttemptEnded>(), Exit::Evicted,
                                                       [](const auto& timed) { return timed.second.exit; }));
}

/// A scheduler whose batch system is the test.
class ByHand {
public:
    explicit ByHand(const ScenarioBuilder& builder)
        : inputs_(builder.inputs()),
          scheduler(inputs_.sharedCatalog(), findStrategy("fcfs"), inputs_.scenario().settings, {}, 1, Time()) {
        for (std::size_t index = 0; index < inputs_.taskCount(); ++index) {
            scheduler.submit(inputs_.task(TaskId(index)));
        }
    }

    /// Returns the commands of one kind that the reports lead to.
    template <typename Kind>
    std::vector<Kind> at(double seconds, const std::vector<Report>& reports = {}) {
        scheduler.advance(timeAt(seconds));
        std::ranges::for_each(reports, [&](const Report& report) { scheduler.report(report); });
        scheduler.pass();
        std::vector<Kind> found;
        for (const Command& command : std::exchange(scheduler.commands(), {})) {
            if (const auto* wanted = std::get_if<Kind>(&command)) {
                found.push_back(*wanted);
            }
        }
        return found;
    }

private:
    RunInputs inputs_;

public:
    Scheduler scheduler;
};

const Heard heard{EndpointId(0)};

PilotChanged running(std::size_t berth, double until) {
    return {.endpoint = EndpointId(0), .berth = BerthId(berth), .phase = PilotPhase::Running, .until = timeAt(until)};
}

PilotChanged ended(std::size_t berth, PilotEnd why) {
    return {.endpoint = EndpointId(0), .berth = BerthId(berth), .phase = PilotPhase::Ended, .end = why};
}

} // namespace

class PilotsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void asksForAsManyAsTheWorkFills() {
        for (const auto& [tasks, pilots] : {std::pair(1, 1), {4, 1}, {5, 2}, {100, 4}}) {
            ScenarioBuilder builder = cluster({});
            addMany(builder, tasks, {.duration = 10});
            Trial trial(builder);
            trial.finish();
            QCOMPARE(std::ssize(timesOf(trial, PilotPhase::Pending)), pilots);
            QCOMPARE(trial.makespan(), 30 + 10 * std::ceil(tasks / 16.0));
            QCOMPARE(timesOf(trial, PilotPhase::Ended),
                     std::vector(static_cast<std::size_t>(pilots), trial.makespan()));
            QCOMPARE(trial[0].waits.front().cause, WaitCause::Pilot);
        }
    }

    void everyStrategyKeepsWithinThePilotsTime() {
        for (const StrategyRow& strategy : allStrategies()) {
            ScenarioBuilder builder = cluster({.time = 100s, .max = 2}, strategy.name);
            addMany(builder, 100, {.duration = 17});
            if (whyUnsuited(strategy, builder.inputs())) {
                continue;
            }
            Trial trial(builder);
            trial.finish();
            QVERIFY2(trial.count(Outcome::Completed) == 100 && evictionsIn(trial) == 0, strategy.name.c_str());
            // Each pilot holds 20, and is replaced once it has no time for more.
            QVERIFY2(timesOf(trial, PilotPhase::Running).size() <= 6, strategy.name.c_str());
        }
    }

    void asksForNoneThatWouldStandEmpty() {
        ScenarioBuilder builder = cluster({}, "fcfs");
        const TaskId first = builder.add({.duration = 500});
        addMany(builder, 40, {.duration = 1, .detail = {.after = {first}}});
        const TaskId huge = builder.add({.cpus = 6});
        builder.add({.arrival = 100, .duration = 5, .cpus = 3});
        Trial trial(builder);
        QCOMPARE(timesOf(trial.runUntil(500), PilotPhase::Pending), std::vector{0.0});
        QCOMPARE(trial[huge].reason.cause, EndCause::TooLarge);
        QCOMPARE(trial.finish().count(Outcome::Completed), 42);
    }

    void aWideTaskStaysInOnePilot() {
        ScenarioBuilder builder = cluster({.nodes = 2, .max = 2}, "fcfs");
        builder.add({.duration = 10, .cpus = 4});
        builder.add({.duration = 10, .cpus = 8});
        Trial trial(builder);
        const auto& shares = trial.finish()[1].tries.back().allocation.shares;
        QCOMPARE(shares.size(), 2);
        QCOMPARE(shares[0].node.index() / 2, shares[1].node.index() / 2);
    }

    void anIdlePilotEndsAndAnotherComes() {
        ScenarioBuilder builder = cluster({.idle = 20s});
        builder.add({.duration = 10});
        builder.add({.arrival = 50, .duration = 10});
        builder.add({.arrival = 200, .duration = 10});
        Trial trial(builder);
        QCOMPARE(timesOf(trial.finish(), PilotPhase::Ended), (std::vector{80.0, 240.0}));
    }

    void aTaskThatOutlastsItsPilotRunsAgainInANewOne() {
        ScenarioBuilder builder = cluster({.time = 100s, .max = 1}, "fcfs");
        addMany(builder, 20, {.duration = 10});
        const TaskId late = builder.add({.duration = 70});
        Trial trial(builder);
        const Fate& fate = trial.finish()[late];
        QCOMPARE(fate.outcome, Outcome::Completed);
        QCOMPARE(fate.tries.size(), 2);
        QCOMPARE(fate.tries[0].exit, Exit::Evicted);
        QCOMPARE(fate.tries[1].start, 160);
    }

    void aTaskLongerThanAnyPilotFailsInItsSecond() {
        ScenarioBuilder builder = cluster({.time = 100s});
        builder.add({.duration = 500, .limit = 1000});
        Trial trial(builder);
        QCOMPARE(trial.finish()[0].reason.cause, EndCause::OutlastsPilots);
        QCOMPARE(timesOf(trial, PilotPhase::Pending).size(), 2);
    }

    void preemptionCostsNoRetryButIsBounded() {
        ScenarioBuilder builder = cluster({.max = 1}, "fcfs");
        builder.add({});
        builder.add({.repeatable = false});
        ByHand run(builder);
        run.at<StartPilot>(0, {heard});
        std::vector<std::size_t> launches;
        for (int round = 1; round <= 11; ++round) {
            const std::vector<Launch> sent = run.at<Launch>(10.0 * round, {running(0, 5000)});
            launches.push_back(sent.size());
            std::vector<Report> reports{ended(0, PilotEnd::Interrupted)};
            for (const Launch& launch : sent) {
                reports.emplace_back(Exited{launch.attempt, Exit::Evicted});
            }
            run.at<StartPilot>(10.0 * round + 5, reports);
        }
        QCOMPARE(launches, (std::vector<std::size_t>{2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0}));
    }

    void failuresBackOffAndNeverForGood() {
        ScenarioBuilder builder = cluster({}, "fcfs");
        addMany(builder, 16, {});
        ByHand run(builder);
        QCOMPARE(run.at<StartPilot>(0).size(), 0); // It may still have pilots of an earlier console.
        QCOMPARE(run.at<StartPilot>(1, {heard}).size(), 4);
        const auto failed = [](std::size_t berth) { return ended(berth, PilotEnd::Failed); };
        QCOMPARE(run.at<StartPilot>(2, {failed(0), failed(1), failed(2), failed(3)}).size(), 0);
        double now = 2;
        for (const double pause : {2, 10, 60, 300, 900, 1800, 3600, 3600}) {
            QCOMPARE(run.at<StartPilot>(now + pause - 1).size(), 0);
            now += pause;
            QCOMPARE(run.scheduler.nextWake(), timeAt(now));
            QCOMPARE(run.at<StartPilot>(now).size(), 1);
            QCOMPARE(run.at<StartPilot>(now, {failed(0)}).size(), 0);
        }
        now += 3600;
        QCOMPARE(run.at<StartPilot>(now).size(), 1);
        QCOMPARE(run.at<StartPilot>(now + 1, {running(0, now + 3600)}).size(), 3);
    }

    void aPausedRunLetsItsPilotsGo() {
        ScenarioBuilder builder = cluster({.max = 1}, "fcfs");
        builder.add({});
        ByHand run(builder);
        run.at<StartPilot>(0, {heard});
        run.scheduler.setPaused(true);
        QCOMPARE(run.at<Launch>(10, {running(0, 3600)}).size(), 0);
        QCOMPARE(run.scheduler.nextWake(), timeAt(70));
        QCOMPARE(run.at<EndPilot>(70).size(), 1);
    }

    void forecastsCountTheWaitForEachPilot() {
        ScenarioBuilder builder = cluster({.time = 100s, .max = 1}, "fcfs", {{"eta", "forecast"}});
        addMany(builder, 60, {.duration = 20});
        const TaskId last = builder.add({.arrival = 80, .duration = 20});
        Trial trial(builder);
        const Fate& fate = trial.finish()[last];
        QVERIFY(fate.finish > 400);
        QVERIFY(std::abs(toSeconds(fate.eta->expected) - fate.finish) < 25);
    }

    void aTotalIsSharedEvenlyAmongTheFewestPilots() {
        const Endpoint endpoint =
            withBerths({.perNode = {Cpus::of(8)}, .access = {.pilot = {{.totalCpus = Cpus::of(12)}}}});
        QCOMPARE(endpoint.nodes, 2);
        QCOMPARE(endpoint.perNode.cpus, Cpus::of(6));
        QVERIFY(withBerths(endpoint) == endpoint);
    }

    void haltingStartsNothingMoreAndLetsTheRunningEnd() {
        ScenarioBuilder builder("fcfs", {{"halt_after", "2"}, {"quarantine_after", "0"}});
        builder.endpoint("here", 2);
        builder.add({.duration = 50});
        addMany(builder, 5, {.duration = 10, .exitCode = 1});
        builder.add({.arrival = 30});
        Trial trial(builder);
        QCOMPARE(trial.finish().count(Outcome::Failed), 2);
        QCOMPARE(trial[0].outcome, Outcome::Completed);
        QCOMPARE(std::ranges::count(trial.tasks, EndCause::Halted, [](const Fate& fate) { return fate.reason.cause; }),
                 4);
    }

    void aSimulationEndsWhenPilotsWaitBehindATaskThatCanNeverStart() {
        for (const bool forGood : {true, false}) {
            ScenarioBuilder builder = cluster({.time = 10min, .max = 1}, "fcfs");
            builder.endpoint("a", 8).declared.partitions = {"both"};
            EndpointEntry& mortal = builder.endpoint("b", 8);
            mortal.declared.partitions = {"both"};
            mortal.truth.outages = {{timeAt(5), forGood ? forever : 24h}};
            // Its fate is unknown once b is dead, and it keeps its share of a.
            builder.add({.duration = 100, .cpus = 16, .nodes = 2, .repeatable = false});
            builder.add({.arrival = 1, .duration = 10, .cpus = 8});
            builder.add({.arrival = 2, .duration = 10});
            Trial trial(builder);
            QVERIFY(trial.runUntil(48 * 3600).run.done());
            QVERIFY(timesOf(trial, PilotPhase::Pending).size() >= 8);
            QCOMPARE(trial[2].outcome == Outcome::Completed, !forGood);
        }
    }
};

SIGNALBOX_SUITE(PilotsTest)
#include "pilots_test.moc"
