#include "core/model/errors.h"
#include "core/strategy/rule/rank_rule.h"
#include "tests/support/dice.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

namespace {

using TaskOrder = std::vector<std::size_t>;

/// The order in which the tasks from `first` on start, counted from it.
TaskOrder orderOfStarts(const ScenarioBuilder& builder, std::size_t first = 0) {
    Trial trial(builder);
    trial.finish();
    TaskOrder order(trial.tasks.size() - first);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t task) { return trial[first + task].start; });
    return order;
}

ScenarioBuilder underRule(std::string rank, double cpus = 1) {
    ScenarioBuilder builder("rule", {{"rank", std::move(rank)}, {"eta", "off"}});
    builder.endpoint("machine", cpus);
    return builder;
}

Job withPriority(std::string priority) {
    Job job;
    job.detail.columns.emplace_back("priority", std::move(priority));
    return job;
}

/// A random expression over the CPUs, with its value for 3 of them.
std::pair<std::string, double> randomRank(Dice& dice, int depth) {
    if (depth == 0) {
        const double number = dice.upTo(40) / 4;
        return dice.among<std::pair<std::string, double>>(
            {{"cpus", 3}, {"CPUs", 3}, {fmt::format("{}", number), number}, {fmt::format("{}m", number), number * 60}});
    }
    const auto [a, x] = randomRank(dice, depth - 1);
    const auto [b, y] = randomRank(dice, static_cast<int>(dice.below(static_cast<std::size_t>(depth))));
    return dice.among<std::pair<std::string, double>>({{fmt::format("({} + {})", a, b), x + y},
                                                       {fmt::format("({}-{})", a, b), x - y},
                                                       {fmt::format("({} * {})", a, b), x * y},
                                                       {fmt::format("(-{})", a), -x},
                                                       {fmt::format("max({},\t{})", a, b), std::max(x, y)},
                                                       {fmt::format("({0} <= {1} ? {1} : 7)", a, b), x <= y ? y : 7}});
}

} // namespace

class RuleTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void byArrivalItIsEasy() {
        for (std::uint64_t seed = 1; seed <= 3; ++seed) {
            const auto transcript = [&](const char* strategy) {
                Dice dice(seed);
                ScenarioBuilder builder(strategy, {{"rank", "arrival"}, {"failure_rate", "0.1"}, {"retries", "1"}});
                builder.endpoint("small", 4).declared.nodes = 3;
                builder.endpoint("large", 8, 2);
                for (int job = 0; job < 80; ++job) {
                    const double duration = 1 + dice.upTo(100);
                    builder.add({.arrival = dice.upTo(600),
                                 .duration = duration,
                                 .cpus = 1 + dice.upTo(11),
                                 .limit = dice.oneIn(8) ? -1 : 2 * duration});
                }
                Trial trial(builder);
                std::vector<std::tuple<double, double, Time>> times;
                for (const Fate& fate : trial.finish().tasks) {
                    times.emplace_back(fate.start, fate.finish, fate.eta.value().expected);
                }
                return times;
            };
            QCOMPARE(transcript("rule"), transcript("easy"));
        }
    }

    void itReadsEachPartOfARequest() {
        const auto order = [](const char* rank) {
            ScenarioBuilder builder = underRule(rank, 8);
            Endpoint& machine = builder.scenario.endpoints.front().declared;
            machine.perNode.gpus = Gpus::of(4);
            machine.perNode.memory = mebibytes(8192);
            builder.add({.cpus = 7, .limit = 20, .memory = 1024, .gpus = 2});
            builder.add({.cpus = 5, .memory = 3072, .gpus = 3});
            builder.add({.cpus = 6, .limit = 10, .memory = 2048, .gpus = 1});
            return orderOfStarts(builder);
        };
        QCOMPARE(order("cpus"), (TaskOrder{1, 2, 0}));
        QCOMPARE(order("-gpus"), (TaskOrder{1, 0, 2}));
        QCOMPARE(order("abs(memory - 2)"), (TaskOrder{2, 0, 1}));
        QCOMPARE(order("limit"), (TaskOrder{2, 0, 1}));
    }

    void aTaskThatNamesNoNodesHasTheFewestThatItFits() {
        ScenarioBuilder builder = underRule("-nodes", 2);
        builder.scenario.endpoints.front().declared.nodes = 4;
        builder.add({.cpus = 5});
        builder.add({.cpus = 4, .nodes = 4});
        builder.add({.cpus = 8});
        QCOMPARE(orderOfStarts(builder), (TaskOrder{1, 2, 0}));
    }

    void priorityIsTheTasksOwnElseThatOfItsQos() {
        ScenarioBuilder builder = underRule("-priority");
        builder.scenario.rules = std::make_shared<ClusterRules>(ClusterRules{.qos = {{.name = "high", .priority = 5}}});
        builder.add(withPriority("-1"));
        builder.add({});
        builder.add({.detail = *detailWith({.qos = "high"})});
        builder.add(withPriority("10"));
        QCOMPARE(orderOfStarts(builder), (TaskOrder{3, 2, 1, 0}));
    }

    void aTaskWithoutARankGoesLastAndIsReportedOnce() {
        ScenarioBuilder builder = underRule("priority");
        builder.add(withPriority("high"));
        builder.add(withPriority("low"));
        builder.add(withPriority("1e300"));
        QCOMPARE(orderOfStarts(builder), (TaskOrder{2, 0, 1}));
        const auto notes = Trial(builder).finish().all<Note>();
        QCOMPARE(notes.size(), 1U);
        QCOMPARE(notes[0].second.level, LogLevel::Warning);
        QCOMPARE(notes[0].second.task, TaskId(0));
    }

    void aRuleOnLimitsWarnsOfTasksWithoutOne() {
        for (const auto& [rule, warnings] : {std::pair{"limit * cpus", 1U}, {"min(limit, 1h)", 0U}}) {
            ScenarioBuilder builder = underRule(rule);
            builder.add({.duration = 10});
            builder.add({.duration = 10});
            QCOMPARE(Trial(builder).finish().all<Note>().size(), warnings);
        }
    }

    void usersTakeTurnsByUsage() {
        ScenarioBuilder builder = underRule("usage");
        builder.add({.duration = 25, .user = "ann"});
        builder.add({.duration = 10, .user = "ann"});
        for (int task = 0; task < 4; ++task) {
            builder.add({.duration = 10, .user = "bob"});
        }
        QCOMPARE(orderOfStarts(builder), (TaskOrder{0, 2, 3, 4, 1, 5}));
    }

    void waitingTasksAreRankedByWhatIsLearnedMeanwhile() {
        for (const char* rank : {"predicted", "shortest"}) {
            ScenarioBuilder builder = underRule(rank);
            for (int pair = 0; pair < 12; ++pair) {
                builder.add({.duration = 1000, .function = "slow"});
                builder.add({.duration = 10, .function = "quick"});
            }
            const TaskOrder order = orderOfStarts(builder);
            QCOMPARE(order.front(), 0U); // Nothing is known at first, least of all the true durations.
            QVERIFY(std::all_of(order.end() - 6, order.end(), [](std::size_t task) { return task % 2 == 0; }));
        }
    }

    void aForecastFollowsTheRule() {
        ScenarioBuilder builder("rule", {{"rank", "shortest"}});
        builder.endpoint("machine");
        builder.add({.duration = 100, .limit = 100});
        builder.add({.arrival = 1, .duration = 5000, .limit = 5000});
        builder.add({.arrival = 2, .duration = 10, .limit = 10});
        Trial trial(builder);
        QCOMPARE(trial.finish()[2].finish, 110.0);
        QVERIFY(trial[2].eta.value().expected < timeAt(200));
    }

    void aFaultIsNamedAndMarked_data() {
        QTest::addColumn<QString>("rule"); // With the part at fault between guillemets.
        QTest::addColumn<QString>("words");
        const auto row = [](const char* rule, const char* words) { QTest::newRow(rule) << rule << words; };
        row("«»", "empty");
        row("«cpu» * limit", "Did you mean 'cpus'");
        row("«duration»", "no variable named 'duration'");
        row("«wpf3»", "Did you mean 'wfp3'");
        row("2 * «wfp3»", "(wait / estimate)^3");
        row("«rnd»()", "no function named 'rnd'");
        row("«log» (cpus)", "no space");
        row("1 + «sqrt»(1, 2) + sqrt(3)", "number of arguments");
        row("cpus «=» 3", "==");
        row("cpus«**»2", "^");
        row("1«,»5 * cpus", "decimals");
        row("(1«,»5) * cpus", "decimals");
        row("«(»cpus * (1 + gpus)", "not closed");
        row("cpus«)»", "not opened");
        row("cpus +«»", "ends too soon");
        row("cpus «gpus»", "not expected");
        row("-«-»cpus", "not expected");
        row("wait > «5min»", "s, m, h or d");
        row("wait > 1h «?» 0", "no ':'");
        row("wait «:» 0", "no '?'");
        row("cpus «×» 2", "plain letters");
    }

    void aFaultIsNamedAndMarked() {
        QFETCH(QString, rule);
        QFETCH(QString, words);
        std::string text = QString(rule).remove(u'«').remove(u'»').toStdString();
        const RankFault fault = findRankFault(text).value();
        QVERIFY2((fault.message + fault.remedy).contains(words.toStdString()), (fault.message + fault.remedy).c_str());
        QVERIFY_THROWS_EXCEPTION(InputError, Trial(underRule(text)));
        QCOMPARE(QString::fromStdString(text.insert(fault.position + fault.length, "»").insert(fault.position, "«")),
                 rule);
    }

    void anyWellFormedRuleHasItsValue() {
        for (std::uint64_t seed = 1; seed <= 300; ++seed) {
            Dice dice(seed);
            const auto [text, value] = randomRank(dice, 4);
            RankValues values;
            values[RankInput::Cpus] = 3;
            QVERIFY2(RankRule(text).rank(values) == value, text.c_str());
        }
    }
};

SIGNALBOX_SUITE(RuleTest)
#include "rule_test.moc"
