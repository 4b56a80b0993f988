#include "core/model/random.h"
#include "core/predict/models.h"
#include "tests/support/suite.h"

using namespace signalbox;

namespace {

/// Endpoints "a" and "b" at sites of those names, and the function "work".
std::shared_ptr<Catalog> twoSites() {
    auto catalog = std::make_shared<Catalog>();
    catalog->addEndpoint({.name = "a", .site = "a"});
    catalog->addEndpoint({.name = "b", .site = "b"});
    catalog->addFunction({.name = "work"});
    return catalog;
}

/// Takes a task through its whole life.
void run(Models& models, const Task& task, GroupId group, double seconds) {
    RunTimeModel& model = models.runTimes();
    model.taskArrived(task, task.arrival, models);
    model.attemptStarted(task, group, task.arrival, models);
    model.attemptEnded(task, group, Exit::Succeeded, seconds, false, models);
    models.learnRunTime(task, group, fromSeconds(seconds));
    model.taskEnded(task, task.arrival + fromSeconds(seconds));
}

Task taskNumber(std::size_t number, UserId user = {}) {
    return {.id = TaskId(number),
            .function = FunctionId(0),
            .user = user,
            .arrival = timeAt(1e4 * static_cast<double>(number))};
}

constexpr SiteId siteA(1);
constexpr SiteId siteB(2);

} // namespace

class PredictorsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theRollingWindowHoldsExactlyLastN() {
        const PredictorOptions options{.lastN = 3};
        DeltaPredictor model;
        QVERIFY(!model.predict(0, options));
        const double expected[] = {1, 1.5, 2, 3, 4, 5};
        for (int sample = 1; sample <= 6; ++sample) {
            model.learn(0, fromSeconds(sample), options);
            QCOMPARE(model.predict(0, options), fromSeconds(expected[sample - 1]));
            QCOMPARE(model.learned(), sample >= 4);
        }
    }

    void inputLengthGrowsFromAConstantToAQuadratic() {
        const PredictorOptions options{.kind = PredictorKind::InputLength};
        DeltaPredictor model;
        model.learn(100, fromSeconds(1), options);
        QCOMPARE(model.predict(400, options), fromSeconds(1));
        model.learn(200, fromSeconds(4), options);
        QCOMPARE(model.predict(400, options), fromSeconds(10));
        // The line is negative here, which must not read as "unknown".
        QCOMPARE(model.predict(10, options), fromSeconds(1));
        model.learn(300, fromSeconds(9), options);
        QCOMPARE(model.predict(50, options), fromSeconds(0.25));
        QCOMPARE(model.predict(400, options), fromSeconds(16));
    }

    void aFitWaitsForTrainEverySamples() {
        const PredictorOptions options{.kind = PredictorKind::InputLength, .trainEvery = 2};
        DeltaPredictor model;
        model.learn(1, fromSeconds(1), options);
        model.learn(2, fromSeconds(2), options);
        model.learn(3, fromSeconds(30), options);
        QCOMPARE(model.predict(3, options), fromSeconds(3));
    }

    void transfersAreFittedAndKeepLearning() {
        Models models(twoSites(), {}, {});
        QCOMPARE(models.transferTime(siteA, siteA, Bytes(1000)), Duration{});
        QCOMPARE(models.transferTime(siteA, siteB, Bytes(25'000'000)), fromSeconds(3));
        for (const double bytes : {1e3, 1e6, 1e9, 2e9}) {
            models.learnTransfer(siteA, siteB,
                                 {Bytes::of(bytes), fromSeconds(5 + 1e-7 * bytes + 0.1 * std::log(bytes))});
        }
        COMPARE_NEAR(toSeconds(models.transferTime(siteA, siteB, Bytes(500'000'000))), 55 + 0.1 * std::log(5e8), 1e-3);
        COMPARE_NEAR(toSeconds(models.transferTime(siteB, siteA, Bytes(0))), 5, 1e-3);
    }

    void modelFilesAreUsedAsTheyAre() {
        const Priors priors{.transfers = {{.from = "a",
                                           .to = "b",
                                           .samples = {{Bytes(1), fromSeconds(99)}},
                                           .weights = {{5, 1e-7, 0}}}},
                            .imports = {{"numpy", "b", fromSeconds(0.5)}}};
        Models models(twoSites(), {}, priors);
        QCOMPARE(models.transferTime(siteA, siteB, Bytes(10'000'000)), fromSeconds(6));
        QCOMPARE(models.importTime("numpy", GroupId(1)), fromSeconds(0.5));
        QCOMPARE(models.importTime("numpy", GroupId(0)), Duration{});
        models.learnImport("numpy", GroupId(1), fromSeconds(0.9));
        QCOMPARE(models.importTime("numpy", GroupId(1)), fromSeconds(0.6));
    }

    void savedModelsSurviveARunThatLacksTheirNames() {
        Models models(twoSites(), {}, {});
        const Task task{.function = FunctionId(0)};
        models.learnRunTime(task, GroupId(1), fromSeconds(7));
        models.learnLatency(EndpointId(1), fromSeconds(40));
        const Models elsewhere(std::make_shared<Catalog>(), {}, {.learned = models.save()});
        const Models back(twoSites(), {}, {.learned = elsewhere.save()});
        QCOMPARE(back.runTime(task, GroupId(1)), fromSeconds(7));
        QCOMPARE(back.latency(EndpointId(1)), fromSeconds(40));

        const std::string text = models.save();
        for (std::size_t length = 0; length < text.size(); ++length) {
            const Models cut(twoSites(), {}, {.learned = text.substr(0, length)});
            QCOMPARE(cut.runTime(task, GroupId(1)).value_or(fromSeconds(7)), fromSeconds(7));
        }
    }

    void aDamagedTransferModelPredictsNoNegativeTime() {
        TransferModel model;
        model.load(std::vector<double>{5, 1, 1, 5, 1.6, -4e6, 1, 0, 0, 0, 0, 0, 0, 0});
        QCOMPARE(model.predict(Bytes(9), nominalLink()), Duration{});
    }

    void aDistributionMovesOnAsItsTaskOutlivesIt() {
        const std::vector<RunTimeDistribution::Weighted> twoKinds{{10, 0.65F}, {1000, 0.35F}};
        const RunTimeDistribution belief(twoKinds, 1500);
        QCOMPARE(belief.median(), 10.0);
        QCOMPARE(belief.quantileGiven(0.5, 20), 1000.0);
        QCOMPARE(belief.quantileGiven(0.5, 1100), 1500.0);
    }

    void theRunTimeModelLearnsWhichFeatureMatters() {
        // Run time follows the width alone, while limits vary at random.
        const std::shared_ptr<Catalog> catalog = twoSites();
        const UserId user = catalog->addUser("ann");
        Models models(catalog, {}, {});
        Random random(1, Purpose::Workload);
        int wrongLately = 0;
        for (std::size_t i = 0; i < 1000; ++i) {
            const auto width = static_cast<double>(1 + random.below(2));
            const Task task{.id = TaskId(i),
                            .function = FunctionId(0),
                            .user = user,
                            .arrival = timeAt(1000.0 * static_cast<double>(i)),
                            .request = {Cpus::of(width)},
                            .timeLimit = fromSeconds(1000.0 + 100 * static_cast<double>(random.below(50)))};
            const double predicted = models.predictRunTime(task, GroupId(0), task.arrival)->median();
            wrongLately += i >= 800 && predicted != 300 * width ? 1 : 0;
            run(models, task, GroupId(0), 300 * width);
        }
        QVERIFY2(wrongLately <= 4, qPrintable(QString::number(wrongLately)));
        const Models loaded(catalog, {}, {.learned = models.save()});
        QCOMPARE(loaded.runTimes().weights().save(), models.runTimes().weights().save());
        QCOMPARE(loaded.save(), models.save());
    }

    void timesCarryOverToOtherHardwareWithOrWithoutAUser() {
        for (const UserId user : {UserId(), UserId(0)}) {
            Models models(twoSites(), {}, {});
            run(models, taskNumber(0, user), GroupId(1), 10);
            for (std::size_t i = 1; i < 10; ++i) {
                run(models, taskNumber(i, user), GroupId(0), 100);
            }
            COMPARE_NEAR(models.predictRunTime(taskNumber(10, user), GroupId(1), timeAt(1e5))->quantile(0.99), 10,
                         1e-3);
        }
    }

    void aFunctionWhoseTimesVaryWidelyIsNotRegular() {
        Models models(twoSites(), {}, {});
        for (std::size_t i = 0; i < 10; ++i) {
            run(models, taskNumber(i), GroupId(0), i % 2 == 0 ? 1 : 1000);
        }
        QVERIFY(!models.runTimes().isRegular(FunctionId(0)));
    }

    void savedHistoriesGoByNameAndAreBounded() {
        constexpr std::size_t users = 1000;
        const std::shared_ptr<Catalog> first = twoSites();
        const auto second = std::make_shared<Catalog>();
        second->addEndpoint({.name = "b"});
        second->addFunction({.name = "other"});
        const FunctionId work = second->addFunction({.name = "work"});
        for (std::size_t i = 0; i < users; ++i) {
            first->addUser("u" + std::to_string(i));
            second->addUser("u" + std::to_string(users - 1 - i));
        }
        Models models(first, {}, {});
        for (std::size_t i = 0; i < users; ++i) {
            // No two have the same limit, so only a user's own history can give the time.
            Task task = taskNumber(i, UserId(i));
            task.timeLimit = fromSeconds(1e4 + static_cast<double>(i));
            run(models, task, GroupId(1), static_cast<double>(i + 1));
        }
        const std::string saved = models.save();
        QVERIFY(std::ranges::count(saved, '\n') < 300);
        const Models loaded(second, {}, {.learned = saved});
        const Task task{.id = TaskId(0), .function = work, .user = second->users().find("u899")};
        QCOMPARE(loaded.predictRunTime(task, GroupId(0), Time())->median(), 900.0);
    }
};

SIGNALBOX_SUITE(PredictorsTest)
#include "predictors_test.moc"
