#include "core/engine/driver.h"
#include "core/forecast/rollout.h"
#include "core/strategy/batch_forecast.h"
#include "core/strategy/finish_estimate.h"
#include "core/strategy/strategies.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

#include <random>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

namespace {

/// Endpoint 0 is a batch system of four CPUs that starts jobs in an order of its own. Any other starts them at once.
/// Each task takes three ticks of a second, and what happens in one tick is reported in the next.
class TickingCluster : public Executor {
public:
    void execute(Time /*now*/, const Command& command) override {
        if (const auto* launch = std::get_if<Launch>(&command);
            launch != nullptr && launch->endpoint == EndpointId(0)) {
            pending.push_back(launch->attempt);
            mostSubmitted = std::max(mostSubmitted, pending.size() + running.size());
        } else if (launch != nullptr) {
            start(elsewhere, launch->attempt);
        } else if (const auto* stop = std::get_if<Stop>(&command);
                   stop != nullptr && std::erase(pending, stop->attempt) > 0) {
            news_.emplace_back(Exited{stop->attempt, stop->as});
        }
    }

    void collect(Time /*now*/, std::vector<Report>& reports) override {
        std::ranges::move(std::exchange(reported_, {}), std::back_inserter(reports));
    }

    void tick() {
        reported_ = std::exchange(news_, {});
        for (auto* jobs : {&running, &elsewhere}) {
            std::erase_if(*jobs, [&](const auto& job) {
                if (job.second == ticks) {
                    news_.emplace_back(Exited{.attempt = job.first, .runTime = 3s});
                }
                return job.second == ticks;
            });
        }
        std::ranges::shuffle(pending, random_);
        for (; open && running.size() < 4 && !pending.empty(); pending.pop_back()) {
            start(running, pending.back());
        }
        ++ticks;
    }

    bool open = true;
    int ticks = 0;
    std::size_t mostSubmitted = 0;
    std::vector<AttemptId> pending;
    std::map<AttemptId, int> running;
    std::map<AttemptId, int> elsewhere;
    std::map<TaskId, int> starts;

private:
    void start(std::map<AttemptId, int>& jobs, AttemptId attempt) {
        jobs[attempt] = ticks + 3;
        ++starts[attempt.task];
        news_.emplace_back(Started{attempt});
    }

    std::vector<Report> news_{Heard{EndpointId(0)}};
    std::vector<Report> reported_;
    std::mt19937 random_{1};
};

struct BatchRun {
    BatchRun(const char* strategy, int tasks, bool alsoLocal = false, bool declared = false, double limit = -1)
        : driver(inputsOf(tasks, alsoLocal, declared, limit), findStrategy(strategy), cluster, Time()) {}

    static RunInputs inputsOf(int tasks, bool alsoLocal, bool declared, double limit) {
        ScenarioBuilder builder("", {{"heartbeat_timeout", "1d"}});
        Endpoint& slurm = builder.endpoint("slurm", 2).declared;
        slurm.nodes = 2;
        slurm.cpusGiven = declared;
        slurm.access = {.backend = backendNamed("slurm"), .maxSubmitted = 12};
        if (alsoLocal) {
            builder.endpoint("here");
        }
        for (int task = 0; task < tasks; ++task) {
            builder.add({.duration = 3, .limit = limit});
        }
        return {builder.inputs().scenario(), Mode::Live};
    }

    void runFor(int ticks) {
        for (; ticks > 0 && !driver.done(); --ticks) {
            cluster.tick();
            driver.step(timeAt(cluster.ticks));
        }
    }

    /// Tells the scheduler how long a new job would wait in the batch system, and how long the first task's will.
    void forecastWait(Duration wait, std::optional<Duration> ofFirst = {}) {
        const auto forecast = std::make_shared<BatchForecast>(timeAt(cluster.ticks));
        forecast->setWait(driver.inputs().task(TaskId(0)), wait);
        if (ofFirst) {
            forecast->setWait(AttemptId{TaskId(0), 1}, *ofFirst);
        }
        driver.scheduler().setBatchForecast(EndpointId(0), forecast);
    }

