#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

std::vector<double> startsOf(const ScenarioBuilder& builder) {
    Trial trial(builder);
    trial.finish();
    std::vector<double> starts;
    std::ranges::transform(trial.tasks, std::back_inserter(starts), &Fate::start);
    return starts;
}

/// On 4 CPUs: a long task holds 2, the head needs 3, and three more come behind it.
ScenarioBuilder blockedHead(std::string strategy) {
    ScenarioBuilder builder(std::move(strategy));
    builder.endpoint("machine", 4);
    builder.add({.arrival = 0, .duration = 100, .cpus = 2, .limit = 100});
    builder.add({.arrival = 1, .duration = 10, .cpus = 3, .limit = 10});
    builder.add({.arrival = 2, .duration = 200, .cpus = 2, .limit = 200});
    builder.add({.arrival = 3, .duration = 300, .cpus = 1, .limit = 300});
    builder.add({.arrival = 4, .duration = 96, .cpus = 1, .limit = 96});
    return builder;
}

} // namespace

class BatchTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void fcfsLetsNothingPass() {
        QCOMPARE(startsOf(blockedHead("fcfs")), (std::vector<double>{0, 100, 110, 110, 110}));
    }

    void easyBackfillsIntoSpareRoomAndBeforeTheShadow() {
        QCOMPARE(startsOf(blockedHead("easy")), (std::vector<double>{0, 100, 110, 3, 4}));
        Trial trial(blockedHead("easy"));
        trial.finish();
        QCOMPARE(trial[1].waits.front().until, timeAt(100));
        QCOMPARE(trial[2].waits.front().cause, WaitCause::Reservation);
        QCOMPARE(trial[3].tries[0].bound.choice.rule, Rule::Backfilled);
        QCOMPARE(trial[3].tries[0].bound.choice.other, TaskId(1));
    }

    void firstFitMayDelayTheHead() {
        QCOMPARE(startsOf(blockedHead("first-fit")), (std::vector<double>{0, 202, 2, 100, 100}));
    }

    void edfOrdersByDeadline() {
        ScenarioBuilder builder("edf");
        builder.endpoint("one");
        builder.add({.duration = 10});
        builder.add({.duration = 10, .slo = 50});
        builder.add({.duration = 10, .slo = 20});
        QCOMPARE(startsOf(builder), (std::vector<double>{20, 10, 0}));
    }

    void aHeadThatIsOvertakenLosesItsReservation() {
        ScenarioBuilder builder("edf");
        builder.endpoint("one");
        builder.add({.duration = 10, .limit = 10});
        builder.add({.arrival = 1, .duration = 10, .limit = 10, .slo = 50});
        builder.add({.arrival = 2, .duration = 10, .limit = 10, .slo = 20});
        Trial trial(builder);
        QCOMPARE(trial.runUntil(1)[1].waits.back().until, timeAt(10));
        QCOMPARE(trial.runUntil(2)[1].waits.back().until, never);
        QCOMPARE(trial[2].waits.back().until, timeAt(10));
    }

    void easyPlusPlusBackfillsOnTheUsersRecord() {
        for (const auto& [strategy, start] : {std::pair("easy", 210.0), std::pair("easy++", 102.0)}) {
            ScenarioBuilder builder(strategy);
            builder.endpoint("machine", 2);
            builder.add({.duration = 10, .limit = 1000, .user = "u"});
            builder.add({.duration = 20, .limit = 1000, .user = "u"});
            builder.add({.arrival = 100, .duration = 100, .limit = 100});
            builder.add({.arrival = 101, .duration = 10, .cpus = 2, .limit = 10});
            builder.add({.arrival = 102, .duration = 15, .limit = 1000, .user = "u"});
            QCOMPARE(startsOf(builder)[4], start);
        }
    }

    void tasksWithoutLimitsDoNotStarveTheHead() {
        ScenarioBuilder builder("easy");
        builder.endpoint("machine", 3);
        builder.add({.duration = 10, .cpus = 2});
        builder.add({.arrival = 1, .duration = 10, .cpus = 3});
        for (int i = 0; i < 50; ++i) {
            builder.add({.arrival = 2.0 + i, .duration = 10});
        }
        QCOMPARE(startsOf(builder)[1], 10.0);
    }

    void aFullPartitionHoldsUpNoOther() {
        ScenarioBuilder builder("fcfs");
        builder.endpoint("a");
        builder.endpoint("b");
        builder.add({.duration = 10, .partition = "a"});
        builder.add({.duration = 10, .partition = "a"});
        builder.add({.arrival = 1, .duration = 10, .partition = "b"});
        QCOMPARE(startsOf(builder), (std::vector<double>{0, 10, 1}));
    }

    void multifactorFavoursTheUserWhoHasRunLess() {
        ScenarioBuilder builder("multifactor");
        builder.endpoint("one");
        builder.add({.duration = 1000, .user = "heavy"});
        builder.add({.arrival = 1, .duration = 10, .user = "heavy"});
        builder.add({.arrival = 2, .duration = 10, .user = "light"});
        QCOMPARE(startsOf(builder), (std::vector<double>{0, 1010, 1000}));
        builder.scenario.settings["priority_weight_fairshare"] = "0";
        QCOMPARE(startsOf(builder), (std::vector<double>{0, 1000, 1010}));
    }

    void aLongQueueKeepsItsOrder() {
        ScenarioBuilder builder("easy", {{"eta", "off"}});
        builder.endpoint("machine", 2);
        for (int i = 0; i < 1000; ++i) {
            builder.add({.duration = 1, .cpus = 2, .limit = 1});
        }
        const std::vector<double> starts = startsOf(builder);
        QVERIFY(std::ranges::is_sorted(starts));
        QCOMPARE(starts.back(), 999.0);
    }
};

SIGNALBOX_SUITE(BatchTest)
#include "batch_test.moc"
