// What each demo's card says, checked on five seeds.

#include "core/analysis/allocated_at.h"
#include "core/compare/comparison.h"
#include "core/formats/demos.h"
#include "core/formats/load.h"
#include "core/strategy/strategies.h"
#include "tests/support/suite.h"

#include <map>
#include <set>

using namespace signalbox;

class DemoClaimsTest : public QObject {
    Q_OBJECT

    static constexpr int seeds = 5;

    /// The seed draws the workload too, as with `--seed`.
    static Scenario scenarioOf(const char* demo) {
        QFETCH_GLOBAL(int, seed);
        return loadScenario({.scenario = std::string(demo) + ".yaml",
                             .scenarioText = std::string(findDemo(demo).text),
                             .seed = static_cast<std::uint64_t>(seed)})
            .scenario;
    }

    /// Under the demo's own strategy, unless another is named.
    static SnapshotPtr runOf(const char* demo, const std::string& strategy = {}) {
        Scenario scenario = withoutEtas(scenarioOf(demo));
        scenario.strategy = strategy.empty() ? scenario.strategy : strategy;
        return simulateToEnd(scenario).snapshot;
    }

    /// The baseline's run, and then the policy's.
    static std::pair<SnapshotPtr, SnapshotPtr> raceOf(const char* demo) {
        return {runOf(demo, findDemo(demo).race.at(0)), runOf(demo, findDemo(demo).race.at(1))};
    }

    static std::string_view endpointOf(const Snapshot& run, const AttemptRecord& attempt) {
        return run.inputs.catalog()[attempt.endpoint].name;
    }

    static std::string_view functionOf(const Snapshot& run, const AttemptRecord& attempt) {
        return run.inputs.catalog()[run.inputs.task(attempt.id.task).function].name;
    }

    static double share(const Snapshot& run, const std::function<bool(const AttemptRecord&)>& counts) {
        return static_cast<double>(std::ranges::count_if(run.attempts, counts)) /
               static_cast<double>(run.attempts.size());
    }

    static double shareBy(const Snapshot& run, Rule rule) {
        return share(run, [&](const AttemptRecord& attempt) { return attempt.rule == rule; });
    }

    static double mostRunning(const Snapshot& run) { return run.curve(Curve::Running).overall().high; }

    static int processesOf(const AttemptRecord& attempt) {
        return attempt.allocation.servers() + attempt.allocation.workers();
    }

    /// Whether every function was probed.
    static bool probesEachModel(const Snapshot& run) {
        return std::ranges::all_of(run.attempts, [&](const AttemptRecord& attempt) {
            return share(run, [&](const AttemptRecord& probe) {
                       return probe.id.isProbe() && functionOf(run, probe) == functionOf(run, attempt);
                   }) > 0;
        });
    }

private Q_SLOTS:
    void initTestCase_data() {
        QTest::addColumn<int>("seed");
        for (int seed = 1; seed <= seeds; ++seed) {
            QTest::addRow("seed %d", seed) << seed;
        }
    }

    void everyDemoHasATestHere() {
        for (const Demo& demo : allDemos()) {
            const QByteArray slot = QByteArray::fromStdString(demo.name).replace('-', '_') + "()";
            QVERIFY2(metaObject()->indexOfSlot(slot.constData()) >= 0, slot.constData());
        }
    }

    void race() {
        const auto [fcfs, easy] = raceOf("race");
        const SnapshotPtr own = runOf("race", "auto");
        const TaskId wide(2);
        QCOMPARE(fcfs->inputs.taskName(wide), "C");
        int passers = 0;
        int soonest = 0;
        for (std::size_t task = 0; task < fcfs->tasks.size(); ++task) {
            QVERIFY(task < wide.index() || fcfs->tasks[task].start >= (*fcfs)[wide].start);
            passers += task > wide.index() && easy->tasks[task].start < (*easy)[wide].start ? 1 : 0;
            soonest += own->tasks[task].finish < std::min(easy->tasks[task].finish, fcfs->tasks[task].finish) ? 1 : 0;
        }
        QVERIFY(passers >= 3);
        QCOMPARE((*easy)[wide].start, (*fcfs)[wide].start);
        QVERIFY(soonest > 6);
        // Its jobs take what they ask for, so its predictions are exact.
        const Totals totals = simulateToEnd(scenarioOf("race")).snapshot->totals;
        QCOMPARE(totals.starts.own.error.meanAbsError, 0.0);
        QCOMPARE(totals.eta.meanAbsError, 0.0);
    }

