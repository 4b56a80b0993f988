#include "core/model/errors.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// Starts every task on node 0 with what `give` makes of its request, room or no room.
class Reckless : public Cloned<Reckless> {
public:
    explicit Reckless(Resources (*give)(const Resources&)) : give_(give) {}

    void admit(const State& /*state*/, const TaskState& task) override { waiting_.push_back(task.task.id); }
    void withdraw(const State& /*state*/, const TaskState& /*task*/) override {}
    void plan(const State& state, Plan& plan) override {
        for (const TaskId id : std::exchange(waiting_, {})) {
            plan.start(id, Allocation::on(NodeId(0), give_(state.tasks[id].task.request)), {});
        }
    }

private:
    Resources (*give_)(const Resources&);
    std::vector<TaskId> waiting_;
};

} // namespace

class SchedulerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aTaskEndingExactlyOnItsLimitCompletes() {
        ScenarioBuilder builder("fcfs");
        builder.endpoint("machine", 2);
        builder.add({.duration = 10, .limit = 10});
        builder.add({.duration = 10.000001, .limit = 10});
        Trial trial(builder);
        QCOMPARE(trial.finish()[0].outcome, Outcome::Completed);
        QCOMPARE(trial[1].tries[0].exit, Exit::TimedOut);
        QCOMPARE(trial[1].finish, 10.0);
    }

    void aFailureIsRetriedAndThenCancelsWhatDependsOnIt() {
        ScenarioBuilder builder("easy", {{"retries", "2"}});
        builder.endpoint("machine");
        const TaskId broken = builder.add({.exitCode = 3});
        const TaskId child = builder.add({.detail = {.after = {broken}}});
        const TaskId lateGrandchild = builder.add({.arrival = 50, .detail = {.after = {child}}});
        Trial trial(builder);
        QCOMPARE(trial.finish()[broken].tries.size(), 3U);
        QCOMPARE(trial[broken].outcome, Outcome::Failed);
        QCOMPARE(trial[child].reason, (EndReason{.cause = EndCause::DependencyFailed, .other = broken}));
        QCOMPARE(trial[lateGrandchild].outcome, Outcome::Cancelled);
    }

    void aDependencyMayArriveLater() {
        ScenarioBuilder builder("smallest-eta");
        builder.endpoint("machine");
        builder.add({.detail = {.after = {TaskId(1), TaskId(1)}}});
        builder.add({.arrival = 5, .duration = 2});
        QCOMPARE(Trial(builder).finish()[0].start, 7.0);
    }

    void whatCouldNeverRunIsRejectedWithTheReason() {
        ScenarioBuilder builder("easy");
        builder.endpoint("machine", 4).declared.nodes = 2;
        builder.add({.cpus = 9});
        builder.add({.gpus = 1});
        builder.add({.partition = "nowhere"});
        builder.add({.cpus = 8});
        const auto refused = tasksThatNeverRun(findStrategy("easy"), builder.inputs());
        QCOMPARE(refused.size(), 3U);
        Trial trial(builder);
        QCOMPARE(trial.finish().count(Outcome::Rejected), 3U);
        QCOMPARE(trial[0].reason, (EndReason{EndCause::TooLarge, Resource::Cpu}));
        QCOMPARE(trial[1].reason, (EndReason{EndCause::TooLarge, Resource::Gpu}));
        QCOMPARE(trial[2].reason.cause, EndCause::NoSuchPartition);
    }

    void aWideTaskSpansUnlikeNodesOfOnePartition() {
        for (const char* strategy : {"fcfs", "smallest-eta"}) {
            ScenarioBuilder builder(strategy);
            builder.endpoint("small", 2).declared.partitions = {"main"};
            builder.endpoint("large", 6, 0.5).declared.partitions = {"main"};
            builder.add({.duration = 10, .cpus = 7, .memory = 700});
            builder.add({.duration = 10, .cpus = 3, .nodes = 2});
            Trial trial(builder);
            const Allocation& fewest = trial.finish()[0].tries[0].allocation;
            QCOMPARE(fewest.shares[0].held.cpus, Cpus::of(6));
            QCOMPARE(fewest.shares[1].held.memory, mebibytes(100));
            QCOMPARE(trial[0].finish, 20.0);
            QCOMPARE(trial[1].tries[0].allocation.shares[0].held.cpus, Cpus::of(2));
        }
    }

    void aDeadEndpointsWorkMovesUnlessItMayNotRunTwice() {
        ScenarioBuilder builder("round-robin");
        builder.endpoint("doomed", 2).truth.outages = {{timeAt(5)}};
        builder.endpoint("sound", 9);
        for (int i = 0; i < 5; ++i) {
            builder.add({.duration = 10, .repeatable = i == 0});
        }
        Trial trial(builder);
        trial.finish();
        COMPARE_NEAR(trial[0].finish, 90, 1e-3);
        QCOMPARE(trial[2].outcome, Outcome::Lost);
        QCOMPARE(trial[2].tries.size(), 1U);
        QCOMPARE(trial[4].tries[0].exit, Exit::Withdrawn);
        QCOMPARE(trial[4].outcome, Outcome::Completed);
    }

    void oneBadHostCannotEatASweep() {
        ScenarioBuilder builder("first-fit");
        builder.endpoint("bad");
        builder.endpoint("good");
        for (int i = 0; i < 50; ++i) {
            builder.add({});
        }
        const RunInputs inputs = builder.inputs();
        Scheduler scheduler = Trial(inputs).scheduler();
        for (std::size_t i = 0; i < inputs.taskCount(); ++i) {
            scheduler.submit(inputs.task(TaskId(i)));
        }
        for (scheduler.pass(); !scheduler.commands().empty(); scheduler.pass()) {
            for (const Command& command : std::exchange(scheduler.commands(), {})) {
                if (const auto& launch = std::get<Launch>(command); launch.endpoint == EndpointId(0)) {
                    scheduler.report(Exited{launch.attempt, Exit::Failed, 1});
                }
            }
        }
        QCOMPARE(scheduler.state().tasks.size(), 45U);
        QCOMPARE(scheduler.state().endpoints[EndpointId(0)].service, Service::Quarantined);
    }

    void roomIsFreeOnlyOnAConfirmedExit() {
        ScenarioBuilder builder("fcfs");
        builder.endpoint("one");
        builder.add({.duration = 100});
        builder.add({});
        Scheduler scheduler = Trial(builder).runUntil(0).scheduler();
        QVERIFY(scheduler.cancel(TaskId(0)));
        scheduler.pass();
        QCOMPARE(scheduler.commands().size(), 1U);
        scheduler.report(Exited{std::get<Stop>(scheduler.commands()[0]).attempt, Exit::Cancelled});
        scheduler.pass();
        QCOMPARE(std::get<Launch>(scheduler.commands().back()).attempt.task, TaskId(1));
    }

    void aCopyGoesItsOwnWay() {
        ScenarioBuilder builder("easy");
        builder.endpoint("one");
        builder.add({.duration = 100});
        builder.add({});
        Trial trial(builder);
        Scheduler copy = trial.runUntil(0).scheduler();
        copy.report(Exited{{TaskId(0), 1}, Exit::Succeeded, 0, fromSeconds(1)});
        copy.pass();
        QVERIFY(!trial.state().models->runTime(trial.run.inputs().task(TaskId(0)), GroupId(0)));
        QCOMPARE(trial.finish()[1].start, 100.0);
    }

    void anInvalidPlanIsRefusedWhole() {
        ScenarioBuilder builder("fcfs");
        builder.endpoint("one");
        builder.add({});
        builder.add({});
        for (const auto give :
             {+[](const Resources& request) { return request; }, +[](const Resources&) { return Resources{}; }}) {
            const StrategyRow row{.make = [give](const Settings&) { return std::make_unique<Reckless>(give); }};
            Simulation simulation(builder.inputs(), row);
            QVERIFY_THROWS_EXCEPTION(InvalidPlan, simulation.step());
            QVERIFY(simulation.driver().scheduler().commands().empty());
        }
    }

    void theStrategyCanChangeMidRun() {
        ScenarioBuilder builder("fastest-endpoint");
        builder.endpoint("fast", 1, 1.25);
        builder.endpoint("slow");
        for (int i = 0; i < 20; ++i) {
            builder.add({.duration = 10});
        }
        const double unchanged = Trial(builder).finish().makespan();
        Trial trial(builder);
        trial.runUntil(10).run.simulation().driver().setStrategy(findStrategy("easy"), {});
        QCOMPARE(trial.finish().count(Outcome::Completed), 20U);
        QCOMPARE(unchanged, 152.0);
        QCOMPARE(trial.makespan(), 90.0);
    }

    void everyStrategyMeetsTheSameLuck() {
        std::vector<std::vector<double>> lengths;
        for (const char* strategy : {"fcfs", "round-robin"}) {
            ScenarioBuilder builder(strategy, {{"noise", "0.5"}, {"straggler_rate", "0.2"}});
            builder.endpoint("a");
            builder.endpoint("b");
            for (int i = 0; i < 20; ++i) {
                builder.add({.duration = 10});
            }
            Trial trial(builder);
            std::ranges::transform(trial.finish().tasks, std::back_inserter(lengths.emplace_back()),
                                   [](const Fate& fate) { return std::round((fate.finish - fate.start) * 1e3); });
        }
        QCOMPARE(lengths[0], lengths[1]);
        QVERIFY(std::ranges::max(lengths[0]) > 3 * std::ranges::min(lengths[0]));
    }

    void aRunThatCannotStartSaysWhy() {
        ScenarioBuilder builder("easy");
        builder.add({.duration = -1});
        QVERIFY_THROWS_EXCEPTION(InputError, Trial{builder});
        builder.endpoint("machine");
        QVERIFY_THROWS_EXCEPTION(InputError, Trial{builder});
        builder.function("work").truth.duration = fromSeconds(4);
        QCOMPARE(Trial(builder).finish().makespan(), 4.0);
        QCOMPARE(findStrategy("RR").name, "round-robin");
        QVERIFY_THROWS_EXCEPTION(InputError, findStrategy("eazy"));
    }
};

SIGNALBOX_SUITE(SchedulerTest)
#include "scheduler_test.moc"
