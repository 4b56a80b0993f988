#include "core/formats/load.h"
#include "core/run/as_recorded.h"
#include "core/run/log_forecaster.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

namespace {

constexpr double unknownTime = -1;

/// Times are seconds.
struct LoggedJob {
    std::string user = "ann";
    int cpus = 1;
    double limit = 3600;
    double arrival = 0;
    double start = unknownTime;
    double end = unknownTime;
    std::string host;
};

/// Two nodes of eight CPUs, serving jobs in order. Those of bob are first held for two hours, which no log tells.
std::vector<LoggedJob> clusterWithAHiddenHold(std::size_t count) {
    Dice dice(7);
    std::vector<double> freeAt(16);
    std::vector<LoggedJob> jobs;
    for (double now = 0; jobs.size() < count; now += dice.upTo(1500)) {
        const int cpus = dice.among({1, 2, 4, 8});
        LoggedJob& job = jobs.emplace_back(dice.among({"ann", "bob", "cy"}), cpus, 3600, now);
        const double length = 600 + dice.upTo(1800);
        if (job.user == "bob") {
            job.cpus = 1;
            job.start = now + 7200;
        } else {
            std::ranges::sort(freeAt);
            job.start = std::max(now, freeAt.at(static_cast<std::size_t>(job.cpus) - 1));
            std::fill_n(freeAt.begin(), job.cpus, job.start + length);
        }
        job.end = job.start + length;
        job.host = dice.among({"n1", "n2"});
    }
    return jobs;
}

Time loggedTime(double seconds, double now) {
    return seconds == unknownTime || seconds > now ? never : timeAt(seconds);
}

/// Gives the log the jobs as a poll at `now` would find them.
void showJobsAt(WatchLog& log, const std::vector<LoggedJob>& jobs, double now) {
    const auto workload = std::make_shared<Workload>();
    for (const LoggedJob& job : jobs) {
        if (job.arrival <= now) {
            workload->add({.function = workload->functions.intern("job"),
                           .user = workload->users.intern(job.user),
                           .arrival = timeAt(job.arrival),
                           .cpus = Cpus::of(job.cpus),
                           .timeLimit = fromSeconds(job.limit)});
            Recording& recording =
                workload->recordings.emplace_back(loggedTime(job.start, now), loggedTime(job.end, now));
            recording.host = job.host;
            using enum RecordedState;
            recording.state = recording.finish != never ? Completed : recording.start != never ? Running : Pending;
        }
    }
    log.scenario.workload = workload;
    log.status.polledAt = timeAt(now);
}

WatchLog twoNodesAt(const std::vector<LoggedJob>& jobs, double now, ClusterRules rules = {}) {
    WatchLog log;
    Endpoint nodes{.name = "n", .nodes = 2, .cpusGiven = true};
    nodes.perNode.cpus = Cpus::of(8);
    nodes.access.hosts = {"n1", "n2"};
    log.scenario.endpoints = {{nodes}};
    log.scenario.rules = std::make_shared<ClusterRules>(std::move(rules));
    showJobsAt(log, jobs, now);
    return log;
}

/// Of each job, in seconds.
QList<double> startsByLimits(WatchLog log) {
    LogForecaster().catchUp(log);
    QList<double> starts;
    for (const ArrivalForecast& forecast : log.forecasts) {
        starts << (forecast.startByLimits == never ? unknownTime : toSeconds(forecast.startByLimits));
    }
    return starts;
}

std::string sacctOf(const std::vector<LoggedJob>& jobs) {
    constexpr double firstSecond = 1'700'000'000;
    std::string text = "JobID|User|Submit|Start|End|State|NCPUS|TimelimitRaw|NodeList\n";
    for (std::size_t id = 0; const LoggedJob& job : jobs) {
        text += fmt::format("{}|{}|{:.0f}|{:.0f}|{:.0f}|COMPLETED|{}|{:.0f}|{}\n", ++id, job.user,
                            firstSecond + job.arrival, firstSecond + job.start, firstSecond + job.end, job.cpus,
                            job.limit / 60, job.host);
    }
    return text;
}

} // namespace

class QueueForecastTest : public QObject {
    Q_OBJECT

    Scratch folder_;

