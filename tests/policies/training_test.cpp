#include "core/predict/models.h"
#include "tests/policies/workloads.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

// The paper's fits for ResNet-50, with a batch of 32, and for Seq2Seq.
constexpr StepCurve syncResnet{{1.02 * 32, 2.78, 4.92, 0, 0.02}};
constexpr StepCurve asyncResnet{{0, 2.83, 3.92, 0, 0.11}, TrainingMode::Async};
constexpr LossCurve seq2seq{{0.21, 1.07, 0.07}};

SpeedModel measuredAt(const StepCurve& truth, const std::vector<JobSize>& sizes) {
    SpeedModel model(truth.mode);
    for (const JobSize size : sizes) {
        model.learn(size, truth.seconds(size.servers, size.workers));
    }
    return model;
}

std::vector<EpochLoss> lossesOf(const LossCurve& curve, int first, int last) {
    std::vector<EpochLoss> losses;
    for (int epoch = first; epoch <= last; ++epoch) {
        losses.push_back({epoch, curve.at(epoch)});
    }
    return losses;
}

} // namespace

class TrainingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void fittedSpeedsMatchThePapersModels() {
        const SpeedModel sync = measuredAt(syncResnet, {{2, 7}, {9, 3}, {5, 5}, {3, 1}, {8, 10}});
        const SpeedModel async = measuredAt(asyncResnet, {{2, 7}, {9, 3}, {5, 5}, {3, 1}});
        for (const auto& [size, syncSpeed, asyncSpeed] : {std::tuple{JobSize{1, 1}, 0.024777, 0.145773},
                                                          {{4, 4}, 0.062735, 0.556328},
                                                          {{12, 8}, 0.096339, 1.182849}}) {
            COMPARE_NEAR(1 / sync.stepSeconds(size).value(), syncSpeed, 1e-6);
            COMPARE_NEAR(1 / async.stepSeconds(size).value(), asyncSpeed, 1e-6);
        }
        QCOMPARE(std::ranges::min(std::views::iota(1, 20), {}, [&](int w) { return sync.curve().seconds(20 - w, w); }),
                 7);
    }

    /// The original probed only these.
    void equalServersAndWorkersAreNeverEnough() {
        const SpeedModel model =
            measuredAt(syncResnet, {{1, 1}, {2, 2}, {3, 3}, {5, 5}, {7, 7}, {8, 8}, {9, 9}, {10, 10}});
        QVERIFY(!model.ready());
        QVERIFY(!model.stepSeconds({4, 2}));
    }

    void weightsStayNonNegativeAndAMeasurementOverridesTheCurve() {
        SpeedModel model = measuredAt(syncResnet, {{2, 7}, {9, 3}, {5, 5}, {3, 1}, {8, 10}, {10, 10}});
        model.learn({10, 10}, 5);
        QCOMPARE(model.points().size(), 6U);
        QCOMPARE(model.stepSeconds({10, 10}), 5);
        QVERIFY(model.curve().seconds(10, 10) > 5);
        QCOMPARE(std::ranges::min(model.curve().weights), 0);
    }

    void convergenceIsByAWindowOfTenEpochs() {
        QCOMPARE(seq2seq.epochsToConverge(0.05), 30);
        QCOMPARE(seq2seq.epochsToConverge(0.01), 66);
        QCOMPARE(seq2seq.epochsToConverge(1e-9), 100);
    }

    void lossFitFindsTheCurveFromThreeEpochs() {
        QVERIFY(!fitLoss(lossesOf(seq2seq, 1, 2)));
        for (const int epochs : {3, 12, 200}) {
            const LossCurve fitted = fitLoss(lossesOf(seq2seq, 1, epochs)).value();
            for (std::size_t weight = 0; weight < 3; ++weight) {
                COMPARE_NEAR(fitted.b[weight], seq2seq.b[weight], 1e-3);
            }
        }
    }

    void outliersAreReplacedByTheirNeighboursMean() {
        std::vector<EpochLoss> losses = lossesOf(seq2seq, 1, 20);
        QVERIFY(withoutOutliers(losses) == losses);
        losses[7].loss = 9;
        losses[14].loss = 0.001;
        const std::vector<EpochLoss> clean = withoutOutliers(losses);
        COMPARE_NEAR(clean[7].loss, (losses[6].loss + losses[8].loss) / 2, 1e-12);
        COMPARE_NEAR(clean[14].loss, (losses[13].loss + losses[15].loss) / 2, 1e-12);
        COMPARE_NEAR(fitLoss(losses)->epochsToConverge(0.01), 66, 2);
    }

    void aSuddenDropStartsTheFitAfresh() {
        const LossCurve later{{2, 10, 0.01}, 30};
        std::vector<EpochLoss> losses = lossesOf(seq2seq, 1, 30);
        std::ranges::copy(lossesOf(later, 31, 40), std::back_inserter(losses));
        COMPARE_NEAR(fitLoss(losses)->at(60), later.at(60), 1e-4);
    }

    void flatOrRisingLossesGiveAFlatCurve() {
        QCOMPARE(fitLoss({{1, 2}, {2, 2}, {3, 2}})->epochsToConverge(0.01), 10);
        QCOMPARE(fitLoss({{1, 1}, {2, 2}, {3, 3}, {4, 4}})->epochsToConverge(0.01), 10);
    }

    void aNewJobStartsFromItsRunningSiblingsFits() {
        ScenarioBuilder builder("fcfs");
        addNodes(builder, "gpus", 1, 16, 1e5, 2);
        addModel(builder, "work", {1, 1});
        std::vector<Task> jobs;
        for (const TaskId id :
             {builder.add({}), builder.add({}), builder.add({}), builder.add(trainingJob("work", 5))}) {
            jobs.push_back(builder.inputs().task(id));
        }
        TrainingModels models;
        models.extend(builder.inputs().sharedCatalog());
        const auto report = [&](const Task& job, const LossCurve& curve, int first, int last) {
            Progress progress{.steps = 1.0 * last};
            std::ranges::transform(lossesOf(curve, first, last), std::back_inserter(progress.losses), &EpochLoss::loss);
            models.learn(job, {}, progress);
        };
        std::ranges::for_each(std::span(jobs).first(3), [&](const Task& job) { models.expect(job); });
        QCOMPARE(models.expectedLength(jobs[2]).source, LengthSource::Guess);
        models.expect(jobs[3]);
        QCOMPARE(models.expectedSteps(jobs[2]), 5);

        report(jobs[0], seq2seq, 1, 4);
        report(jobs[0], seq2seq, 5, 9);
        QCOMPARE(models.expectedSteps(jobs[2]), 66);
        report(jobs[1], {{0, 1, 0}}, 1, 3);
        QCOMPARE(models.expectedSteps(jobs[1]), 10);
        QCOMPARE(models.expectedSteps(jobs[2]), 38);
        models.forget(jobs[1], false);
        QCOMPARE(models.expectedSteps(jobs[2]), 66);
    }

    void theEtaOfAJobWithARunningSiblingHolds() {
        for (const char* strategy : {"optimus", "fcfs"}) {
            ScenarioBuilder builder(strategy);
            addNodes(builder, "gpus", 8, 16, 1e5, 2);
            FunctionEntry& model = addModel(builder, "work", {4, 1, 0.5, 0.5, 0.1});
            model.declared.training->stepsPerEpoch = 10;
            model.truth.training->loss = seq2seq.b;
            builder.add({});
            builder.add({.arrival = 400});
            Trial trial(builder);
            const Fate& second = trial.finish()[1];
            QVERIFY(trial[0].finish > second.arrival);
            COMPARE_NEAR(toSeconds(second.eta.value().expected), second.finish, second.finish / 20);
        }
    }

    void speedIsLearnedHoweverSlowTheStepsUnlessAWorkerLags() {
        ScenarioBuilder builder("fcfs");
        addNodes(builder, "gpus", 1, 16, 1e5, 2);
        addModel(builder, "work", {1, 1});
        const TaskId id = builder.add({});
        const Task job = builder.inputs().task(id);
        TrainingModels models;
        models.extend(builder.inputs().sharedCatalog());
        const auto learnedAfter = [&](double stepSeconds, double secondWorkersSeconds) {
            models.learn(job, {.shares = {{.servers = 1, .workers = 2}}},
                         {.stepsPerSecond = 1 / stepSeconds,
                          .workerSpeeds = RelativeSpeeds({1 / stepSeconds, 1 / secondWorkersSeconds})});
            return models.speed(job.function).measured({1, 2});
        };
        QCOMPARE(learnedAfter(0.125, 0.125), 0.125);
        QCOMPARE(learnedAfter(64, 70), 64);
        QCOMPARE(learnedAfter(0.125, 0.5), 64);
    }

    void anyStrategyLearnsSpeedAndLength() {
        ScenarioBuilder builder("fcfs");
        addNodes(builder, "gpus", 1, 16, 1e5, 2);
        addModel(builder, "work", {1, 1}).truth.training->loss = seq2seq.b;
        for (const double arrival : {0, 21, 1000}) {
            builder.add({.arrival = arrival});
        }
        const Task first = builder.inputs().task(TaskId(0));
        Trial trial(builder);
        QCOMPARE(trial.runUntil(0).state().models->training().expectedSteps(first), 20);
        QVERIFY(!trial.state().models->training().speed(first.function).stepSeconds({1, 1}));
        QCOMPARE(trial.runUntil(21).state().models->training().expectedSteps(first), 66);
        QCOMPARE(trial.state().models->training().speed(first.function).stepSeconds({1, 1}), 2);
        QCOMPARE(trial.runUntil(1000).state().models->training().expectedSteps(builder.inputs().task(TaskId(2))), 66);

        const Models& learned = *trial.finish().state().models;
        QVERIFY(!learned.training().followsJobs());
        QCOMPARE(Models(trial.state().catalog, {}, {.learned = learned.save()})
                     .training()
                     .speed(first.function)
                     .stepSeconds({1, 1}),
                 2);
    }
};

SIGNALBOX_SUITE(TrainingTest)
#include "training_test.moc"
