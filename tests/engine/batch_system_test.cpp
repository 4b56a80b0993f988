#include "core/engine/driver.h"
#include "core/forecast/rollout.h"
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
    BatchRun(const char* strategy, int tasks, bool alsoLocal = false, bool declared = false)
        : driver(inputsOf(tasks, alsoLocal, declared), findStrategy(strategy), cluster, Time()) {}

    static RunInputs inputsOf(int tasks, bool alsoLocal, bool declared) {
        ScenarioBuilder builder("", {{"heartbeat_timeout", "1d"}});
        Endpoint& slurm = builder.endpoint("slurm", 2).declared;
        slurm.nodes = 2;
        slurm.cpusGiven = declared;
        slurm.access = {.backend = backendNamed("slurm"), .maxSubmitted = 12};
        if (alsoLocal) {
            builder.endpoint("here");
        }
        for (int task = 0; task < tasks; ++task) {
            builder.add({.duration = 3});
        }
        return {builder.inputs().scenario(), Mode::Live};
    }

    void runFor(int ticks) {
        for (; ticks > 0 && !driver.done(); --ticks) {
            cluster.tick();
            driver.step(timeAt(cluster.ticks));
        }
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
        Expectations expected;
        for (std::size_t task = 0; task < 8; ++task) {
            expected[TaskId(task)] = {.seconds = 3};
        }
        const auto startOf = [&](std::size_t task) {
            Rollout rollout(run.driver.scheduler(), expected);
            rollout.runToEnd();
            return toSeconds(rollout.times().at(TaskId(task)).start);
        };
        // It has been pending for 100 s, and the second four wait for the first.
        QCOMPARE(startOf(0), 201.0);
        COMPARE_NEAR(startOf(7), 204.0, 0.5);
        run.driver.scheduler().report(AttemptPending{{TaskId(0), 1}, BatchJobId(7), "Priority", timeAt(500)});
        QCOMPARE(startOf(0), 500.0);
    }
};

SIGNALBOX_SUITE(BatchSystemTest)
#include "batch_system_test.moc"
