// Delta's behaviour, with one test for each way in which the original implementation went wrong.

#include "tests/support/scenarios.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// Four tasks far apart, after which the function counts as learned on a lone endpoint or partition.
void teach(ScenarioBuilder& builder, const std::string& partition = {}, double duration = 10) {
    for (int i = 0; i < 4; ++i) {
        builder.add({.arrival = 100.0 * i, .duration = duration, .partition = partition});
    }
}

double etaOf(const Fate& fate) {
    return toSeconds(fate.tries.front().bound.eta);
}

TaskDetail withFile(std::string site, double megabytes, std::string path = "input", std::int64_t modified = 0) {
    return {.files = {{.site = std::move(site),
                       .path = std::move(path),
                       .size = Bytes::of(megabytes * 1e6),
                       .modified = modified}}};
}

/// One endpoint at "cloud", a megabyte a second from "campus".
ScenarioBuilder remoteEndpoint(Settings settings = {}) {
    ScenarioBuilder builder("smallest-eta", std::move(settings));
    builder.endpoint("far").declared.site = "cloud";
    builder.scenario.links = {{"campus", "cloud", {}, BitRate(8'000'000)}};
    return builder;
}

/// Two endpoints of one group that have learned a 10 s function; then task 4 arrives at 1000 s and takes `duration`.
ScenarioBuilder lateTask(int endpoints, const char* maxBackups, double duration) {
    ScenarioBuilder builder("smallest-eta", {{"max_backups", maxBackups}});
    for (int i = 0; i < endpoints; ++i) {
        builder.endpoint("e" + std::to_string(i)).declared.group = "same";
    }
    teach(builder);
    builder.add({.arrival = 1000, .duration = duration});
    return builder;
}

} // namespace

class DeltaTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aTaskDoesNotQueueBehindItself() {
        ScenarioBuilder builder("smallest-eta");
        builder.endpoint("only").truth.latency = fromSeconds(0.1);
        teach(builder);
        for (int i = 0; i < 3; ++i) {
            builder.add({.arrival = 1000, .duration = 10});
        }
        Trial trial(builder);
        trial.finish();
        for (std::size_t i = 0; i < 3; ++i) {
            COMPARE_NEAR(etaOf(trial[4 + i]), 1000 + 10.1 * static_cast<double>(i + 1), 1e-6);
            COMPARE_NEAR(trial[4 + i].finish, etaOf(trial[4 + i]), 1e-6);
        }
    }

    void deadEndpointsAreNotChosen() {
        for (const char* strategy : {"round-robin", "fastest-endpoint", "smallest-eta"}) {
            ScenarioBuilder builder(strategy);
            builder.endpoint("fast", 1, 10).truth.outages = {{timeAt(500), fromSeconds(1000)}};
            builder.endpoint("slow");
            teach(builder);
            builder.add({.arrival = 600});
            builder.add({.arrival = 600});
            Trial trial(builder);
            trial.finish();
            QCOMPARE(trial[4].tries.size() + trial[5].tries.size(), 2U);
            QCOMPARE(trial.endpointOf(4), "slow");
            QCOMPARE(trial.endpointOf(5), "slow");
        }
    }

    void withAllDeadATaskGoesToTheFirstThatRevives() {
        ScenarioBuilder builder("smallest-eta");
        builder.endpoint("a").truth.outages = {{timeAt(5), fromSeconds(900)}};
        builder.endpoint("b").truth.outages = {{timeAt(5), fromSeconds(300)}};
        builder.add({});
        builder.add({.arrival = 200});
        Trial trial(builder);
        trial.finish();
        QCOMPARE(trial[1].waits.front().cause, WaitCause::NoEndpoint);
        QCOMPARE(trial[1].start, 305.0);
        QCOMPARE(trial.endpointOf(1), "b");
    }

    void eachWorkerHasItsOwnFreeTime() {
        ScenarioBuilder builder("smallest-eta");
        builder.endpoint("pair", 2);
        teach(builder);
        for (int i = 0; i < 3; ++i) {
            builder.add({.arrival = 1000, .duration = 10});
        }
        Trial trial(builder);
        trial.finish();
        QCOMPARE(etaOf(trial[5]), 1010.0);
        QCOMPARE(etaOf(trial[6]), 1020.0);
    }

    void onlyATaskThatEndsBeforeTheFilesComeIsBackfilled() {
        for (const auto& [megabytes, start] : {std::pair(30.0, 1001.0), std::pair(5.0, 1015.0)}) {
            ScenarioBuilder builder = remoteEndpoint();
            teach(builder);
            builder.add({.arrival = 1000, .duration = 10, .detail = withFile("campus", megabytes)});
            builder.add({.arrival = 1001, .duration = 10});
            Trial trial(builder);
            trial.finish();
            QCOMPARE(trial[4].start, 1000 + megabytes);
            QCOMPARE(trial[5].start, start);
            QCOMPARE(etaOf(trial[5]), start + 10);
        }
    }

    void aBurstWaitsForEveryProbe() {
        ScenarioBuilder builder("smallest-eta");
        builder.endpoint("quick", 1, 2);
        builder.endpoint("slow-1", 1, 0.25).declared.group = "slow";
        builder.endpoint("slow-2", 1, 0.25).declared.group = "slow";
        for (int i = 0; i < 20; ++i) {
            builder.add({.duration = 10});
        }
        Trial trial(builder);
        trial.finish();
        QCOMPARE(trial[1].tries[0].bound.choice.rule, Rule::Exploring);
        QCOMPARE(trial[2].waits.front().cause, WaitCause::Exploring);
        for (std::size_t i = 2; i < 20; ++i) {
            // Until the slow probe reports at 40 s, tasks go one at a time to the measured endpoint.
            const Try& attempt = trial[i].tries[0];
            QVERIFY(attempt.boundAt == 40 || (attempt.boundAt == attempt.start && trial.endpointOf(i) == "quick"));
        }
    }

    void aProbeGoesWhereItCanStartSoonest() {
        for (const char* strategy : {"fastest-endpoint", "smallest-eta"}) {
            ScenarioBuilder builder(strategy);
            builder.endpoint("cold").declared.launchTime = fromSeconds(60);
            builder.endpoint("first");
            builder.endpoint("second");
            builder.add({.duration = 500, .limit = 500, .function = "long"});
            for (const double arrival : {1, 20, 40}) {
                builder.add({.arrival = arrival, .duration = 10});
            }
            Trial trial(builder);
            trial.finish();
            // The two warm endpoints tie, and then one of them is busy for longer than a launch takes.
            QCOMPARE(trial.endpointOf(0), "first");
            QCOMPARE(trial.endpointOf(1), "second");
            QCOMPARE(trial[1].start, 1.0);
            QCOMPARE(trial.endpointOf(2), "cold");
            QCOMPARE(trial.endpointOf(3), "first");
        }
    }

    void aGroupWhoseProbeFailedIsProbedAgain() {
        ScenarioBuilder builder("fastest-endpoint");
        builder.endpoint("fast", 1, 4);
        builder.endpoint("slow");
        builder.add({.exitCode = 1});
        teach(builder);
        Trial trial(builder);
        trial.finish();
        QCOMPARE(trial.endpointOf(0), "fast");
        QCOMPARE(trial[2].tries[0].bound.choice.rule, Rule::Exploring);
        QCOMPARE(trial.endpointOf(4), "fast");
    }

    void aBackupWithNowhereToGoIsSkipped() {
        Trial trial(lateTask(1, "1", 500));
        QCOMPARE(trial.finish()[4].tries.size(), 1U);
        QCOMPARE(trial[4].finish, 1500.0);
    }

    void aFinishedTaskGetsNoMoreBackupsAndItsLoserIsCancelled() {
        ScenarioBuilder builder = lateTask(3, "5", 25);
        Trial trial(builder);
        const Fate& late = trial.finish()[4];
        QCOMPARE(late.tries.size(), 2U);
        QCOMPARE(late.tries[1].bound.kind, AttemptKind::Backup);
        COMPARE_NEAR(late.tries[1].boundAt, 1020, 1e-3);
        QCOMPARE(late.tries[1].exit, Exit::Superseded);
        QCOMPARE(late.tries[1].end, 1025.0);
    }

    void onlyTheNewestCopyIsJudged() {
        Trial trial(lateTask(4, "2", 500));
        const Fate& late = trial.finish()[4];
        QCOMPARE(late.tries.size(), 3U);
        COMPARE_NEAR(late.tries[2].boundAt - late.tries[1].boundAt, 20.2, 1e-3);
    }

    void aPredictionOfNothingMakesNoTaskLateAtOnce() {
        ScenarioBuilder builder("smallest-eta", {{"max_backups", "1"}});
        builder.endpoint("a").declared.group = "same";
        builder.endpoint("b").declared.group = "same";
        teach(builder, {}, 0);
        builder.add({.arrival = 1000, .duration = 0.15});
        Trial trial(builder);
        QCOMPARE(trial.finish()[4].tries.size(), 1U);
    }

    void aSuccessBeatsAnEarlierFailure() {
        // Seeds are searched for the case itself: the original fails while its backup is still running.
        int seen = 0;
        for (std::uint64_t seed = 1; seed <= 60; ++seed) {
            ScenarioBuilder builder = lateTask(2, "1", 30);
            builder.scenario.settings.insert({{"failure_rate", "0.3"}, {"quarantine_after", "0"}});
            builder.scenario.seed = seed;
            Trial trial(builder);
            const Fate& late = trial.finish()[4];
            if (late.tries.size() == 2 && late.tries[0].exit == Exit::Failed && late.tries[1].exit == Exit::Succeeded) {
                QCOMPARE(late.outcome, Outcome::Completed);
                ++seen;
            }
        }
        QVERIFY(seen > 0);
    }

    void aMissingModuleBlocksTheEndpointAndTheTaskMoves() {
        ScenarioBuilder builder("round-robin");
        builder.function("work").declared.imports = {"numpy"};
        builder.endpoint("bare").truth.missingImports = {"numpy"};
        builder.endpoint("full");
        teach(builder);
        Trial trial(builder);
        QCOMPARE(trial.finish().count(Outcome::Completed), 4U);
        QCOMPARE(trial[0].tries[0].exit, Exit::MissingModule);
        QCOMPARE(trial.all<BlockChanged>().size(), 1U);
        QCOMPARE(trial.all<AttemptBound>().size(), 5U);
    }

    void resultsAreLearnedWithoutAnyClient() {
        ScenarioBuilder builder("round-robin");
        builder.endpoint("only", 1, 2);
        teach(builder);
        Trial trial(builder);
        const Task task = trial.run.inputs().task(TaskId(0));
        QCOMPARE(trial.runUntil(5).state().models->runTime(task, GroupId(0)), fromSeconds(5));
    }

    void twoCopiesCanAwaitTheirFilesAtOnce() {
        ScenarioBuilder builder("smallest-eta", {{"max_backups", "1"}});
        for (const char* site : {"north", "south"}) {
            EndpointEntry& endpoint = builder.endpoint(site);
            endpoint.declared.group = "same";
            endpoint.declared.site = site;
            builder.scenario.links.push_back({"campus", site, fromSeconds(100)});
            builder.scenario.priors.transfers.push_back({.from = "campus", .to = site, .weights = {{1, 0, 0}}});
        }
        teach(builder);
        builder.add({.arrival = 1000, .duration = 10, .detail = withFile("campus", 1)});
        Trial trial(builder);
        const Fate& fate = trial.finish()[4];
        QCOMPARE(fate.tries.size(), 2U);
        QVERIFY(fate.tries[1].boundAt < fate.tries[0].staged);
        QCOMPARE(fate.finish, 1110.0);
    }

    void aRefusedLaunchIsNotSentForEver() {
        ScenarioBuilder builder("round-robin");
        builder.endpoint("refuses");
        builder.add({});
        const RunInputs inputs = builder.inputs();
        Scheduler scheduler = Trial(inputs).scheduler();
        scheduler.submit(inputs.task(TaskId(0)));
        int launches = 0;
        for (scheduler.pass(); !scheduler.commands().empty() && launches < 100; scheduler.pass()) {
            const Launch launch = std::get<Launch>(std::exchange(scheduler.commands(), {}).front());
            scheduler.report(Exited{.attempt = launch.attempt, .exit = Exit::LaunchFailed, .message = "refused"});
            ++launches;
        }
        QCOMPARE(launches, 4);
        QCOMPARE(std::get<TaskEnded>(scheduler.events().back().what).outcome, Outcome::Failed);
    }

    void tasksAndGroupsGoInFileOrder() {
        ScenarioBuilder builder("smallest-eta");
        const std::vector<std::string> names{"zeta", "alpha", "mu"};
        for (const std::string& name : names) {
            builder.endpoint(name);
            builder.add({});
        }
        Trial trial(builder);
        trial.finish();
        for (std::size_t i = 0; i < names.size(); ++i) {
            QCOMPARE(trial.endpointOf(i), names[i]);
        }
    }

    void coldStartsCountWhatIsLeftAndImportsAreForgotten() {
        ScenarioBuilder builder("smallest-eta");
        builder.function("work").declared.imports = {"numpy"};
        builder.scenario.priors.imports = {{"numpy", "cold", fromSeconds(3)}};
        Endpoint& cold = builder.endpoint("cold", 2).declared;
        cold.launchTime = fromSeconds(20);
        cold.idleTimeout = fromSeconds(60);
        builder.add({.duration = 10});
        builder.add({.arrival = 40, .duration = 10});
        builder.add({.arrival = 500, .duration = 10});
        builder.add({.arrival = 505, .duration = 10});
        Trial trial(builder);
        trial.finish();
        QCOMPARE(trial.all<EndpointChanged>().front().second.warmth, Warmth::Cold);
        QCOMPARE(trial[0].start, 23.0);
        QCOMPARE(trial[1].start, 40.0);
        QCOMPARE(trial[2].start, 523.0);
        QCOMPARE(etaOf(trial[2]), 533.0);
        QCOMPARE(trial[3].tries[0].bound.choice.ranked[0].coldStart.count(), 15.0F);
    }

    void anEndpointNeverHeardFromDies() {
        ScenarioBuilder builder("round-robin");
        builder.endpoint("mute");
        Scheduler scheduler = Trial(builder).scheduler();
        scheduler.advance(timeAt(75));
        scheduler.pass();
        QCOMPARE(scheduler.state().endpoints[EndpointId(0)].health, Health::Unknown);
        scheduler.advance(scheduler.nextWake());
        scheduler.pass();
        QCOMPARE(scheduler.state().now, timeAt(75.000001));
        QCOMPARE(scheduler.state().endpoints[EndpointId(0)].health, Health::Dead);
    }

    void blocksRepeatAndLiftButNeverTakeTheLastEndpoint() {
        ScenarioBuilder builder("round-robin");
        builder.endpoint("a");
        builder.endpoint("b");
        teach(builder);
        Trial trial(builder);
        const FunctionId work(0);
        QVERIFY(trial.scheduler().block(EndpointId(0), work));
        QVERIFY(trial.scheduler().block(EndpointId(0), work));
        QVERIFY(!trial.scheduler().block(EndpointId(1), work));
        trial.runUntil(150).scheduler().unblock(EndpointId(0), work);
        trial.finish();
        QCOMPARE(trial.endpointOf(0) + trial.endpointOf(1) + trial.endpointOf(2), "bba");
    }

    void theQueueIsRebuiltFromPendingTasks() {
        ScenarioBuilder builder("smallest-eta", {{"last_n", "1"}});
        builder.endpoint("only");
        teach(builder);
        for (int i = 0; i < 3; ++i) {
            builder.add({.arrival = 1000, .duration = 16});
        }
        builder.add({.arrival = 1020, .duration = 16});
        Trial trial(builder);
        QCOMPARE(etaOf(trial.finish()[7]), 1064.0);
    }

    void localFilesCountAsNone() {
        ScenarioBuilder builder = remoteEndpoint();
        teach(builder);
        builder.add({.arrival = 1000, .duration = 10, .detail = withFile("cloud", 500)});
        builder.add({.arrival = 1000, .duration = 10});
        Trial trial(builder);
        QCOMPARE(trial.finish()[4].start, 1000.0);
        QCOMPARE(etaOf(trial[5]), 1020.0);
    }

    void aFileGoesToASiteOnceUnlessTheSyncLevelSaysItIsStale() {
        const std::pair<const char*, std::vector<double>> cases[] = {
            {"exists", {0, 0, 0}}, {"size", {0, 0, 30}}, {"mtime", {0, 20, 30}}, {"checksum", {0, 20, 30}}};
        for (const auto& [level, waits] : cases) {
            ScenarioBuilder builder = remoteEndpoint({{"sync_level", level}});
            builder.add({.detail = withFile("campus", 20, "input", 1)});
            builder.add({.arrival = 100, .detail = withFile("campus", 20, "input", 1)});
            builder.add({.arrival = 200, .detail = withFile("campus", 20, "input", 2)});
            builder.add({.arrival = 300, .detail = withFile("campus", 30, "input", 2)});
            Trial trial(builder);
            trial.finish();
            for (std::size_t i = 1; i <= waits.size(); ++i) {
                QCOMPARE(trial[i].start - trial[i].arrival, waits[i - 1]);
                COMPARE_NEAR(trial[i].tries[0].bound.choice.ranked[0].transfer.count(), waits[i - 1], 1e-3);
            }
        }
    }

    void aFailedTransferFailsTheTask() {
        ScenarioBuilder builder = remoteEndpoint();
        builder.add({.detail = withFile("campus", 20)});
        Trial trial(builder);
        trial.runUntil(0).scheduler().report(FilesStaged{.ticket = 1, .error = "permission denied"});
        QCOMPARE(trial.finish()[0].outcome, Outcome::Failed);
        QCOMPARE(trial[0].tries[0].exit, Exit::TransferFailed);
    }

    void anEndpointThatNoTransferReachesGetsNoFiles() {
        ScenarioBuilder builder("round-robin");
        builder.endpoint("sensor").declared.takesFiles = false;
        builder.add({.detail = withFile("campus", 1)});
        QCOMPARE(Trial(builder).finish()[0].reason.cause, EndCause::FilesUnreachable);
        builder.endpoint("desktop");
        QCOMPARE(Trial(builder).finish().endpointOf(0), "desktop");
    }

    void anAddedEndpointIsExploredAndARemovedOneLeftAlone() {
        ScenarioBuilder builder("fastest-endpoint");
        builder.endpoint("old");
        teach(builder);
        teach(builder);
        Trial trial(builder);
        const EndpointId added = trial.runUntil(50).run.simulation().addEndpoint({{.name = "new"}, {.speed = 5}});
        trial.runUntil(250).scheduler().setService(added, Service::Removed);
        trial.finish();
        QCOMPARE(trial[1].tries[0].bound.choice.rule, Rule::Exploring);
        QCOMPARE(trial.endpointOf(2), "new");
        QCOMPARE(trial.endpointOf(3), "old");
    }

    void nothingOfAFinishedTaskStaysAndWhatWasLearnedPersists() {
        ScenarioBuilder builder("smallest-eta");
        builder.endpoint("only");
        teach(builder);
        Trial first(builder);
        QCOMPARE(first.finish().state().tasks.size(), 0U);
        QVERIFY(!first[0].eta);
        builder.scenario.priors.learned = first.state().models->save();
        Trial second(builder);
        QCOMPARE(etaOf(second.finish()[0]), 10.0);
        QCOMPARE(second[0].eta->expected, timeAt(10));
    }

    void aChoiceNamesTheWinnerAndThreeRunnersUp() {
        ScenarioBuilder builder("smallest-eta");
        for (int speed = 1; speed <= 5; ++speed) {
            builder.endpoint("e" + std::to_string(speed), 1, speed);
            builder.add({.duration = 60});
        }
        builder.add({.arrival = 100, .duration = 60});
        Trial trial(builder);
        std::vector<float> runs;
        for (const Candidate& candidate : trial.finish()[5].tries[0].bound.choice.candidates()) {
            runs.push_back(candidate.run.count());
        }
        QCOMPARE(runs, (std::vector<float>{12, 15, 20, 30}));
    }
};

SIGNALBOX_SUITE(DeltaTest)
#include "delta_test.moc"
