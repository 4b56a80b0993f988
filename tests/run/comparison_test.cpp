#include "core/formats/demos.h"
#include "core/store/session_reader.h"
#include "tests/run/scenarios.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

Contender withMakespans(std::size_t completed, std::initializer_list<double> makespans) {
    Contender contender;
    for (const double makespan : makespans) {
        contender.runs.push_back({.totals = {.tasks = {.completed = completed}, .makespan = makespan}});
    }
    return contender;
}

std::string jsonOf(const Comparison& comparison) {
    std::ostringstream out;
    writeComparisonJson(out, comparison);
    return out.str();
}

} // namespace

class ComparisonTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void ranksByCompletionsAndPairsSeeds() {
        const Comparison comparison{
            {withMakespans(5, {10, 20, 30}), withMakespans(5, {9, 19, 29}), withMakespans(4, {1, 1, 1})}};
        QCOMPARE(comparison.ranking(Metric::Makespan), (std::vector<std::size_t>{1, 0, 2}));
        const MeanInterval figure = *comparison.contenders[0].figure(Metric::Makespan);
        COMPARE_NEAR(figure.mean, 20, 1e-12);
        COMPARE_NEAR(*figure.margin, 4.302653 * 10 / std::sqrt(3), 1e-5);
        const MeanInterval difference =
            *comparison.contenders[1].difference(comparison.contenders[0], Metric::Makespan);
        QCOMPARE(difference.mean, -1.0);
        QCOMPARE(difference.margin, 0.0);
        // Twelve seeds: t is 2.201, and the standard error here is 1/12.
        COMPARE_NEAR(*withMakespans(1, {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}).figure(Metric::Makespan)->margin,
                     2.201 / 12, 1e-4);
    }

    void crossesStrategiesVariationsAndSeeds() {
        const Scratch scratch;
        ComparisonPlan plan{.scenario = fourInARow(),
                            .strategies = {"fcfs", "rr"},
                            .variations = {parseVariation("endpoints.lab.nodes=1,4"), parseVariation("noise=0.1")},
                            .seeds = 3,
                            .session = scratch.path("s"),
                            .threads = 4};
        double progress = 0;
        const Comparison comparison = runComparison(plan, [&](double share) { progress = share; });
        COMPARE_NEAR(progress, 1, 1e-9);
        QCOMPARE(comparison.contenders.size(), 4U);
        QCOMPARE(comparison.contenders[3].label, "round-robin, endpoints.lab.nodes=4, noise=0.1");
        COMPARE_NEAR(comparison.contenders[0].figure(Metric::Makespan)->mean, 40, 5);
        COMPARE_NEAR(comparison.contenders[1].figure(Metric::Makespan)->mean, 11, 3);
        QVERIFY(comparison.contenders[1].figure(Metric::Makespan)->margin > 0);
        QCOMPARE(differencesBy(comparison.contenders[0], comparison.contenders[1], Dimension::Width)
                     .at(0)
                     .contender.meanWait,
                 0.0);
        const std::vector<SavedRun> saved = SessionReader(plan.session).runs();
        QCOMPARE(saved.size(), 12U);
        QCOMPARE(saved[4].totals, comparison.contenders[1].runs[1].totals);

        plan.session.clear();
        plan.threads = 1;
        QCOMPARE(jsonOf(runComparison(plan)), jsonOf(comparison));
    }

    void forecastsAreMadeOnlyIfShownRankedOrSaved() {
        const Scratch scratch;
        ComparisonPlan plan{.scenario = findDemo("race").scenario(), .strategies = {"easy", "auto"}, .seeds = 2};
        const Comparison shown = runComparison(plan);
        plan.showsEtas = false;
        const Comparison skipped = runComparison(plan);
        for (const MetricSpec& metric : allMetrics()) {
            const auto figure = [&](const Comparison& all) { return metric.of(all.contenders[1].runs[1].totals); };
            QCOMPARE(figure(skipped), metric.metric == Metric::EtaError ? std::nullopt : figure(shown));
        }
        QCOMPARE(skipped.contenders[0].snapshot->inputs.scenario().settings, plan.scenario.settings);
        QCOMPARE(jsonOf(withEtas(skipped, plan)), jsonOf(shown));

        const auto etasUnder = [](const ComparisonPlan& one) {
            return runComparison(one).contenders[1].runs[1].totals.eta.count;
        };
        plan.rankBy = Metric::EtaError;
        QCOMPARE(etasUnder(plan), 12U);
        plan.rankBy = Metric::MeanJct;
        plan.session = scratch.path("s");
        QCOMPARE(etasUnder(plan), 12U);
    }

    void forecastsAreAddedOnlyToTheContendersThatFinished() {
        const ComparisonPlan plan{
            .scenario = findDemo("race").scenario(), .strategies = {"fcfs", "easy"}, .threads = 1, .showsEtas = false};
        std::stop_source stop;
        const Comparison part =
            runComparison(plan, [&](double share) { share >= 0.5 && stop.request_stop(); }, stop.get_token());
        QVERIFY(withEtas(part, plan, {}, stop.get_token()).etasSkipped);
        const Comparison forecast = withEtas(part, plan);
        QCOMPARE(forecast.contenders.size(), 1U);
        QCOMPARE(forecast.contenders[0].runs[0].totals.eta.count, 12U);
    }

    void onlyARuleKeepsCommasInBrackets() {
        using Values = std::vector<std::string>;
        QCOMPARE(parseVariation("rank=max(wait,1h), arrival").values, (Values{"max(wait,1h)", "arrival"}));
        QCOMPARE(parseVariation("functions.f.command=echo '(',true").values, (Values{"echo '('", "true"}));
    }

    void refusesBeforeAnythingIsSaved() {
        const Scratch scratch;
        for (const char* variation : {"retries=1,many", "nonesuch=1", "endpoints.other.nodes=2"}) {
            QVERIFY_THROWS_EXCEPTION(
                InputError,
                runComparison({fourInARow(), {"fcfs"}, {parseVariation(variation)}, 1, {}, scratch.path("s")}));
        }
        QVERIFY_THROWS_EXCEPTION(InputError, parseVariation("retries"));
        QVERIFY(!std::filesystem::exists(scratch.path("s")));
    }

    void stoppingLeavesWhatWasComplete() {
        std::stop_source stop;
        const Comparison comparison = runComparison(
            {.scenario = fourInARow(), .strategies = {"fcfs", "easy", "edf"}, .threads = 1},
            [&](double share) { share > 0.33 && stop.request_stop(); }, stop.get_token());
        QVERIFY(comparison.stopped);
        QCOMPARE(comparison.contenders.size(), 1U);
    }

    void aRecordingJoinsAsARunOfItsOwn() {
        Scenario scenario = fourInARow();
        auto tasks = std::make_shared<Workload>(*scenario.workload);
        tasks->recordings = {{timeAt(4), timeAt(14)}, {timeAt(14), timeAt(24), "lab"}, {timeAt(30), timeAt(30)}, {}};
        scenario.workload = tasks;
        const Comparison comparison = runComparison({scenario, {"fcfs"}});
        const Contender& recorded = comparison.contenders.at(1);
        QVERIFY(recorded.recorded());
        QCOMPARE(recorded.label, "as recorded");
        QCOMPARE(recorded.runs[0].totals.tasks, (TaskCounts{.total = 4, .completed = 3, .cancelled = 1}));
        QCOMPARE(recorded.runs[0].totals.utilization.cpu, 20.0 / 30);
        const ReplayDistance distance = *comparison.contenders[0].distance;
        QCOMPARE(std::tuple(distance.tasks, distance.recordedMeanWait, distance.replayedMeanWait,
                            distance.meanAbsStartError, distance.medianAbsStartError),
                 std::tuple(3U, 16.0, 10.0, 6.0, 4.0));
    }

    void aRecordedWideJobSpansNodes() {
        Scenario scenario = findDemo("race").scenario();
        auto tasks = std::make_shared<Workload>(*scenario.workload);
        tasks->recordings.resize(tasks->size());
        tasks->recordings[TaskId(0)] = {timeAt(0), timeAt(5), "cpu/3"};
        tasks->recordings[TaskId(2)] = {timeAt(1), timeAt(2)};
        scenario.workload = tasks;
        const SnapshotPtr run = runAsRecorded(scenario).snapshot;
        QCOMPARE(run->attempts[0].allocation.shares.size(), 4U);
        QCOMPARE(run->attempts[0].allocation.shares[0].node, NodeId(2));
        // The log says that it ran, although the cluster as described was too full.
        QCOMPARE(run->attempts[1].allocation.held().cpus, Cpus::of(8));
    }

    void backfillingWinsItsDemos() {
        for (const char* name : {"race", "backfill"}) {
            const Comparison comparison = runComparison(
                {.scenario = findDemo(name).scenario(), .strategies = {"fcfs", "easy"}, .depth = Depth::Totals});
            QVERIFY(comparison.contenders[1].figure(Metric::MeanWait)->mean <
                    0.8 * comparison.contenders[0].figure(Metric::MeanWait)->mean);
        }
    }
};

SIGNALBOX_SUITE(ComparisonTest)
#include "comparison_test.moc"
