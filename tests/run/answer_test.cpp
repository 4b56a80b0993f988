#include "core/compare/answer.h"
#include "core/compare/questions.h"
#include "core/run/sessions.h"
#include "tests/run/scenarios.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

using namespace signalbox;

namespace {

/// Four jobs of 100 s, two of ann and then two of bob, arrive together at one CPU. A replay has them wait 150 s on
/// average. Each wait is recorded as given, or not at all.
Scenario logOfFour(const std::vector<double>& recordedWaits, double lastCpus = 1) {
    const auto jobs = std::make_shared<Workload>();
    for (std::size_t job = 0; job < 4; ++job) {
        jobs->add({.function = jobs->functions.intern("job"),
                   .user = jobs->users.intern(job < 2 ? "ann" : "bob"),
                   .cpus = Cpus::of(job == 3 ? lastCpus : 1),
                   .timeLimit = fromSeconds(100),
                   .truth = {.duration = fromSeconds(100), .recorded = true},
                   .detail = detailWith({.account = "physics"})});
    }
    for (const double wait : recordedWaits) {
        jobs->recordings.push_back({.start = timeAt(wait), .finish = timeAt(wait + 100)});
    }
    return {.strategy = "fcfs", .endpoints = {{{.name = "lab"}}}, .workload = jobs};
}

struct Asked {
    explicit Asked(Comparison made)
        : comparison(std::move(made)), answer(answerOf(comparison).value()), text(textOf(answer, comparison)) {}
    Asked(const Scenario& today, std::string_view variation)
        : Asked(runComparison({.scenario = today,
                               .strategies = {"fcfs"},
                               .variations = {parseVariation(variation)},
                               .depth = Depth::Totals})) {}

    Comparison comparison;
    Answer answer;
    AnswerText text;
};

} // namespace

class AnswerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aRelativeValueHasTodayAsItsBaseline() {
        const Asked asked(logOfFour({0, 100, 200, 300}), "endpoints.lab.nodes=+1");
        QCOMPARE(asked.comparison.contenders[0].title, "today's cluster");
        QCOMPARE(asked.text.period, "4 jobs of 2 users, submitted over 0 s.");
        QCOMPARE(asked.text.question, "What would 1 more node do to the mean wait?");
        QVERIFY2(asked.text.answer.starts_with(
                     "1 more node would cut the mean wait from 2 min 30 s to 50 s, which is 67% less."),
                 asked.text.answer.c_str());
        QCOMPARE(asked.answer.winner(), 1U);
        QCOMPARE(asked.answer.error->amount(), 0);
        const GroupChange& most = asked.answer.users.front();
        QCOMPARE(std::tuple(most.name, most.before, most.after), std::tuple("bob", 250, 100));
        QCOMPARE(asked.answer.accounts.at(0).after, 50);
    }

    void aDifferenceWithinTheErrorHasNoWinner() {
        const Scenario late = logOfFour({120, 220, 320, 420});
        const Asked small(late, "endpoints.lab.nodes=+1");
        QCOMPARE(small.answer.error->amount(), 120);
        QCOMPARE(small.answer.alternatives[1].finding, Finding::WithinError);
        QVERIFY(!small.answer.winner());
        QVERIFY(small.text.answer.contains("1 min 40 s is smaller than the replay's own error of 2 min"));
        std::ostringstream json;
        writeComparisonJson(json, small.comparison);
        QVERIFY(json.str().contains(R"("winner": null)"));
        QCOMPARE(Asked(late, "endpoints.lab.nodes=+3").answer.winner(), 1U);
    }

    void errorsThatCancelAreNoPrecision() {
        const Asked asked(logOfFour({300, 200, 100, 0}), "endpoints.lab.nodes=+1");
        QCOMPARE(asked.answer.error->gap(), 0);
        // Errors of -300, -100, 100 and 300 s have a standard deviation of 258.2 s, and Student's t is 3.182.
        COMPARE_NEAR(asked.answer.error->amount(), 3.182 * 258.2 / 2, 0.1);
        QVERIFY(!asked.answer.winner());
    }

    void theErrorIsOfTodayEvenIfNoContenderIs() {
        const Asked asked(logOfFour({10, 110, 210, 310}), "endpoints.lab.nodes=2,4");
        QCOMPARE(asked.answer.alternatives.size(), 2U);
        QCOMPARE(std::pair(asked.answer.error->replayed, asked.answer.error->recorded), std::pair(150.0, 160.0));
        QVERIFY(asked.text.detail.contains("The baseline is not today's"));
    }

    void rejectingAJobIsNoGain() {
        Scenario today = logOfFour({}, 2);
        today.endpoints[0].declared.nodes = 2;
        const Asked asked(today, "endpoints.lab.nodes=-1");
        // Over the jobs that each completes, the waits are 75 s and 100 s.
        QCOMPARE(asked.answer.commonJobs, 3U);
        COMPARE_NEAR(*asked.answer.alternatives[0].value, 100.0 / 3, 1e-9);
        QCOMPARE(asked.answer.alternatives[1].jobsLost, 1U);
        QCOMPARE(asked.answer.winner(), 0U);
        QVERIFY(asked.text.answer.starts_with("1 fewer node would keep 1 job from completing."));
        QCOMPARE(asked.answer.users.back().jobsLost, 1U);
    }

    void whatCannotBeCheckedIsSaid() {
        const LoadedScenario guessed{
            .scenario = logOfFour({}), .notes = {.ignored = {"Topology"}}, .endpointsAssumed = true};
        const Asked asked(runComparison(
            {.scenario = guessed.scenario, .strategies = {"fcfs", "easy"}, .ignored = notModelledIn(guessed)}));
        QVERIFY(!asked.answer.error && !asked.answer.winner());
        QVERIFY(asked.text.accuracy.contains("cannot be checked"));
        QVERIFY(asked.text.cautions.at(0).contains("a guess from the log"));
        QCOMPARE(asked.text.unmodelled.at(0), "Topology");
    }

    void aPolicyThatIgnoresAMaintenanceIsPointedOut() {
        const Variation out = nodesOut("lab", "0s", fromSeconds(60));
        const Asked bound(runComparison(planOfQuestion(logOfFour({}), out, "fcfs")));
        QCOMPARE(bound.answer.alternatives[1].value, 150 + 60);
        QVERIFY(bound.text.cautions.empty());
        const Asked free(runComparison(planOfQuestion(logOfFour({}), out, "round-robin")));
        QVERIFY(free.text.cautions.at(0).starts_with("The policy round-robin ignores the cluster's limits"));
    }

    void eachSeedDrawsItsOwnWork() {
        const Scenario today = test::scenarioOfYaml("endpoints: [{name: lab, cpus: 2}]\n"
                                                    "functions: [{name: f, duration: 10s}]\n"
                                                    "generate: {count: 100, over: 500s}");
        const Asked asked(runComparison(planOfQuestion(today, moreWork(20), "fcfs")));
        const Contender& more = asked.comparison.contenders[1];
        QCOMPARE(more.title, "20% more work");
        QCOMPARE(more.runs[0].totals.tasks.total, 120U);
        QVERIFY(more.runs[0].totals.wait != more.runs[1].totals.wait);
        QVERIFY(!asked.answer.commonJobs);
        QCOMPARE(asked.comparison.ranking(Metric::MeanWait).front(), 0U);
    }

    void settingsCanBeRelativeToo() {
        Scenario today = test::fourInARow();
        today.settings["retries"] = "3";
        const Asked asked(today, "retries=+2,-1");
        QCOMPARE(asked.comparison.contenders[1].snapshot->inputs.scenario().settings.at("retries"), "5");
        QCOMPARE(asked.comparison.contenders[2].snapshot->inputs.scenario().settings.at("retries"), "2");
        QVERIFY(!answerOf(runComparison({.scenario = today, .variations = {parseVariation("retries=1,2")}})));
    }

    void savedRunsGiveTheSameAnswer() {
        const test::Scratch scratch;
        ComparisonPlan plan = planOfQuestion(logOfFour({10, 110, 210, 310}), moreNodes({.name = "lab"}, 2), "fcfs");
        plan.session = scratch.path("saved.signalbox");
        const Asked fresh(runComparison(plan));
        std::vector<RunResult> runs;
        for (const SavedRun& run : SessionReader(plan.session).runs()) {
            runs.push_back(loadSavedRun(plan.session, run.info.number));
        }
        const Asked saved(comparisonOf(runs));
        QCOMPARE(saved.text.question, "What would 2 more nodes do to the mean wait?");
        QCOMPARE(saved.text.answer, fresh.text.answer);
        QCOMPARE(saved.text.accuracy, fresh.text.accuracy);
    }
};

SIGNALBOX_SUITE(AnswerTest)
#include "answer_test.moc"
