#include "core/engine/driver.h"
#include "core/forecast/forecaster.h"
#include "core/forecast/rollout_batch.h"
#include "core/strategy/strategies.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// A live run whose tasks end when the test says so.
class SteppedRun final : public Executor {
public:
    explicit SteppedRun(const Scenario& scenario)
        : driver(RunInputs(scenario, Mode::Live), findStrategy(scenario.strategy), *this, Time()), forecaster({}) {
        for (const EndpointId id : driver.inputs().catalog().endpoints().ids()) {
            reports_.emplace_back(Heard{id});
        }
    }

    void execute(Time, const Command& command) override {
        if (const auto* launch = std::get_if<Launch>(&command)) {
            running.push_back(*launch);
            reports_.emplace_back(Started{launch->attempt});
        }
    }
    void collect(Time, std::vector<Report>& reports) override {
        std::ranges::move(std::exchange(reports_, {}), std::back_inserter(reports));
    }
    void poll(Time, std::vector<Report>&) override {}

    void endRunning() {
        for (const Launch& launch : std::exchange(running, {})) {
            reports_.emplace_back(Exited{launch.attempt, Exit::Succeeded, 0, fromSeconds(1)});
        }
    }

    void step(double seconds, std::size_t mostArrivals = SIZE_MAX) {
        driver.step(timeAt(seconds), mostArrivals);
        forecaster.observe(driver.scheduler(), driver.events());
        std::ranges::move(std::exchange(driver.events(), {}), std::back_inserter(events));
    }

    template <typename What>
    [[nodiscard]] std::vector<What> all() const {
        std::vector<What> found;
        for (const Event& event : events) {
            if (const auto* what = std::get_if<What>(&event.what)) {
                found.push_back(*what);
            }
        }
        return found;
    }

    Driver driver;
    Forecaster forecaster;
    std::vector<Launch> running;
    std::vector<Event> events;

private:
    std::vector<Report> reports_;
};

Scenario queueOf(int count, double cpus) {
    ScenarioBuilder builder("fcfs");
    builder.endpoint("here", cpus);
    for (int task = 0; task < count; ++task) {
        builder.add({.limit = 100});
    }
    return builder.inputs().scenario();
}

} // namespace

class LiveQueueTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aLateForecastLeavesOutTasksThatHaveEnded() {
        SteppedRun run(queueOf(3, 1));
        run.step(0);
        const std::unique_ptr<RolloutBatch> forecast = run.forecaster.prepare(run.driver.scheduler());
        QVERIFY(forecast);
        forecast->run();
        for (const double time : {1, 2}) {
            run.endRunning();
            run.step(time);
        }
        run.events.clear();
        run.forecaster.publish(*forecast, timeAt(2), run.events);
        QVERIFY(!run.all<TaskPredicted>().empty());
        for (const TaskPredicted& eta : run.all<TaskPredicted>()) {
            QCOMPARE(eta.task, TaskId(2));
        }
    }

    void aVeryLongQueueStartsAtOnceAndIsPredictedByItsPace() {
        SteppedRun run(queueOf(51'000, 10));
        run.step(0, 100);
        QCOMPARE(run.running.size(), 10U);
        QCOMPARE(run.all<TaskArrived>().size(), 100U);
        QCOMPARE(run.driver.nextDue(), Time());
        run.step(0);
        for (int second = 1; second <= 10; ++second) {
            run.endRunning();
            run.step(second);
            QVERIFY(!run.forecaster.prepare(run.driver.scheduler()));
        }
        QCOMPARE(run.all<TaskArrived>().size(), 51'000U);
        COMPARE_NEAR(toSeconds(run.all<RunPredicted>().at(1).finish.expected), 5100.0, 1e-3);
    }

    void shrinkingLosesNothing() {
        SteppedRun run(queueOf(20, 2));
        for (int second = 0; !run.driver.done() && second < 100; ++second) {
            run.endRunning();
            run.step(second, 3);
            run.driver.shrinkToFit();
            run.forecaster.shrinkToFit();
        }
        const std::vector<TaskEnded> ended = run.all<TaskEnded>();
        QCOMPARE(ended.size(), 20U);
        QVERIFY(std::ranges::is_sorted(ended, {}, &TaskEnded::task));
    }

    void aTaskLargerThanDetectedMemoryRunsAlone() {
        ScenarioBuilder builder("first-fit");
        Endpoint& here = builder.endpoint("here", 4).declared;
        here.perNode.memory = mebibytes(1000);
        here.nodes = 1;
        builder.add({.memory = 900'000});
        builder.add({});
        {
            SteppedRun declared(builder.inputs().scenario());
            declared.step(0);
            QCOMPARE(declared.all<TaskEnded>().at(0).outcome, Outcome::Rejected);
        }
        here.memoryDetected = true;
        builder.endpoint("small", 1).declared.perNode.memory = mebibytes(2000);
        builder.scenario.endpoints.back().declared.perNode.cpus = Cpus::of(4);
        SteppedRun run(builder.inputs().scenario());
        run.step(0);
        QCOMPARE(run.running.size(), 2U);
        QCOMPARE(run.running[0].endpoint, EndpointId(0));
        QCOMPARE(run.running[1].endpoint, EndpointId(1));
        QVERIFY(run.all<Note>().at(0).text.contains("runs alone"));
    }
};

SIGNALBOX_SUITE(LiveQueueTest)
#include "live_queue_test.moc"