    void race_delta() {
        const auto [inTurn, byEta] = raceOf("race-delta");
        COMPARE_NEAR(share(*inTurn, [&run = *inTurn](const auto& it) { return endpointOf(run, it) == "pi"; }), 1.0 / 3,
                     1e-9);
        COMPARE_NEAR(shareBy(*byEta, Rule::Exploring), 3.0 / 12, 1e-9);
        COMPARE_NEAR(shareBy(*byEta, Rule::SmallestEta), 9.0 / 12, 1e-9);
        QVERIFY(*byEta->totals.makespan < 0.8 * *inTurn->totals.makespan);
    }

    void race_cfm() {
        const auto [local, far] = raceOf("race-cfm");
        QVERIFY(mostRunning(*local) < local->inputs.catalog().totalResources().cpus.value());
        QVERIFY(mostRunning(*far) > mostRunning(*local));
        const auto meanRun = [](const Snapshot& run) { return run.totals.jct->mean - run.totals.wait->mean; };
        QVERIFY(meanRun(*far) > meanRun(*local));
        QVERIFY(*far->totals.makespan < 0.9 * *local->totals.makespan);
    }

    void race_optimus() {
        const auto [drf, optimus] = raceOf("race-optimus");
        QVERIFY(probesEachModel(*optimus));
        const auto mostWorkers = [&run = *optimus](std::string_view function) {
            int most = 0;
            for (const AttemptRecord& attempt : run.attempts) {
                if (!attempt.id.isProbe() && functionOf(run, attempt) == function) {
                    most = std::max(most, attempt.allocation.workers());
                }
            }
            return most;
        };
        QVERIFY(mostWorkers("vision") >= 2 * mostWorkers("speech"));
        QVERIFY(optimus->totals.jct->mean < 0.9 * drf->totals.jct->mean);
    }

    void race_muri() {
        const auto [alone, teamed] = raceOf("race-muri");
        QCOMPARE(mostRunning(*alone), 2);
        QVERIFY(shareBy(*teamed, Rule::Interleaved) > 0.4);
        QVERIFY(*teamed->totals.makespan < 0.85 * *alone->totals.makespan);
        QVERIFY(teamed->totals.jct->mean < alone->totals.jct->mean);
        QVERIFY(findStrategy(alone->strategy).knowsDurations && findStrategy(teamed->strategy).knowsDurations);
    }

    void continuum() {
        const SnapshotPtr result = runOf("continuum");
        const Snapshot& run = *result;
        const Catalog& catalog = run.inputs.catalog();
        std::set<std::pair<std::string_view, GroupId>> tried;
        std::map<std::string_view, int> classified;
        for (const AttemptRecord& attempt : run.attempts) {
            if (attempt.rule == Rule::Exploring) {
                tried.emplace(functionOf(run, attempt), catalog[attempt.endpoint].groupId);
            }
            classified[endpointOf(run, attempt)] += functionOf(run, attempt) == "classify" ? 1 : 0;
        }
        QCOMPARE(tried.size(), catalog.functions().size() * catalog.groups().all().size());
        QVERIFY(shareBy(run, Rule::SmallestEta) > 0.5);
        QCOMPARE(std::ranges::max_element(classified, {}, [](const auto& it) { return it.second; })->first, "gpu-node");
        QVERIFY(share(run, [&](const auto& it) { return endpointOf(run, it).starts_with("pi"); }) < 0.1);
        QVERIFY(*runOf("continuum", "round-robin")->totals.makespan > 10 * *run.totals.makespan);
    }

    void backfill() {
        const SnapshotPtr easy = runOf("backfill");
        QVERIFY(shareBy(*easy, Rule::Backfilled) > 0.25);
        QVERIFY(runOf("backfill", "fcfs")->totals.wait->mean > 1.5 * easy->totals.wait->mean);
    }

