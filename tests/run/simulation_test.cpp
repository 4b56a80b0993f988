#include "core/formats/demos.h"
#include "core/run/sessions.h"
#include "tests/run/scenarios.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <SQLiteCpp/Database.h>

using namespace signalbox;
using namespace signalbox::test;

namespace {

constexpr std::chrono::minutes patience{2};

SnapshotPtr finishAtOnce(RunHandle& run) {
    run.send(request::SetSpeed{request::SetSpeed::fastest});
    run.send(request::Resume{});
    run.waitUntilOver(patience);
    return run.snapshot();
}

/// Paused with the first task running.
RunHandlePtr begun(Scenario scenario, RecordOptions record = {}) {
    RunHandlePtr run = startSimulation(std::move(scenario), {.record = std::move(record), .paused = true});
    run->send(request::Step{}).get();
    return run;
}

AddedTasks oneMoreTask() {
    auto tasks = std::make_shared<Workload>();
    tasks->add({.function = tasks->functions.intern("g"), .arrival = timeAt(1), .truth = {fromSeconds(3)}}, "extra");
    return {tasks};
}

} // namespace

class SimulationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void stepsOneInstantAtATime() {
        const RunHandlePtr run = begun(fourInARow());
        QCOMPARE(run->snapshot()->totals.tasks, (TaskCounts{.total = 4, .waiting = 3, .running = 1}));
        run->send(request::Step{}).get();
        QCOMPARE(run->snapshot()->now, timeAt(10));
        QCOMPARE(run->status().state, RunState::Paused);
        QVERIFY(run->accepts(request::Resume{}) && !run->accepts(request::Pause{}));
        QCOMPARE(finishAtOnce(*run)->totals.makespan, 40.0);
        QCOMPARE(run->status().state, RunState::Finished);
        QVERIFY_THROWS_EXCEPTION(InputError, run->send(request::Step{}).get());
    }

    void resultsDoNotDependOnSpeedOrPauses() {
        const Scenario scenario = findDemo("outage").scenario();
        const RunHandlePtr run = startSimulation(scenario, {.speed = 1000});
        std::atomic<int> frames = 0;
        run->setListener([&] { ++frames; });
        QTRY_VERIFY_WITH_TIMEOUT(frames > 2 || !run->status().active(), 60'000);
        run->setListener({});
        run->send(request::Pause{});
        run->send(request::Step{});
        QCOMPARE(everythingOf(*finishAtOnce(*run)), everythingOf(*simulateToEnd(scenario).snapshot));
    }

    void theClockFollowsTheSpeed() {
        const auto began = std::chrono::steady_clock::now();
        const RunHandlePtr run = startSimulation(fourInARow(), {.speed = 200});
        QVERIFY(run->waitUntilOver(patience));
        QVERIFY(std::chrono::steady_clock::now() - began >= std::chrono::milliseconds(200));
    }

    void cancelsRetriesAndRefuses() {
        const RunHandlePtr run = begun(fourInARow());
        run->send(request::CancelTask{TaskId(0)}).get();
        QCOMPARE(run->snapshot()->tasks[0].phase, TaskPhase::Cancelled);
        QCOMPARE(run->snapshot()->tasks[1].phase, TaskPhase::Running);
        QVERIFY_THROWS_EXCEPTION(InputError, run->send(request::CancelTask{TaskId(0)}).get());
        QVERIFY_THROWS_EXCEPTION(InputError, run->send(request::RetryTask{TaskId(9)}).get());
        QVERIFY_THROWS_EXCEPTION(InputError, run->send(request::SetBlocked{EndpointId(0), FunctionId(0)}).get());
        QVERIFY_THROWS_EXCEPTION(InputError, run->send(request::ChangeStrategy{"nonesuch"}).get());
        run->send(request::RetryTask{TaskId(0)}).get();
        const SnapshotPtr last = finishAtOnce(*run);
        QCOMPARE(last->totals.tasks, (TaskCounts{.total = 4, .completed = 4}));
        QCOMPARE(last->tasks[0].attempts, 2U);
        QCOMPARE(std::ranges::count(last->log, LogLevel::Warning, &LogEntry::level), 4);
    }

    void changesMadeOnTheWayAreSaved() {
        const Scratch scratch;
        const RunHandlePtr run = begun(fourInARow(), {.session = scratch.path("s")});
        run->send(request::AddEndpoint{{{.name = "spare"}}}).get();
        QCOMPARE(run->snapshot()->totals.tasks.running, 2U);
        QVERIFY_THROWS_EXCEPTION(InputError, run->send(request::AddEndpoint{{{.name = "spare"}}}).get());
        run->send(request::SetService{EndpointId(0), Service::Draining}).get();
        run->send(request::ChangeStrategy{"first-fit"}).get();
        run->send(request::Step{}).get();
        run->send(request::SubmitTasks{oneMoreTask()}).get();
        const SnapshotPtr last = finishAtOnce(*run);
        QCOMPARE(last->strategy, "first-fit");
        QCOMPARE(last->tasks[4].arrival, timeAt(11));
        QCOMPARE(last->totals.makespan, 33.0);
        QVERIFY(!SessionWriter::isLocked(scratch.path("s")));
        QCOMPARE(everythingOf(*loadSavedRun(scratch.path("s")).snapshot), everythingOf(*last));
        const Scenario again = scenarioOf(last->inputs);
        QCOMPARE(again.endpoints.size(), 2U);
        QCOMPARE(again.workload->name(TaskId(4)), "extra");
    }

    void aBrokenEndpointHasAnOutage() {
        Scenario scenario = fourInARow();
        scenario.settings["heartbeat_timeout"] = "5s";
        const RunHandlePtr run = begun(scenario);
        run->send(request::BreakEndpoint{EndpointId(0), fromSeconds(100)}).get();
        const SnapshotPtr last = finishAtOnce(*run);
        QCOMPARE(last->outages.size(), 1U);
        QCOMPARE(last->outages[0].to, timeAt(100));
        QCOMPARE(last->totals.makespan, 140.0);
    }

    void stoppingOrDroppingTheHandleSavesWhatThereIs() {
        const Scratch scratch;
        const RunHandlePtr run = begun(fourInARow(), {.session = scratch.path("s")});
        run->send(request::Step{});
        run->send(request::StopRun{}).get();
        QCOMPARE(run->status().state, RunState::Stopped);
        begun(fourInARow(), {.session = scratch.path("s")});
        const std::vector<SavedRun> runs = SessionReader(scratch.path("s")).runs();
        QCOMPARE(runs[0].totals.tasks, (TaskCounts{.total = 4, .completed = 1, .cancelled = 3}));
        QCOMPARE(runs[1].info.progress, RunProgress::Stopped);
    }

    void whatIfLeavesTheRunAlone() {
        const RunHandlePtr run = begun(fourInARow());
        run->send(request::Step{}).get();
        const WhatIfAnswer answer = run->whatIf({request::AddEndpoint{{{.name = "spare", .group = "lab"}}}}).get();
        QCOMPARE(answer.at, timeAt(10));
        QCOMPARE(answer.current.tasks, 3U);
        COMPARE_NEAR(toSeconds(answer.current.finish), 40, 3);
        COMPARE_NEAR(toSeconds(answer.changed.finish), 30, 3);
        QCOMPARE(answer.changed.unfinished.points().back().low, 0.0);
        QVERIFY_THROWS_EXCEPTION(InputError, run->whatIf({request::Pause{}}).get());
        QCOMPARE(everythingOf(*finishAtOnce(*run)), everythingOf(*simulateToEnd(fourInARow()).snapshot));
    }

    void aSavedRunReopensAndScrubs() {
        const Scratch scratch;
        const Scenario scenario = scenarioOfYaml(R"(
strategy: first-fit
settings: {eta: requested}
endpoints: [{name: lab, nodes: 4, cpus: 3}]
generate: {count: 20000, every: 1s, mix: [{function: f, duration: exponential(10s), time_limit: 1h}]}
)");
        simulateToEnd(scenario, {.session = scratch.path("s"), .depth = Depth::Totals});
        const SnapshotPtr first = simulateToEnd(scenario).snapshot;
        COMPARE_NEAR(SQLite::Database(scratch.path("s").string())
                         .execAndGet("SELECT total(finish_s - arrival_s) FROM tasks")
                         .getDouble(),
                     first->totals.jct->mean * 20'000, 1e-3);
        const RunHandlePtr run = openSavedRun(scratch.path("s"));
        QCOMPARE(run->snapshot()->totals, first->totals);
        QVERIFY(run->waitUntilOver(patience));
        QCOMPARE(run->status().state, RunState::Finished);
        QCOMPARE(run->snapshot()->totals, first->totals);
        for (const double seconds : {15'000.0, 15'001.5, 19'000.0, 20.0, 9'000.0, -1.0}) {
            const Time time = timeAt(seconds);
            const SnapshotPtr then = run->snapshotAt(time);
            const auto by = [&](Time TaskRecord::* moment) {
                return static_cast<std::size_t>(
                    std::ranges::count_if(first->tasks, [&](const TaskRecord& task) { return task.*moment <= time; }));
            };
            QCOMPARE(then->totals.tasks.completed, by(&TaskRecord::finish));
            QCOMPARE(then->totals.tasks.running, by(&TaskRecord::sent) - by(&TaskRecord::finish));
        }
    }

    void everyDemoCompletes() {
        for (const Demo& demo : allDemos()) {
            const Totals totals = simulateToEnd(demo.scenario(), {.depth = Depth::Totals}).snapshot->totals;
            QVERIFY2(totals.tasks.completed == totals.tasks.total, demo.name.c_str());
            const double secondsToWatch = *totals.makespan / demo.speed;
            QVERIFY2(secondsToWatch > 15 && secondsToWatch < 120, demo.name.c_str());
        }
        const SnapshotPtr outage = simulateToEnd(findDemo("outage").scenario()).snapshot;
        QVERIFY(outage->totals.attempts.backupsWon > 0 && outage->outages.size() == 1);
    }
};

SIGNALBOX_SUITE(SimulationTest)
#include "simulation_test.moc"