    /// By a rollout in which every task takes three seconds.
    [[nodiscard]] double forecastStart(std::size_t task) const {
        Expectations expected;
        for (std::size_t index = 0; index < driver.inputs().taskCount(); ++index) {
            expected[TaskId(index)] = {.seconds = 3};
        }
        Rollout rollout(driver.scheduler(), expected);
        rollout.runToEnd();
        return toSeconds(rollout.times().at(TaskId(task)).start);
    }

    [[nodiscard]] bool ranEachOnce() const {
        return driver.done() && cluster.starts.size() == driver.inputs().taskCount() &&
               std::ranges::all_of(cluster.starts, [](const auto& task) { return task.second == 1; }) &&
               driver.scheduler().state().room.freeInAll().cpus == driver.inputs().catalog().totalResources().cpus;
    }

    TickingCluster cluster;
    Driver driver;
};

} // namespace

/// The scheduler with a live batch system.
class BatchSystemTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void itIsKeptFedUpToMaxSubmitted() {
        for (const char* strategy :
             {"auto", "fcfs", "easy", "easy++", "multifactor", "edf", "round-robin", "smallest-eta"}) {
            BatchRun run(strategy, 80);
            run.runFor(1000);
            QVERIFY2(run.ranEachOnce(), strategy);
            QCOMPARE(run.cluster.mostSubmitted, 12U);
            // Twenty rounds of three ticks. Submitting each job as another's end is reported would take five.
            // Delta's smallest-eta also holds its queue until the first task has been measured.
            QVERIFY2(run.cluster.ticks <= (strategy == std::string_view("smallest-eta") ? 70 : 67), strategy);
        }
    }

    void aDeclaredSizeIsKept() {
        BatchRun run("auto", 20, false, true);
        run.runFor(1000);
        QVERIFY(run.ranEachOnce());
        QCOMPARE(run.cluster.mostSubmitted, 4U);
    }

    void whatWasSubmittedAheadMovesToAnIdleEndpoint() {
        BatchRun run("fcfs", 20, true);
        run.cluster.open = false;
        run.runFor(200);
        QCOMPARE(run.cluster.pending.size(), 4U);
        run.cluster.open = true;
        run.runFor(100);
        QVERIFY(run.ranEachOnce());
    }

    void autoLeavesNothingPendingBesideAnIdleCpu() {
        BatchRun run("auto", 20, true);
        run.cluster.open = false;
        run.runFor(200);
        QVERIFY(run.ranEachOnce());
        // Five ticks a task, and one more for each of the four that must first be taken back.
        QVERIFY2(run.cluster.ticks <= 110, std::to_string(run.cluster.ticks).c_str());
    }

    void onePersonsLiveBatchPutsLongTasksFirst() {
        for (const char* other : {"ann", "bob"}) {
            ScenarioBuilder builder("", {{"heartbeat_timeout", "1d"}});
            builder.endpoint("unused", 0.5);
            builder.endpoint("here");
            builder.add({.limit = 10, .function = "short", .user = "ann"});
            builder.add({.limit = 1000, .function = "long", .user = other});
            TickingCluster cluster;
            Driver driver({builder.inputs().scenario(), Mode::Live}, findStrategy("auto"), cluster, Time());
            driver.step(Time());
            QCOMPARE(cluster.starts.begin()->first, TaskId(other == std::string_view("ann") ? 1 : 0));
        }
    }

    void drainingTakesBackPendingJobs() {
        BatchRun run("round-robin", 30, true);
        run.runFor(2);
        run.driver.scheduler().setService(EndpointId(0), Service::Draining);
        run.runFor(1);
        QVERIFY(run.cluster.pending.empty());
        run.runFor(1000);
        QVERIFY(run.ranEachOnce());
    }

    void takingBackJobsAsTheyStartRunsNoneTwice() {
        const std::array strategies{"auto", "fcfs", "smallest-eta", "easy", "round-robin"};
        for (std::uint32_t seed = 0; seed < 20; ++seed) {
            std::mt19937 random(seed);
            BatchRun run("auto", 60, seed % 2 == 0);
            for (int change = 0; change < 12; ++change) {
                run.runFor(1 + static_cast<int>(random() % 4));
                if (random() % 2 == 0) {
                    run.driver.setStrategy(findStrategy(strategies.at(random() % strategies.size())),
                                           {{"heartbeat_timeout", "1d"}});
                } else {
                    run.driver.scheduler().setPaused(true);
                    run.runFor(static_cast<int>(random() % 3));
                    run.driver.scheduler().setPaused(false);
                }
            }
            run.runFor(1000);
            QVERIFY2(run.ranEachOnce(), std::to_string(seed).c_str());
        }
    }

    void forecastsAllowForTheWaitOfPendingJobs() {
        BatchRun run("fcfs", 8);
        run.cluster.open = false;
        run.runFor(101);
        // It has been pending for 100 s, and the second four wait for the first.
        QCOMPARE(run.forecastStart(0), 201.0);
        COMPARE_NEAR(run.forecastStart(7), 204.0, 0.5);
        run.driver.scheduler().report(AttemptPending{{TaskId(0), 1}, BatchJobId(7), "Priority", timeAt(500)});
        QCOMPARE(run.forecastStart(0), 500.0);

        // A forecast of the queue comes before the batch system's estimate. Jobs that are not yet submitted wait for it
        // once, and not each in turn.
        run.forecastWait(900s, 700s);
        QCOMPARE(run.forecastStart(0), 801.0);
        QCOMPARE(run.forecastStart(1), 1001.0);
        COMPARE_NEAR(run.forecastStart(7), 1004.0, 0.5);
        run.driver.scheduler().setBatchForecast(EndpointId(0), nullptr);
        QCOMPARE(run.forecastStart(0), 500.0);
    }

    void etasOnArrivalCountTheForecastWaitOnce() {
        BatchRun run("auto", 6, false, false, 10);
        run.forecastWait(1000s);
        run.runFor(1);
        std::vector<Event> events = run.driver.events();
        Forecaster({}).observe(run.driver.scheduler(), events);
        int predicted = 0;
        for (const Event& event : events) {
            if (const auto* eta = std::get_if<TaskPredicted>(&event.what); eta != nullptr && !eta->baseline) {
                COMPARE_NEAR(toSeconds(eta->start.expected), 1000.0, 15);
                ++predicted;
            }
        }
        QCOMPARE(predicted, 6);
    }

    void autoWaitsForTheClusterOnlyIfThatIsWorthIt() {
        for (const auto& [wait, used] : {std::pair{3600s, false}, {0s, true}}) {
            BatchRun run("auto", 20, true, false, 10);
            run.forecastWait(wait);
            run.runFor(200);
            QVERIFY(run.ranEachOnce());
            QCOMPARE(run.cluster.mostSubmitted > 0, used);
        }
    }

    void autoTurnsToTheClusterWhenItsQueueClears() {
        BatchRun run("auto", 20, true, false, 10);
        run.forecastWait(1h);
        run.runFor(10);
        QCOMPARE(run.cluster.mostSubmitted, 0U);
        run.forecastWait(0s);
        run.runFor(1);
        QVERIFY(run.cluster.mostSubmitted >= 4);
    }

    void anIdleQueueOutweighsLongWaitsOfThePast() {
        BatchRun run("fcfs", 1);
        run.cluster.open = false;
        run.runFor(500);
        run.cluster.open = true;
        run.runFor(10);
        const auto delay = [&] {
            return coldStartLeft(run.driver.scheduler().state(), run.driver.inputs().task(TaskId(0)), EndpointId(0));
        };
        QVERIFY(delay() > 490s);
        run.forecastWait(0s);
        QCOMPARE(delay(), 10s);
    }
};

SIGNALBOX_SUITE(BatchSystemTest)
#include "batch_system_test.moc"