    /// `nodes` is a slurm.conf, or empty for no description of the machine.
    [[nodiscard]] SnapshotPtr forecastsOf(const std::vector<LoggedJob>& jobs, std::string_view nodes,
                                          std::vector<std::string> overrides = {}) const {
        return forecastAsRecorded(loadScenario({.endpoints = nodes.empty() ? "" : folder_.write("slurm.conf", nodes),
                                                .trace = folder_.write("sacct.txt", sacctOf(jobs)),
                                                .overrides = std::move(overrides),
                                                .wholeLog = true})
                                      .scenario)
            .snapshot;
    }

private Q_SLOTS:
    void whatHappensLaterChangesNoForecast_data() {
        QTest::addColumn<QString>("nodes");
        QTest::newRow("described") << "NodeName=n[1-2] CPUs=8\nPartitionName=main Nodes=n[1-2]\n";
        QTest::newRow("guessed from the log") << "";
    }

    void whatHappensLaterChangesNoForecast() {
        QFETCH(QString, nodes);
        const std::vector<LoggedJob> jobs = clusterWithAHiddenHold(400);
        const double cut = jobs[300].arrival;
        std::vector<LoggedJob> otherwise = jobs;
        Dice dice(3);
        for (LoggedJob& job : otherwise) {
            // All the later starts come in a rush, so that the machine seems far larger too.
            job.start = job.start > cut ? std::max(cut, job.arrival) + 1 + dice.upTo(20) : job.start;
            job.end = job.end > cut ? std::max(cut, job.start) + 1 + dice.upTo(90'000) : job.end;
        }
        const SnapshotPtr first = forecastsOf(jobs, nodes.toStdString());
        const SnapshotPtr second = forecastsOf(otherwise, nodes.toStdString());
        const auto forecastOf = [](const TaskRecord& job) {
            return std::tuple(job.startEta, job.eta, job.startByLimits, job.baselineEta);
        };
        std::size_t changed = 0;
        for (std::size_t index = 0; index < jobs.size(); ++index) {
            QVERIFY(first->tasks[index].startEta.expected != never);
            const bool same = forecastOf(first->tasks[index]) == forecastOf(second->tasks[index]);
            QVERIFY2(same || jobs[index].arrival > cut, qPrintable(QString::number(index)));
            changed += same ? 0 : 1;
        }
        QVERIFY(changed > 50);
    }

    void etaOffMakesNoForecast() {
        QCOMPARE(forecastsOf(clusterWithAHiddenHold(5), "", {"eta=off"})->tasks[4].startEta.expected, never);
    }

    void aHoldThatNoLogTellsOfIsLearned() {
        const std::vector<LoggedJob> jobs = clusterWithAHiddenHold(900);
        WatchLog log = twoNodesAt(jobs, 1e7);
        LogForecaster forecaster;
        forecaster.catchUp(log);
        double ours = 0;
        double byLimits = 0;
        double inside = 0;
        for (std::size_t index = 400; index < jobs.size(); ++index) {
            const ArrivalForecast& forecast = log.forecasts[TaskId(index)];
            const Time start = timeAt(jobs[index].start);
            ours += std::abs(toSeconds(forecast.start.expected - start));
            byLimits += std::abs(toSeconds(forecast.startByLimits - start));
            inside += forecast.start.low <= start && start <= forecast.start.high ? 1 : 0;
        }
        QVERIFY2(ours < byLimits / 5, qPrintable(QString::number(ours / byLimits)));
        QVERIFY2(inside / 500 > 0.75, qPrintable(QString::number(inside / 500)));
        QCOMPARE(forecaster.waitsSeen(), jobs.size());

        // A saved model knows of it from the first job, but is not used for the times that it has learned from.
        const auto waitOfBob = [&](std::string_view saved, std::chrono::days later) {
            WatchLog little = twoNodesAt({jobs.begin(), jobs.begin() + 50}, jobs[49].arrival);
            const auto dated = std::make_shared<Workload>(*little.scenario.workload);
            dated->origin = {.since1970 = later};
            little.scenario.workload = dated;
            LogForecaster restored(saved);
            restored.catchUp(little);
            const JobRequest job{.user = "bob", .resources = {.cpus = Cpus::of(1)}, .timeLimit = 1h};
            return restored.forecastEach({&job, 1}).front().times.start.expected - little.status.polledAt;
        };
        const std::string saved = forecaster.save();
        constexpr std::chrono::days nextYear(364);
        QVERIFY(waitOfBob(saved, nextYear) > 1h && waitOfBob(saved, nextYear) < 3h);
        const Duration untrained = waitOfBob("", nextYear);
        QVERIFY(untrained < 1h);
        QCOMPARE(waitOfBob(saved, {}), untrained);
        QCOMPARE(waitOfBob("waits 0\n1\n\n", nextYear), untrained);
        QCOMPARE(waitOfBob(saved.substr(0, saved.size() / 2), nextYear), untrained);
    }

    /// Exactly so only because no fit falls due just before a poll here: a log would make it at the next arrival.
    void aWatchForecastsAsTheFinishedLogDoes() {
        const std::vector<LoggedJob> jobs = clusterWithAHiddenHold(200);
        WatchLog whole = twoNodesAt(jobs, 1e7);
        LogForecaster().catchUp(whole);
        WatchLog watched = twoNodesAt(jobs, 0);
        LogForecaster forecaster;
        for (double now = 0; now < jobs.back().arrival + 5000; now += 5000) {
            showJobsAt(watched, jobs, now);
            int looks = 0;
            forecaster.catchUp(watched, [&] { return ++looks == 1; });
            forecaster.catchUp(watched);
            QVERIFY(!forecaster.forecast({.jobs = {{.resources = {.cpus = Cpus::of(4)}, .timeLimit = 1h}}}).empty());
        }
        QVERIFY(watched.forecasts == whole.forecasts);
    }

    void historyThatComesLateIsLearnedFrom() {
        const std::vector<LoggedJob> jobs = clusterWithAHiddenHold(200);
        std::vector<LoggedJob> newestFirst{jobs.back()};
        WatchLog log = twoNodesAt(newestFirst, 1e7);
        LogForecaster forecaster;
        forecaster.catchUp(log);
        newestFirst.insert(newestFirst.end(), jobs.begin(), jobs.end() - 1);
        showJobsAt(log, newestFirst, 1e7 + 30);
        forecaster.catchUp(log);
        QCOMPARE(forecaster.waitsSeen(), jobs.size());
    }

    void runningAheadBackfillsWithoutDelayingTheHead() {
        QCOMPARE(startsByLimits(twoNodesAt({{.cpus = 12, .limit = 1000, .start = 0},
                                            {.cpus = 16, .limit = 500, .arrival = 10},
                                            {.cpus = 4, .limit = 2000, .arrival = 20},
                                            {.cpus = 4, .limit = 900, .arrival = 30}},
                                           40)),
                 (QList<double>{0, 1000, 1500, 30}));
    }

    void runningAheadKeepsToAUsersLimit() {
        const ClusterRules rules{
            .qos = {{.name = "normal", .limits = {{.scope = UsageLimit::Scope::PerUser, .most = 1}}}}};
        WatchLog log =
            twoNodesAt({{.limit = 1000, .start = 0}, {.arrival = 10}, {.user = "bob", .arrival = 20}}, 30, rules);
        QCOMPARE(startsByLimits(log), (QList<double>{0, 1000, 20}));
        LogForecaster forecaster;
        forecaster.catchUp(log);
        QCOMPARE(forecaster.forecast().at(1).cause, WaitCause::QosLimit);
    }

    void aReservationIsForeseenAndAFailureIsNot() {
        const std::vector<LoggedJob> jobs{{.limit = 400}, {.limit = 3000, .arrival = 10}, {.arrival = 600}};
        NodeClosure closure{.name = "repair", .nodes = {"n1", "n2"}, .from = timeAt(500), .to = timeAt(2000)};
        QCOMPARE(startsByLimits(twoNodesAt(jobs, 700, {.closures = {closure}})), (QList<double>{0, 2000, 2000}));
        closure.kind = NodeClosure::Kind::Down;
        QCOMPARE(startsByLimits(twoNodesAt(jobs, 700, {.closures = {closure}})), (QList<double>{0, 10, unknownTime}));
    }

    void aHeldJobGetsNoTimeAndADependentOneFollowsItsParent() {
        WatchLog log = twoNodesAt({{.start = 0}, {.arrival = 1}, {.arrival = 2}, {.arrival = 3}, {.arrival = 4}}, 10);
        using enum QueueEntry::Hold;
        log.status.queue = {{.job = TaskId(1), .hold = Held},
                            {.job = TaskId(2), .hold = Dependency, .after = {TaskId(0)}},
                            {.job = TaskId(3), .hold = Dependency, .after = {TaskId(1)}},
                            {.job = TaskId(4), .hold = BeginTime, .notBefore = timeAt(9000)}};
        LogForecaster forecaster;
        forecaster.catchUp(log);
        const std::vector<QueueForecast> forecasts = forecaster.forecast();
        QCOMPARE(forecasts.size(), 5U);
        QVERIFY(forecasts[1].times == JobForecast() && log.forecasts[TaskId(1)] == ArrivalForecast());
        QCOMPARE(forecasts[2].times.start.expected, forecasts[0].times.finish.expected);
        QVERIFY(forecasts[3].times == JobForecast());
        QCOMPARE(forecasts[4].times.start.expected, timeAt(9000));
    }

    void slurmsPrioritiesSetTheOrder() {
        WatchLog log = twoNodesAt(
            {{.cpus = 16, .start = 0}, {.cpus = 16, .arrival = 1}, {.user = "bob", .cpus = 16, .arrival = 2}}, 10);
        log.status.queue = {{.job = TaskId(1), .priority = 10}, {.job = TaskId(2), .priority = 500}};
        LogForecaster forecaster;
        forecaster.catchUp(log);
        const std::vector<QueueForecast> forecasts = forecaster.forecast();
        QVERIFY(forecasts[2].times.start.expected < forecasts[1].times.start.expected);
        QCOMPARE(forecasts[1].jobsAhead, 1U);
        QCOMPARE(forecasts[1].cpusAhead, Cpus::of(16));
        QCOMPARE(forecasts[2].cause, WaitCause::Resources);
    }

    void aChangeIsTriedAndForgotten() {
        WatchLog log = twoNodesAt({{.cpus = 16, .start = 0}, {.cpus = 16, .arrival = 1}}, 10);
        LogForecaster forecaster;
        forecaster.catchUp(log);
        const std::vector<QueueForecast> before = forecaster.forecast();
        NodeClosure closure{.name = "repair", .nodes = {"n1"}, .from = timeAt(4000), .to = timeAt(50'000)};
        QCOMPARE(forecaster.forecast({.closures = {closure}}).at(1).times.start.expected, timeAt(50'000));
        closure = {.kind = NodeClosure::Kind::Down, .nodes = closure.nodes, .from = timeAt(10)};
        const QueueForecast stuck = forecaster.forecast({.closures = {closure}}).at(1);
        QVERIFY(stuck.times == JobForecast() && stuck.cause == WaitCause::NodesClosed);
        closure.to = timeAt(60'000);
        QCOMPARE(forecaster.forecast({.closures = {closure}}).at(1).times.start.expected, timeAt(60'000));
        closure.from = timeAt(3700); // After the job has started, which a drain allows.
        QCOMPARE(forecaster.forecast({.closures = {closure}}).at(1).times.start.expected,
                 before.at(1).times.start.expected);
        QVERIFY(forecaster.forecast() == before);

        const JobRequest tooWide{.resources = {.cpus = Cpus::of(17)}, .timeLimit = 1h};
        QCOMPARE(forecaster.forecastEach({&tooWide, 1}).front().cause, WaitCause::NoEndpoint);
    }

    void hiddenJobsTakeRoom() {
        WatchLog log = twoNodesAt({{.cpus = 8, .arrival = 1}}, 10);
        log.status.othersHidden = true;
        for (const char* name : {"n1", "n2"}) {
            log.status.nodes.push_back({.name = name, .allocated = {.cpus = Cpus::of(8)}});
        }
        LogForecaster forecaster;
        forecaster.catchUp(log);
        QVERIFY(forecaster.forecast().front().times.start.expected > timeAt(600));
    }

    void onARealRunTheErrorIsAtMostHalfOfSlurms() {
        REQUIRE_SHARED("traces/slurm-lab");
        const StartScores scores =
            forecastAsRecorded(loadScenario({.scenario = sharedPath("traces/slurm-lab")}).scenario)
                .snapshot->totals.starts;
        QCOMPARE(scores.batchSystem.error.count, 145U);
        QVERIFY(*scores.ownBesideBatchSystem.error.meanAbsError <= *scores.batchSystem.error.meanAbsError / 2);
    }
};

SIGNALBOX_SUITE(QueueForecastTest)
#include "queue_forecast_test.moc"