    void outage() {
        const SnapshotPtr run = runOf("outage");
        QCOMPARE(run->outages.size(), 1U);
        const OutageRecord& outage = run->outages[0];
        QCOMPARE(run->inputs.catalog()[outage.endpoint].name, "campus");
        QVERIFY(outage.from >= timeAt(240) && outage.from <= timeAt(270));
        QVERIFY(share(*run, [&](const AttemptRecord& it) {
                    return it.previous && (*run)[it.previous].endpoint == outage.endpoint &&
                           it.endpoint != outage.endpoint && it.bound >= timeAt(240) && it.bound < outage.to;
                }) > 0);
        QVERIFY(run->totals.attempts.backupsWon >= 5);
        QCOMPARE(run->totals.tasks.completed, run->totals.tasks.total);
        QVERIFY(run->totals.jct->mean < runOf("outage", "fcfs")->totals.jct->mean);
    }

    void far_memory() {
        const SnapshotPtr far = runOf("far-memory");
        const std::size_t jobs = far->totals.tasks.total;
        QVERIFY(shareBy(*far, Rule::FarFit) > 0.25);
        QVERIFY(far->totals.deadlineMisses <= jobs / 50);
        for (const char* baseline : {"first-fit", "edf"}) {
            const Totals totals = runOf("far-memory", baseline)->totals;
            QVERIFY2(totals.deadlineMisses > jobs / 5, baseline);
            QVERIFY2(*totals.utilization.cpu < 0.9 * *far->totals.utilization.cpu, baseline);
        }
    }

    void elastic() {
        const SnapshotPtr run = runOf("elastic");
        QVERIFY(probesEachModel(*run));
        // Sizes keep changing: jobs grow in both halves of the run, and shrink in both.
        std::set<std::pair<bool, bool>> changes;
        for (const AttemptRecord& attempt : run->attempts) {
            if (attempt.previous && !attempt.id.isProbe() && !(*run)[attempt.previous].id.isProbe()) {
                if (const int change = processesOf(attempt) - processesOf((*run)[attempt.previous]); change != 0) {
                    changes.emplace(change > 0, toSeconds(allocatedAt(attempt)) > *run->totals.makespan / 2);
                }
            }
        }
        QCOMPARE(changes.size(), 4U);
    }

    void interleave() {
        const SnapshotPtr run = runOf("interleave");
        QVERIFY(shareBy(*run, Rule::Interleaved) > 0.5);
        QVERIFY(run->totals.jct->mean < 0.8 * runOf("interleave", "srsf")->totals.jct->mean);
        QVERIFY(findStrategy(run->strategy).knowsDurations && findStrategy("srsf").knowsDurations);
        QVERIFY(!findStrategy("muri-l").knowsDurations);
    }

    void pilots() {
        const SnapshotPtr run = runOf("pilots");
        QCOMPARE(run->totals.tasks.completed, run->totals.tasks.total);
        QVERIFY(run->pilots.size() * 20 < run->tasks.size());
        QVERIFY(std::ranges::count(run->pilots, PilotEnd::Released, &PilotRecord::end) > 0);
        QVERIFY(std::ranges::count(run->pilots, PilotEnd::TimeLimit, &PilotRecord::end) > 0);
    }

    /// In simulation, with the durations that it declares.
    void local() {
        const SnapshotPtr run = simulateToEnd(scenarioOf("local")).snapshot;
        QCOMPARE(run->totals.tasks.completed, 60U);
        const auto errorOf = [&](std::size_t from, std::size_t count) {
            double sum = 0;
            for (std::size_t task = from; task < from + count; ++task) {
                sum += std::abs(toSeconds(run->tasks[task].eta.expected - run->tasks[task].finish));
            }
            return sum / static_cast<double>(count);
        };
        QVERIFY(errorOf(30, 30) < errorOf(0, 10) / 2);
    }
};

SIGNALBOX_SUITE(DemoClaimsTest)
#include "demo_claims_test.moc"
