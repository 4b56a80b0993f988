#include "core/formats/load.h"
#include "core/model/trainer_measured.h"
#include "core/predict/models.h"
#include "core/run/sessions.h"
#include "tests/run/scenarios.h"
#include "tests/support/files.h"
#include "tests/support/script.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

TaskRow comingAfter(std::vector<TaskId> others) {
    return {.detail = std::make_shared<TaskDetail>(TaskDetail{.after = std::move(others)})};
}

/// `good` completes, `bad` fails, `child` waits on both, and `dropped` is cancelled.
Script nightOfWork() {
    Script script;
    script.endpoint({.name = "lab", .perNode = {Cpus::of(2)}});
    script.scenario.endpoints[0].truth.speed = 2;
    const TaskId good = script.arrive(100, {}, "f", "good");
    const TaskId bad = script.arrive(101, {}, "f", "bad");
    script.run(good, 102, 107);
    script.run(bad, 103, 106, 1, 1);
    script.at(106, TaskEnded{script.arrive(104, comingAfter({good, bad}), "f", "child"),
                             Outcome::Cancelled,
                             0,
                             {EndCause::DependencyFailed}});
    script.at(108, TaskEnded{script.arrive(105, {}, "f", "dropped"), Outcome::Cancelled, 0, {EndCause::Operator}});
    return script;
}

/// On one GPU, a job that mostly reads runs for 101 steps of a second, and is stopped once for one that mostly
/// computes.
Script twoTrainers() {
    Script script;
    script.endpoint({.name = "lab", .perNode = {.cpus = Cpus::of(2), .gpus = Gpus::of(1)}});
    const auto attempt = [&](AttemptId id, double from, double to, std::size_t busyStage, Exit exit) {
        script.start(from, id, Allocation::on(NodeId(0), {.cpus = Cpus::of(1), .gpus = Gpus::of(1)}));
        TrainerMeasured measured{.attempt = id, .resumed = id.number > 1, .stepsPerSecond = 1};
        measured.startup = fromSeconds(measured.resumed ? 5 : 3);
        measured.checkpoint = fromSeconds(exit == Exit::Preempted ? 2.5 : 0);
        measured.profile = {std::vector<Duration>(4), fromSeconds(1)};
        measured.profile.stages[busyStage] = fromSeconds(0.95);
        script.at(to, sampleOf(measured));
        exit == Exit::Preempted ? script.at(to, AttemptEnded{id, exit}) : script.finish(to, id);
    };
    const TaskId reader = script.arrive(0, {.gpus = Gpus::of(1)}, "reader");
    const TaskId cruncher = script.arrive(0, {.gpus = Gpus::of(1)}, "cruncher");
    attempt({reader, 1}, 0, 14, 0, Exit::Preempted);
    attempt({cruncher, 1}, 14, 76, 2, Exit::Succeeded);
    attempt({reader, 2}, 76, 171, 0, Exit::Succeeded);
    return script;
}

SnapshotPtr recordedLive(const Script& script) {
    Recorder recorder(RunInputs(script.scenario, Mode::Live), {});
    recorder.record(script.events());
    return recorder.finish(RunProgress::Finished);
}

} // namespace

class RerunTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void takesTheChosenTasksAndThoseThatWaitedOnThem() {
        const Scenario again = rerunScenario(*recordedLive(nightOfWork()), std::array{Outcome::Failed});
        const Workload& tasks = *again.workload;
        QCOMPARE(tasks.size(), 2U);
        QCOMPARE(tasks.name(TaskId(0)) + tasks.name(TaskId(1)), "badchild");
        QCOMPARE(tasks.rows()[TaskId(0)].arrival, timeAt(0));
        QCOMPARE(tasks.rows()[TaskId(1)].detail->after, std::vector{TaskId(0)});
    }

    void aMendedListRunsWhatChangedAndWhatFollowsIt() {
        const auto tasksOf = [](const std::string& rows) {
            return loadScenario({.scenarioText = "tasks: [" + rows + "]", .mode = Mode::Live}).scenario;
        };
        const std::string same = "{id: a, command: fetch}, {id: c, command: plot, after: b}, ";
        const RunInputs first(tasksOf(same + "{id: b, command: 'fit {n}', n: 1, after: a}, 'log {id}', tick, tick"),
                              Mode::Live);
        Recorder recorder(first, {});
        for (std::size_t index = 0; index < first.taskCount(); ++index) {
            recorder.record(std::array{Event{Time(), TaskArrived{TaskId(index)}},
                                       Event{Time(), TaskEnded{TaskId(index), Outcome::Completed, 0, {}}}});
        }
        const RunInputs mended(
            tasksOf(same + "{id: b, command: 'fit {n}', n: 2, after: a}, tick, 'log {id}', tick, tick"), Mode::Live);
        const Scenario again =
            editedRerunScenario(*recorder.finish(RunProgress::Finished), mended, std::array{Outcome::Failed});
        std::string names;
        for (const TaskId id : again.workload->rows().ids()) {
            names += again.workload->name(id);
        }
        QCOMPARE(names, "cb57");
        QCOMPARE(again.completedEarlier.size(), 3U);
    }

    void aLiveRunReplaysAsATrace() {
        Scenario trace = replayScenario(*recordedLive(nightOfWork()));
        trace.strategy = "fcfs";
        const SnapshotPtr replay = simulateToEnd(trace).snapshot;
        QCOMPARE(replay->totals.tasks.completed, 2U);
        QCOMPARE(replay->tasks[0].ran, fromSeconds(5));
        QCOMPARE(replay->tasks[1].ran, fromSeconds(3));
        QCOMPARE(distanceFromRecording(*replay)->meanAbsStartError, 2.0);
    }

    void trainersReplayAsAModelOfWhatTheyMeasured() {
        const SnapshotPtr live = recordedLive(twoTrainers());
        QCOMPARE(live->totals.attempts.startupSeconds, 2.5 + 5);
        std::vector<std::string> notes;
        Scenario trace = replayScenario(*live, &notes);
        QVERIFY(trace.name.contains("model") && notes.size() == 2);
        // The first step of a start, and half a step of a stop, are work.
        QCOMPARE(trace.functions.at(0).declared.startup, std::vector{fromSeconds(2)});
        QCOMPARE(trace.functions.at(0).declared.restart, std::optional(fromSeconds(4 + 2)));
        QCOMPARE(trace.workload->rows()[TaskId(0)].truth.duration, fromSeconds(101));

        const auto makespanUnder = [&](const char* strategy) {
            trace.strategy = strategy;
            return simulateToEnd(trace).snapshot->totals.makespan.value();
        };
        QCOMPARE(makespanUnder("fcfs"), 171.0 - 6); // As it was, but for the restart.
        QVERIFY(makespanUnder("muri-l") < 0.8 * makespanUnder("fcfs"));
    }

    void anUnfinishedRunIsCarriedOn() {
        const Scratch scratch;
        const Script script = nightOfWork();
        const std::vector<Event> events = script.events();
        const std::size_t before = script.events(104).size();
        {
            Recorder first(RunInputs(script.scenario, Mode::Live), {.session = scratch.path("s")});
            first.record(std::span(events).first(before));
            first.flush();
        }
        const RunHandlePtr found = openSavedRun(scratch.path("s"));
        QVERIFY(found->waitUntilOver(std::chrono::minutes(1)));
        QCOMPARE(found->status().state, RunState::Interrupted);
        QCOMPARE(found->snapshot()->totals.tasks.running, 2U);

        std::size_t replayed = 0;
        Recorder second(1, {.session = scratch.path("s")},
                        [&](const RunInputs&, std::span<const Event> part) { replayed += part.size(); });
        QCOMPARE(replayed, before);
        second.record(std::span(events).subspan(before));
        second.finish(RunProgress::Finished);
        QCOMPARE(everythingOf(*loadSavedRun(scratch.path("s")).snapshot), everythingOf(*recordedLive(script)));
    }

    void aRehearsalTakesWhatTrainersMeasuredInPlaceOfWhatWasTyped() {
        using namespace std::chrono_literals;
        const std::string text = "endpoints: [{name: lab, gpus: 1}]\ntasks: [{function: f}]\nfunctions: [{name: f, "
                                 "command: 'true', gpus: 1, duration: 1m, startup: 30s, stages: [9ms, 9ms, 9ms, 9ms]}]";
        const Scenario typed = loadScenario({.scenarioText = text, .mode = Mode::Live}).scenario;
        const RunInputs inputs(typed, Mode::Live);
        const FunctionId id = inputs.task(TaskId(0)).function;
        Models models(inputs.sharedCatalog(), {}, {});
        models.learnStartup(id, true, 3s);
        models.learnCheckpoint(id, 2s);
        models.learnStages(id, {{250ms, 0ms, 750ms, 0ms}, 1s});
        const Function rehearsed = rehearsalScenario(typed, models.save()).functions.at(id.index()).declared;
        QCOMPARE(rehearsed.restart, Duration(5s));
        QCOMPARE(rehearsed.startup, std::vector<Duration>{0s});
        QCOMPARE(rehearsed.stages.value().stages.at(2), Duration(750ms));
    }
};

SIGNALBOX_SUITE(RerunTest)
#include "rerun_test.moc"
