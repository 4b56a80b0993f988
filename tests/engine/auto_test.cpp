#include "tests/support/dice.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// Endpoints of many sizes, some slow or cold, and tasks of many widths, with and without limits and users.
ScenarioBuilder mixedWork(std::uint64_t seed) {
    Dice dice(seed);
    ScenarioBuilder builder("auto", {{"eta", "off"}});
    const bool unlike = dice.oneIn(2);
    for (std::uint32_t count = 1 + dice.below(6); count > 0; --count) {
        const int cpus = count == 1 ? 8 : dice.among({1, 2, 4, 8});
        EndpointEntry& endpoint =
            builder.endpoint(fmt::format("e{}", count), cpus, unlike ? dice.among({0.2, 1.0, 4.0}) : 1);
        endpoint.declared.nodes = 1 + dice.below(2);
        endpoint.declared.launchTime = fromSeconds(unlike && dice.oneIn(4) ? 20 : 0);
    }
    const std::size_t functions = dice.among<std::size_t>({1, 5, 1000});
    const std::size_t widest = dice.among<std::size_t>({1, 8});
    const bool limits = dice.oneIn(2);
    const bool users = dice.oneIn(2);
    const double gap = dice.among({0.0, 3.0, 30.0});
    double now = 0;
    for (int i = 0; i < 150; ++i) {
        const double duration = dice.between(10, 60);
        builder.add({.arrival = now += dice.between(0, gap),
                     .duration = duration,
                     .cpus = 1.0 + dice.below(widest),
                     .limit = limits ? 10 * duration : -1,
                     .function = dice.name("f", functions),
                     .user = users ? dice.name("u", 3) : ""});
    }
    return builder;
}

/// The task that decides when this one may start: itself, or the first of the like tasks that it is behind.
const TaskState* firstOfLine(const State& state, const TaskState* task) {
    const TaskState* ahead =
        task->wait && task->wait->cause == WaitCause::Behind ? state.tasks.findWaiting(task->wait->other) : nullptr;
    return ahead == nullptr ? task : firstOfLine(state, ahead);
}

/// A waiting task and a node on which it could start, for which there is no excuse; or nothing.
std::string needlessWait(const State& state) {
    std::vector<const TaskState*> waiting;
    state.tasks.forEach([&](const TaskState& task) {
        if (task.phase == SchedulingPhase::Waiting) {
            waiting.push_back(&task);
        }
    });
    const auto nodes = std::views::iota(std::size_t{0}, state.catalog->nodeCount());
    const auto fits = [&](const TaskState* task, std::size_t node) {
        return state.room.free(NodeId(node)).covers(task->task.request);
    };
    std::vector<const TaskState*> stuck;
    std::ranges::copy_if(waiting, std::back_inserter(stuck), [&](const TaskState* task) {
        return std::ranges::none_of(nodes, [&](std::size_t node) { return fits(task, node); });
    });
    for (const TaskState* task : waiting) {
        const std::optional<WaitReason>& reason = firstOfLine(state, task)->wait;
        const bool heldBack = reason && reason->cause == WaitCause::SoonerElsewhere;
        std::size_t idleNodes = 0;
        for (const std::size_t node : nodes) {
            if (heldBack || !fits(task, node)) {
                continue;
            }
            // There is one partition, so one task has a reservation, on one node.
            const bool mayBeReserved = std::ranges::any_of(stuck, [&](const TaskState* wide) {
                return state.vacant->free(NodeId(node)).covers(wide->task.request);
            });
            if (!mayBeReserved || ++idleNodes > 1) {
                return fmt::format("task {} could start on node {}", task->task.id.index(), node);
            }
        }
    }
    return {};
}

std::size_t countOn(const Trial& trial, const std::string& endpoint, std::size_t from, std::size_t to) {
    return static_cast<std::size_t>(std::ranges::count(std::views::iota(from, to), endpoint,
                                                       [&](std::size_t task) { return trial.endpointOf(task); }));
}

} // namespace

class AutoTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void roomIsIdleOnlyForASoonerFinishOrAReservation() {
        std::size_t heldBack = 0;
        for (std::uint64_t seed = 0; seed < 60; ++seed) {
            Trial trial(mixedWork(seed));
            while (!trial.run.done()) {
                trial.runUntil(toSeconds(trial.run.nextDue()));
                const std::string fault = needlessWait(trial.state());
                QVERIFY2(fault.empty(),
                         fmt::format("seed {}, at {}: {}", seed, toSeconds(trial.run.now()), fault).c_str());
            }
            QCOMPARE(trial.count(Outcome::Completed), 150U);
            heldBack +=
                static_cast<std::size_t>(std::ranges::count(trial.all<TaskWaiting>(), WaitCause::SoonerElsewhere,
                                                            [](const auto& wait) { return wait.second.reason.cause; }));
        }
        QVERIFY(heldBack > 0);
    }

    void noWorkIsHeldForAFirstMeasurement() {
        for (const std::size_t functions : {1U, 32U}) {
            ScenarioBuilder builder("auto");
            builder.endpoint("a", 16);
            builder.endpoint("b", 16);
            for (std::size_t i = 0; i < 32; ++i) {
                builder.add({.duration = 36000, .function = fmt::format("f{}", i % functions)});
            }
            QCOMPARE(Trial(builder).finish().makespan(), 36000.0);
        }
    }

    void whatOneScriptShowsOfHardwareServesTheNext() {
        for (const char* user : {"", "ann"}) {
            ScenarioBuilder builder("auto");
            builder.endpoint("slow", 4, 0.25);
            builder.endpoint("middling", 4, 1);
            builder.endpoint("fast", 4, 4);
            Dice dice(1);
            for (int i = 0; i < 200; ++i) {
                const double duration = dice.between(20, 200);
                builder.add({.arrival = 40.0 * i,
                             .duration = duration,
                             .limit = duration * dice.between(5, 10),
                             .function = fmt::format("script{}", i),
                             .user = user});
            }
            QVERIFY(countOn(Trial(builder).finish(), "fast", 100, 200) >= 95);
        }
    }

    void eachFunctionFindsItsOwnHardware() {
        ScenarioBuilder builder("auto");
        builder.endpoint("cpu", 4);
        builder.endpoint("gpu", 4);
        builder.function("matrix").truth.speedInGroup["gpu"] = 10;
        builder.function("parse").truth.speedInGroup["gpu"] = 0.2;
        for (int i = 0; i < 200; ++i) {
            builder.add({.arrival = 10.0 * i, .duration = 20, .function = i % 2 == 0 ? "matrix" : "parse"});
        }
        Trial trial(builder);
        trial.finish();
        for (std::size_t task = 100; task < 200; ++task) {
            QCOMPARE(trial.endpointOf(task), task % 2 == 0 ? "gpu" : "cpu");
        }
    }

    void inABacklogATaskGivesWayToOneThatSuitsTheEndpoint() {
        ScenarioBuilder builder("auto");
        builder.endpoint("cpu", 4);
        builder.endpoint("gpu", 1);
        builder.function("matrix").truth.speedInGroup["gpu"] = 10;
        for (int i = 0; i < 340; ++i) {
            // A quiet spell to learn in, then 300 tasks at once.
            builder.add(
                {.arrival = 100.0 * std::min(i, 40), .duration = 20, .function = i % 2 == 0 ? "matrix" : "parse"});
        }
        // At best the GPU does all 150 of "matrix" in 300 s and then helps with the rest, which ends after 660 s.
        QVERIFY(Trial(builder).finish().makespan() <= 4000 + 1.1 * 660);
    }

    void aTaskWaitsForAFastEndpointOnlyWhileTheQueueIsShort() {
        for (const int batch : {3, 40}) {
            ScenarioBuilder builder("auto");
            builder.endpoint("slow", 1, 0.1);
            builder.endpoint("fast");
            for (int i = 0; i < 8; ++i) {
                builder.add({.arrival = 100.0 * (i - i % 2), .duration = 10});
            }
            for (int i = 0; i < batch; ++i) {
                builder.add({.arrival = 1000, .duration = 10});
            }
            Trial trial(builder);
            trial.finish();
            // The slow one takes 100 s. Of 40 tasks it is worth giving three, which leaves 370 s for the fast one.
            QCOMPARE(countOn(trial, "slow", 8, trial.tasks.size()), batch == 3 ? 0U : 3U);
            QCOMPARE(trial.makespan(), batch == 3 ? 1030.0 : 1370.0);
        }
    }

    void aTaskStopsWaitingForAnEndpointThatIsStuck() {
        ScenarioBuilder builder("auto");
        builder.endpoint("slow", 1, 0.2);
        builder.endpoint("fast");
        for (int i = 0; i < 8; ++i) {
            builder.add({.arrival = 100.0 * (i - i % 2), .duration = 10});
        }
        builder.add({.arrival = 1000, .duration = 5000});
        const TaskId behind = builder.add({.arrival = 1001, .duration = 10});
        const Fate fate = Trial(builder).finish()[behind];
        QCOMPARE(fate.waits.at(0).cause, WaitCause::SoonerElsewhere);
        QVERIFY(fate.start < 1052);
    }

    void workThatHasNotStartedMovesToAnEndpointThatFallsIdle() {
        ScenarioBuilder builder("auto");
        builder.endpoint("steady");
        builder.endpoint("tardy").truth.latency = fromSeconds(5000);
        for (int i = 0; i < 10; ++i) {
            builder.add({.duration = 10});
        }
        Trial trial(builder);
        QCOMPARE(trial.finish().makespan(), 100.0);
        QCOMPARE(trial[1].tries.back().bound.choice.rule, Rule::FellIdle);
    }

    void tasksThatItCannotTellApartKeepTheirOrder() {
        ScenarioBuilder builder("auto");
        builder.endpoint("a", 3);
        builder.endpoint("b", 4, 2);
        Dice dice(2);
        for (int i = 0; i < 600; ++i) {
            builder.add({.arrival = 2.0 * i, .duration = dice.between(1, 100), .cpus = 1.0 + i % 3, .limit = 200});
        }
        Trial trial(builder);
        trial.finish();
        for (std::size_t task = 3; task < 600; ++task) {
            QVERIFY(trial[task - 3].start <= trial[task].start);
        }
    }

    void theRestOfALineRunsWhenSomeAreCancelled() {
        ScenarioBuilder builder("auto");
        builder.endpoint("one");
        for (int i = 0; i < 6; ++i) {
            builder.add({.duration = 10});
        }
        Trial trial(builder);
        trial.runUntil(5);
        for (const std::size_t task : {2U, 1U, 5U}) {
            QVERIFY(trial.scheduler().cancel(TaskId(task)));
        }
        QCOMPARE(trial.finish()[3].start, 10.0);
        QCOMPARE(trial[4].start, 20.0);
    }

    void itLetsAWholeClusterJobThroughAStreamOfSmallOnes() {
        ScenarioBuilder builder("auto", {{"eta", "off"}});
        builder.endpoint("cluster", 8);
        builder.add({.arrival = 500, .duration = 10, .cpus = 8, .limit = 100, .user = "wide"});
        for (int i = 0; i < 2000; ++i) {
            builder.add({.arrival = 5.0 * i, .duration = 18, .limit = 1000, .user = "small"});
        }
        // The stream lasts 10,000 s, and never leaves the cluster empty.
        QVERIFY(Trial(builder).finish()[0].start < 800);
    }

    void itOrdersForItsObjective() {
        const std::pair<const char*, std::size_t> firsts[] = {
            {"completion-time", 5}, {"makespan", 4}, {"deadlines", 3}};
        for (const auto& [objective, first] : firsts) {
            ScenarioBuilder builder("auto", {{"objective", objective}});
            builder.endpoint("one");
            for (const double arrival : {0, 1000}) {
                builder.add({.arrival = arrival, .duration = 50, .function = "middling", .slo = 60});
                builder.add({.arrival = arrival, .duration = 100, .function = "long", .slo = 20});
                builder.add({.arrival = arrival, .duration = 10, .function = "short", .slo = 500});
            }
            QCOMPARE(Trial(builder).finish()[first].start, 1000.0);
        }
    }
};

SIGNALBOX_SUITE(AutoTest)
#include "auto_test.moc"
