#include "core/formats/generator.h"
#include "core/model/interleave.h"
#include "core/model/random.h"
#include "core/strategy/gpu/pairing.h"
#include "core/strategy/strategies.h"
#include "tests/policies/workloads.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

// The paper's 8-GPU profiles.
const StageProfile a2c = profileOf(555 * 1.015, {502, 14, 0.4});
const StageProfile bert = profileOf(192 * 1.015, {0.5, 167, 59});
const StageProfile gpt2 = profileOf(437 * 1.015, {0.6, 419, 49});
const StageProfile shufflenet = profileOf(957 * 1.015, {769, 57, 10});
const StageProfile vgg16 = profileOf(214 * 1.015, {82, 75, 66});

ScenarioBuilder gpuCluster(std::string strategy, std::uint32_t nodes, double gpus, Settings settings = {}) {
    settings.emplace("restart_cost", "0");
    ScenarioBuilder builder(std::move(strategy), std::move(settings));
    addNodes(builder, "gpus", nodes, 64, 1e6, gpus);
    return builder;
}

std::vector<double> finishesOf(ScenarioBuilder builder, const std::vector<Job>& jobs) {
    for (const Job& job : jobs) {
        builder.add(job);
    }
    std::vector<double> finishes;
    std::ranges::transform(Trial(builder).finish().tasks, std::back_inserter(finishes),
                           [](const Fate& fate) { return std::round(fate.finish); });
    return finishes;
}

Job iterationsOf(const StageProfile& stages, double count) {
    return gpuJob(0, count * toSeconds(stages.iteration), 1, stages);
}

double bestByTrying(std::vector<int> counts, const std::vector<double>& weights,
                    std::map<std::vector<int>, double>& known) {
    const auto a = static_cast<std::size_t>(std::ranges::find_if(counts, std::identity()) - counts.begin());
    if (a == counts.size() || known.contains(counts)) {
        return known[counts];
    }
    double& best = known[counts];
    --counts[a];
    best = bestByTrying(counts, weights, known);
    for (std::size_t b = a; b < counts.size(); ++b) {
        if (counts[b]-- > 0) {
            best = std::max(best, weights[a * counts.size() + b] + bestByTrying(counts, weights, known));
        }
        ++counts[b];
    }
    return best;
}

} // namespace

class GpuTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void teamTimesMatchTheAuthorsCode() {
        using Members = std::vector<const StageProfile*>;
        for (const auto& [members, cycle, iteration, efficiency] : {
                 std::tuple{Members{&a2c, &gpt2}, 0.516400, 0.676662, 0.363919},
                 {{&gpt2, &bert}, 0.586500, 0.768517, 0.226117},
                 {{&vgg16, &vgg16}, 0.232000, 0.304000, 0.366776},
                 {{&shufflenet, &a2c}, 0.836000, 1.095448, 0.308641},
                 {{&a2c, &gpt2, &vgg16}, 0.568400, 0.840000, 0.359524},
                 {{&shufflenet, &a2c, &gpt2, &vgg16}, 0.851000, 1.148640, 0.444874},
                 {{&bert, &bert, &bert, &bert}, 0.668000, 0.901635, 0.251210},
             }) {
            const Interleaving team = interleave(members);
            COMPARE_NEAR(team.cycle, cycle, 1e-6);
            COMPARE_NEAR(team.iteration, iteration, 1e-6);
            COMPARE_NEAR(team.efficiency, efficiency, 1e-6);
        }
    }

    void fourStagesDovetailInTheRightOrder() {
        const std::array profiles{profileOf(130, {100, 10, 10, 10}), profileOf(130, {10, 10, 100, 10}),
                                  profileOf(130, {10, 100, 10, 10}), profileOf(130, {10, 10, 10, 100})};
        // Jobs that are heavy on different resources can have their heavy stages in one slot.
        const Interleaving team = interleave(std::array{&profiles[0], &profiles[1], &profiles[2], &profiles[3]});
        COMPARE_NEAR(team.cycle, 0.13, 1e-9);
        COMPARE_NEAR(interleave(std::array{&profiles[0], &profiles[1]}).cycle, 0.13, 1e-9);
        COMPARE_NEAR(interleave(std::array{&profiles[0], &profiles[0]}).cycle, 0.22, 1e-9);
    }

    void pairingByKindsIsAMaximumWeightMatching() {
        Random random(1, Purpose::Workload);
        for (int round = 0; round < 300; ++round) {
            const std::size_t kinds = 1 + random.below(5);
            std::vector<int> counts;
            std::vector<double> weights(kinds * kinds);
            for (std::size_t a = 0; a < kinds; ++a) {
                counts.push_back(static_cast<int>(random.below(kinds > 3 ? 7 : 14)));
                for (std::size_t b = 0; b <= a; ++b) {
                    weights[a * kinds + b] = weights[b * kinds + a] = random.below(4) == 0 ? 0 : random.uniform();
                }
            }
            std::map<std::vector<int>, double> known;
            const double best = bestByTrying(counts, weights, known);
            double total = 0;
            for (const auto& [first, second, count] : pairKinds(counts, weights)) {
                QVERIFY(weights[first * kinds + second] > 0);
                total += count * weights[first * kinds + second];
                counts[first] -= count;
                counts[second] -= count;
            }
            QVERIFY(std::ranges::min(counts) >= 0);
            COMPARE_NEAR(total, best, 1e-6);
        }
    }

    void srtfGoesByTimeAndSrsfByGpuTime() {
        const std::vector jobs{gpuJob(0, 100, 1), gpuJob(10, 40, 4)};
        QCOMPARE(finishesOf(gpuCluster("srtf", 1, 4), jobs), (std::vector<double>{140, 50}));
        QCOMPARE(finishesOf(gpuCluster("srsf", 1, 4), jobs), (std::vector<double>{100, 140}));
    }

    /// The original charged every running job at every event.
    void startingCostsOnlyWhenAJobStarts() {
        const ScenarioBuilder cluster = gpuCluster("srtf", 1, 2, {{"restart_cost", "10"}});
        QCOMPARE(finishesOf(cluster, {gpuJob(0, 100, 1), gpuJob(20, 5, 1), gpuJob(50, 5, 1)})[0], 110);
        QCOMPARE(finishesOf(cluster, {gpuJob(0, 100, 2), gpuJob(20, 5, 1)})[0], 135);
    }

    void aJobTakesTheSameUnderEveryStrategy() {
        for (const char* strategy : {"fcfs", "round-robin", "srtf", "muri-l", "auto"}) {
            const auto finishOf = [&](const std::vector<Duration>& startup, const Job& job, Settings settings = {}) {
                ScenarioBuilder builder(strategy, std::move(settings));
                addNodes(builder, "gpus", 1, 64, 1e6, 128);
                builder.function("work").declared.startup = startup;
                return finishesOf(builder, {job})[0];
            };
            const std::vector startup{fromSeconds(38), fromSeconds(39), fromSeconds(46)};
            QCOMPARE(finishOf(startup, gpuJob(0, 100, 1, a2c)), 138);
            QCOMPARE(finishOf(startup, gpuJob(0, 100, 2, a2c)), 139);
            QCOMPARE(finishOf(startup, gpuJob(0, 100, 3, a2c)), 146);
            QCOMPARE(finishOf(startup, gpuJob(0, 100, 128, a2c)), 146);
            QCOMPARE(finishOf(startup, gpuJob(0, 100, 1, a2c), {{"restart_cost", "5"}}), 105);
            QCOMPARE(finishOf({}, gpuJob(0, 100, 1, a2c)), 110);
        }
    }

    void forecastsAllowForStartingUp() {
        for (const char* strategy : {"fcfs", "srtf"}) {
            ScenarioBuilder builder = gpuCluster(strategy, 1, 1, {{"restart_cost", "30"}});
            for (const double arrival : {0, 1000, 1001}) {
                builder.add(gpuJob(arrival, 100, 1));
            }
            Trial trial(builder);
            COMPARE_NEAR(toSeconds(trial.finish()[1].eta->expected), 1130, 1);
            COMPARE_NEAR(toSeconds(trial[2].eta->expected), 1260, 1);
        }
    }

    void muriModelsWithStageTimesGetTheirStartupAndKeepTheirIds() {
        Workload tasks;
        const auto staged = std::make_shared<TaskDetail>(TaskDetail{.stages = a2c});
        tasks.add({.function = tasks.functions.intern("vgg16")});
        tasks.add({.function = tasks.functions.intern("a2c"), .detail = staged});
        tasks.add({.function = tasks.functions.intern("dqn"), .detail = staged});
        std::vector<FunctionEntry> functions{{{.name = "dqn", .startup = {fromSeconds(1)}}}};
        addMuriStartupTimes(functions, tasks);
        QCOMPARE(functions.size(), 3U);
        QCOMPARE(functions[0].declared.startup, std::vector{fromSeconds(1)});
        QCOMPARE(functions[1].declared, Function{.name = "vgg16"});
        QCOMPARE(functions[2].declared.startup.at(0), fromSeconds(38));
    }

    void smallJobsMoveOnlyToFreeAWholeNode() {
        ScenarioBuilder builder = gpuCluster("srtf", 2, 2);
        for (const Job& job :
             {gpuJob(0, 10, 1), gpuJob(1, 20, 1), gpuJob(0, 500, 1), gpuJob(1, 600, 1), gpuJob(100, 50, 2)}) {
            builder.add(job);
        }
        Trial trial(builder);
        QCOMPARE(trial.finish()[4].finish, 150);
        QCOMPARE(trial[2].tries.size() + trial[3].tries.size(), 3U);
        QCOMPARE(trial[2].finish, 500);
        QCOMPARE(trial[3].finish, 601);
    }

    void tiresiasDemotesAtItsLimits() {
        // On 2 GPUs each has 1625 s in the first queue and 1975 s in the second. The one that is running stays ahead.
        QCOMPARE(finishesOf(gpuCluster("tiresias", 1, 2), {gpuJob(0, 5000, 2), gpuJob(1, 5000, 2), gpuJob(2, 100, 2)}),
                 (std::vector<double>{8700, 10100, 3350}));
    }

    /// The original counted GPUs and ignored nodes.
    void tiresiasNeverSplitsAJobThatFitsANode() {
        QCOMPARE(finishesOf(gpuCluster("tiresias", 2, 3),
                            {gpuJob(0, 10, 2), gpuJob(0, 10, 2), gpuJob(0, 10, 2), gpuJob(0, 10, 1)}),
                 (std::vector<double>{10, 10, 20, 10}));
    }

    void themisServesTheJobThatWaitingHurtsMost() {
        QCOMPARE(finishesOf(gpuCluster("themis", 1, 1), {gpuJob(0, 1000, 1), gpuJob(100, 10, 1)}),
                 (std::vector<double>{1010, 110}));
    }

    void themisTriesEveryNewJobSoon() {
        ScenarioBuilder builder = gpuCluster("themis", 1, 1);
        for (int job = 0; job < 3; ++job) {
            builder.add(gpuJob(0, 1e5, 1));
        }
        QCOMPARE(std::ranges::max(Trial(builder).finish().tasks, {}, &Fate::start).start, 720);
    }

    void anIntervalPutsOffDecisionsUntilTheNextRound() {
        const Settings interval{{"schedule_interval", "360s"}};
        for (const char* strategy : {"srtf", "srsf", "tiresias", "themis", "muri-s", "muri-l"}) {
            // One waits for a round though the GPU is free, one comes to an empty cluster, and one just in time.
            ScenarioBuilder builder = gpuCluster(strategy, 1, 1, interval);
            for (const double arrival : {40, 200, 1000, 1480}) {
                builder.add(gpuJob(arrival, 100, 1, a2c));
            }
            QCOMPARE(finishesOf(builder, {}), (std::vector<double>{140, 500, 1220, 1580}));
            Trial trial(builder);
            QCOMPARE(trial.finish()[1].waits,
                     (std::vector<WaitReason>{{.cause = WaitCause::NextPass, .until = timeAt(400)}}));
        }
        QCOMPARE(finishesOf(gpuCluster("srtf", 1, 1, interval), {gpuJob(0, 1000, 1), gpuJob(10, 5, 1)}),
                 (std::vector<double>{1360, 365}));
        // The first job is due to leave its queue at 3250 s.
        QCOMPARE(finishesOf(gpuCluster("tiresias", 1, 1, interval), {gpuJob(0, 4000, 1), gpuJob(0, 10, 1)}),
                 (std::vector<double>{4360, 3610}));
    }

    void aRoundInWhichNothingHasChangedDisturbsNobody() {
        QCOMPARE(finishesOf(gpuCluster("muri-l", 1, 1, {{"schedule_interval", "100s"}}),
                            {gpuJob(0, 1000, 1, gpt2), gpuJob(0, 1000, 1, gpt2)}),
                 (std::vector<double>{1000, 2000}));
    }

    void muriWinsOnTheManualsExample() {
        const std::string manual = readFile(sourcePath("docs/strategies.md"));
        const std::size_t begin = manual.find("strategy:", manual.find("\n## GPU sharing"));
        const Scratch folder;
        const LoadRequest example{.scenario =
                                      folder.write("s.yaml", manual.substr(begin, manual.find("```", begin) - begin))};
        for (const char* muri : {"muri-s", "muri-l"}) {
            const Outturn shared = simulateFiles(example, muri);
            QCOMPARE(shared.unfinished, 0U);
            for (const char* baseline : {"fcfs", "srtf", "srsf", "tiresias", "themis"}) {
                const Outturn inTurn = simulateFiles(example, baseline);
                QVERIFY(shared.meanJct < 0.8 * inTurn.meanJct && shared.makespan < 0.5 * inTurn.makespan);
            }
        }
    }

    void nothingIsSharedWhileEverythingFits() {
        QCOMPARE(finishesOf(gpuCluster("muri-s", 1, 2), {iterationsOf(a2c, 1000), iterationsOf(gpt2, 1000)}),
                 (std::vector<double>{563, 444}));
    }

    void aTeamSharesOneAllocationAndItsSurvivorCarriesOn() {
        ScenarioBuilder builder = gpuCluster("muri-l", 1, 1, {{"restart_cost", "5"}});
        builder.add(iterationsOf(a2c, 1000));
        builder.add(iterationsOf(gpt2, 2000));
        Trial trial(builder);
        COMPARE_NEAR(trial.finish()[0].finish, 10 + 676.662, 1e-2);
        COMPARE_NEAR(trial[1].finish, 10 + 676.662 + 443.555, 1e-2);
        QCOMPARE(trial[1].tries.size(), 1U);
        QCOMPARE(trial[1].tries[0].allocation.team, trial[0].tries[0].allocation.team);
        QVERIFY(trial[1].tries[0].allocation.position != trial[0].tries[0].allocation.position);
    }

    void matchingPairsUnlikeJobs() {
        ScenarioBuilder builder = gpuCluster("muri-s", 1, 2);
        for (const StageProfile& stages : {gpt2, gpt2, a2c, a2c}) {
            builder.add(iterationsOf(stages, 1000));
        }
        COMPARE_NEAR(Trial(builder).finish().makespan(), 676.662, 1e-2);
    }

    void autopackSplitsATeamThatIsSlowerThanTakingTurns() {
        const std::vector jobs{iterationsOf(gpt2, 1000), iterationsOf(bert, 1000)};
        QCOMPARE(finishesOf(gpuCluster("muri-s", 1, 1), jobs), (std::vector<double>{638, 195}));
        QCOMPARE(finishesOf(gpuCluster("muri-s", 1, 1, {{"autopack", "false"}}), jobs),
                 (std::vector<double>{769, 769}));
    }

    void laterRoundsMakeTeamsOfFour() {
        const std::vector jobs{iterationsOf(shufflenet, 1000), iterationsOf(a2c, 1000), iterationsOf(gpt2, 1000),
                               iterationsOf(vgg16, 1000)};
        QCOMPARE(finishesOf(gpuCluster("muri-s", 1, 1), jobs), std::vector<double>(4, 1149));
        QVERIFY(finishesOf(gpuCluster("muri-s", 1, 1, {{"team_size", "2"}}), jobs)[0] > 1149);
    }

    void aLiveJobIsStoppedOnlyIfItsMeasuredTimeLeftIsWorthARestart() {
        // The first job's 100 iterations were typed as a second each. The second needs 5 s.
        const auto isStopped = [](double iteration, double startup) {
            ScenarioBuilder builder = gpuCluster("srtf", 1, 1);
            builder.add(gpuJob(0, 100, 1, profileOf(1000, {0, 0, 1000, 0})));
            builder.add(gpuJob(0, 5, 1));
            const RunInputs inputs = builder.inputs();
            Scheduler scheduler(inputs.sharedCatalog(), findStrategy("srtf"), {}, {}, 1, Time());
            scheduler.setLive(true);
            scheduler.report(Heard{EndpointId(0)});
            scheduler.submit(inputs.task(TaskId(0)), {.known = fromSeconds(100)});
            scheduler.pass();
            const AttemptId first{TaskId(0), 1};
            scheduler.report(Started{first});
            scheduler.report(TrainerMeasured{.attempt = first,
                                             .startup = fromSeconds(startup),
                                             .profile = profileOf(iteration, {0, 0, iteration, 0})});
            scheduler.submit(inputs.task(TaskId(1)), {.known = fromSeconds(5)});
            scheduler.pass();
            return scheduler.state().tasks.find(first)->phase == AttemptPhase::Stopping;
        };
        QVERIFY(isStopped(1000, 30));
        QVERIFY(isStopped(200, 10));
        QVERIFY(!isStopped(200, 30));
        QVERIFY(!isStopped(10, 0.1));
    }

    void aDrainedEndpointFinishesWhatItRuns() {
        ScenarioBuilder builder = gpuCluster("srtf", 1, 1);
        addNodes(builder, "other", 1, 64, 1e6, 1);
        builder.add(gpuJob(0, 100, 1));
        builder.add(gpuJob(10, 5, 1));
        builder.add(gpuJob(10, 6, 1));
        Trial trial(builder);
        trial.runUntil(0).scheduler().setService(EndpointId(0), Service::Draining);
        QCOMPARE(trial.finish()[0].finish, 100);
        QCOMPARE(trial[2].finish, 21);
        QCOMPARE(trial[2].waits.at(0).cause, WaitCause::Outranked);
    }
};

SIGNALBOX_SUITE(GpuTest)
#include "gpu_test.moc"
