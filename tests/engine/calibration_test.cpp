#include "core/forecast/rollout_batch.h"
#include "core/model/random.h"
#include "core/strategy/strategies.h"
#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

bool holdsFinish(const Fate& fate) {
    return toSeconds(fate.eta->low) <= fate.finish && fate.finish <= toSeconds(fate.eta->high);
}

/// In multiples of the time from the task's arrival to its ETA.
double intervalWidth(const Fate& fate) {
    return toSeconds(fate.eta->high - fate.eta->low) / (toSeconds(fate.eta->expected) - fate.arrival);
}

ScenarioBuilder fourCpus() {
    ScenarioBuilder builder("easy");
    builder.endpoint("machine", 4);
    return builder;
}

/// Tasks of 10 s, in waves of twelve that each end before the next.
ScenarioBuilder constantWaves(int waves) {
    ScenarioBuilder builder = fourCpus();
    for (int i = 0; i < 12 * waves; ++i) {
        builder.add({.arrival = 100 * std::floor(i / 12.0), .duration = 10});
    }
    return builder;
}

/// Runs it, and returns what a live run would have saved.
std::string learnedFrom(const ScenarioBuilder& builder) {
    const RunInputs inputs = builder.inputs();
    Simulation simulation(inputs, findStrategy(inputs.scenario().strategy));
    Scheduler& scheduler = simulation.driver().scheduler();
    Forecaster forecaster({});
    while (!simulation.done()) {
        simulation.step();
        std::vector<Event> events = std::exchange(scheduler.events(), {});
        forecaster.observe(scheduler, events);
        if (const std::unique_ptr<RolloutBatch> forecast = forecaster.prepare(scheduler)) {
            forecast->run();
            forecaster.publish(*forecast, simulation.now(), events);
        }
    }
    return scheduler.state().models->save(forecaster.savedCalibration());
}

std::string withoutCalibration(const std::string& learned) {
    return learned.substr(0, learned.find("calibration ")) +
           learned.substr(learned.find('\n', learned.find("calibration ")) + 1);
}

Trial startingFrom(ScenarioBuilder builder, std::string learned) {
    builder.scenario.priors.learned = std::move(learned);
    return Trial(builder);
}

} // namespace

class CalibrationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void intervalsHoldInSmallRuns_data() {
        QTest::addColumn<double>("meanGap");
        QTest::addColumn<int>("functions");
        QTest::addColumn<bool>("limited");
        QTest::newRow("batch with limits") << 0.0 << 3 << true;
        QTest::newRow("light stream") << 60.0 << 1 << false;
        QTest::newRow("light stream of many functions") << 60.0 << 12 << false;
        QTest::newRow("heavy stream") << 28.0 << 3 << false;
        QTest::newRow("heavy stream with limits") << 28.0 << 3 << true;
    }

    void intervalsHoldInSmallRuns() {
        QFETCH(double, meanGap);
        QFETCH(int, functions);
        QFETCH(bool, limited);
        double scored = 0;
        double inside = 0;
        for (std::uint64_t seed = 1; seed <= 40; ++seed) {
            Random random(seed, Purpose::Workload);
            ScenarioBuilder builder = fourCpus();
            // A typical run uses a fifth of its limits.
            const double slack = 1 + 2.5 * std::exp(random.normal());
            double now = 0;
            for (std::uint64_t left = 20 + random.below(60); left > 0; --left) {
                const double seconds = 100 * std::exp(0.5 * random.normal());
                builder.add({.arrival = now += meanGap * random.exponential(),
                             .duration = seconds,
                             .limit = limited ? seconds * slack * (1 + random.exponential() / 2) : -1,
                             .function = "f" + std::to_string(random.below(static_cast<std::uint64_t>(functions)))});
            }
            Trial trial(builder);
            for (const Fate& fate : trial.finish().tasks) {
                scored += fate.eta ? 1 : 0;
                inside += fate.eta && holdsFinish(fate) ? 1 : 0;
            }
        }
        COMPARE_NEAR(inside / scored, 0.8, 0.1);
    }

    void constantTimesSoonHaveNarrowIntervals() {
        Trial trial(constantWaves(5));
        trial.finish();
        QVERIFY(intervalWidth(trial[23]) > 0.3);
        for (std::size_t i = 48; i < 60; ++i) {
            QVERIFY(holdsFinish(trial[i]));
            QVERIFY2(intervalWidth(trial[i]) < 0.05, qPrintable(QString::number(intervalWidth(trial[i]))));
        }
    }

    void onePrecedentIsNotTakenForCertain() {
        ScenarioBuilder builder = fourCpus();
        builder.add({.duration = 10});
        builder.add({.arrival = 100, .duration = 17});
        Trial trial(builder);
        QCOMPARE(trial.finish()[1].eta->expected, timeAt(110));
        QVERIFY(holdsFinish(trial[1]));
    }

    void aWaitBehindUnknownTasksIsInDoubt() {
        ScenarioBuilder builder = constantWaves(1);
        for (int i = 0; i < 20; ++i) {
            builder.add({.arrival = 100, .duration = 80, .limit = 1000, .function = "new"});
        }
        const TaskId last = builder.add({.arrival = 101, .duration = 10, .cpus = 4});
        Trial trial(builder);
        QVERIFY(holdsFinish(trial.finish()[last]));
        const Estimate end = trial.all<RunPredicted>().back().second.finish;
        QVERIFY(end.low <= timeAt(trial.makespan()) && timeAt(trial.makespan()) <= end.high);
    }

    void noIntervalReachesBeyondTheLimit() {
        ScenarioBuilder builder = fourCpus();
        builder.add({.duration = 95, .limit = 100});
        builder.add({.arrival = 1000, .duration = 95, .limit = 100});
        Trial trial(builder);
        QVERIFY(trial.finish()[1].eta->high < timeAt(1101));
    }

    void theShareOfLimitsThatIsUsedIsLearnedAndKept() {
        const auto scripts = [](const std::string& prefix) {
            ScenarioBuilder builder = fourCpus();
            for (int i = 0; i < 60; ++i) {
                builder.add(
                    {.arrival = 100.0 * i, .duration = 10, .limit = 1000, .function = prefix + std::to_string(i)});
            }
            return builder;
        };
        Trial trial(scripts("a"));
        QVERIFY(!holdsFinish(trial.finish()[0]));
        QVERIFY(holdsFinish(trial[59]));
        QVERIFY(toSeconds(trial[59].eta->expected) - trial[59].arrival < 20);
        QVERIFY(holdsFinish(startingFrom(scripts("b"), learnedFrom(scripts("a"))).finish()[0]));
    }

    void theNextRunStartsFromTheSavedCalibration() {
        const std::string learned = learnedFrom(constantWaves(4));
        const Fate calibrated = startingFrom(constantWaves(1), learned).finish()[11];
        const Fate uncalibrated = startingFrom(constantWaves(1), withoutCalibration(learned)).finish()[11];
        QCOMPARE(uncalibrated.eta->expected, calibrated.eta->expected);
        QVERIFY(holdsFinish(calibrated));
        QVERIFY(intervalWidth(calibrated) < intervalWidth(uncalibrated) / 2);
    }

    void aRunWithoutForecastsKeepsTheSavedCalibration() {
        const std::string learned = learnedFrom(constantWaves(2));
        Trial trial = startingFrom(constantWaves(1), learned);
        const Models& models = *trial.state().models;
        const std::string saved = models.save(Forecaster(Settings{{"eta", "off"}}).savedCalibration());
        QVERIFY(!models.savedCalibration().empty());
        QVERIFY(std::ranges::equal(startingFrom(constantWaves(1), saved).state().models->savedCalibration(),
                                   models.savedCalibration()));
    }

    void aDamagedCalibrationDoesNoHarm() {
        const std::string learned = learnedFrom(constantWaves(2));
        const std::size_t count = startingFrom(constantWaves(1), learned).state().models->savedCalibration().size();
        const auto etaWith = [&](std::size_t numbers, const std::string& each) {
            std::string text = withoutCalibration(learned) + R"(calibration "" "" )" + std::to_string(numbers);
            for (std::size_t i = 0; i < numbers; ++i) {
                text += ' ' + each;
            }
            return startingFrom(constantWaves(1), text + '\n').finish()[11].eta.value();
        };
        QCOMPARE(etaWith(count - 1, "5"), etaWith(0, ""));
        for (const char* number : {"-1e300", "0", "1e300"}) {
            const Estimate eta = etaWith(count, number);
            QVERIFY(Time() < eta.low && eta.low < eta.expected && eta.expected < eta.high && eta.high < timeAt(1000));
        }
    }

    void aRepeatedBatchBeginsWithItsLastLength() {
        // Each function has one result to set against a generous limit.
        ScenarioBuilder builder = fourCpus();
        for (int i = 0; i < 24; ++i) {
            builder.add({.duration = 3.0 + i % 5, .limit = 600, .function = "f" + std::to_string(i)});
        }
        Trial again = startingFrom(builder, learnedFrom(builder));
        const Estimate first = again.finish().all<RunPredicted>().front().second.finish;
        COMPARE_NEAR(toSeconds(first.expected) / again.makespan(), 1, 0.2);
    }
};

SIGNALBOX_SUITE(CalibrationTest)
#include "calibration_test.moc"
