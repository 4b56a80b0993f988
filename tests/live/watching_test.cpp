#include "core/live/control/control_client.h"
#include "core/live/open_run.h"
#include "core/live/watch/watch_protocol.h"
#include "core/run/sessions.h"
#include "tests/live/toy_cluster.h"
#include "tests/support/processes.h"
#include "tests/support/suite.h"

#include <QJsonArray>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

/// The handles of a watch, and its socket.
class WatchingTest : public QObject {
    Q_OBJECT

    static JobRequest smallJob() { return {.resources = {.cpus = Cpus::of(2)}, .timeLimit = 1h}; }

    static bool movesOn(const RunHandle& watch) {
        return eventually([&, from = watch.snapshot()->now] { return watch.snapshot()->now > from; });
    }

    /// Returns once a poll is under way that will not end.
    static bool hang(ToyCluster& toy) {
        toy.hangs = true;
        return eventually([&] { return toy.hanging.load(); });
    }

private Q_SLOTS:
    void backsOffWhileSlurmIsSlowOrSilent() {
        PollSchedule schedule(30s);
        schedule.answered(100s);
        QCOMPARE(schedule.period(), 30s);
        schedule.answered(20s);
        QCOMPARE(schedule.period(), 80s);
        schedule.answered(1s);
        QCOMPARE(schedule.period(), 30s);
        for (const Duration expected : {60s, 120s, 240s, 300s, 300s}) {
            schedule.failed(0s);
            QCOMPARE(schedule.period(), expected);
        }
        schedule.answered(1s);
        QCOMPARE(schedule.period(), 30s);
        QVERIFY(!isOverdue(59s, 30s) && isOverdue(61s, 30s));
    }

    void isStaleWhileTheClusterIsDownAndRecovers() {
        ToyCluster toy;
        const auto watch = toy.watch();
        QVERIFY(movesOn(*watch));
        QVERIFY(!watch->freshness().stale);
        toy.down = true;
        QVERIFY(eventually([&] { return watch->freshness().every == 10 * ToyCluster::every; }));
        QVERIFY(watch->freshness().stale && watch->status().active());
        QCOMPARE(watch->freshness().problem, "The controller does not answer.");
        QCOMPARE(openWatch(toy.session())->freshness().problem, "The controller does not answer.");
        toy.down = false;
        QVERIFY(eventually([&] { return !watch->freshness().stale; }));
        QVERIFY(movesOn(*watch));
    }

    void answersAndStopsWhileAPollHangs() {
        ToyCluster toy;
        const auto watch = toy.watch();
        QVERIFY(hang(toy));
        QCOMPARE(watch->when(smallJob()).get().at(0).partition, "main");
        watch->send(request::StopRun{}).get();
        QVERIFY(watch->waitUntilOver(10s));
        QCOMPARE(watch->status().state, RunState::Stopped);
        QCOMPARE(watch->status().problem, "");
        QVERIFY_THROWS_EXCEPTION(InputError, watch->when(smallJob()).get());
        QCOMPARE(openRun(toy.session()).liveness, Liveness::Over);
    }

    void aFirstPollThatFailsOrIsStoppedLeavesNoSession() {
        ToyCluster toy;
        toy.down = true;
        QVERIFY_THROWS_EXCEPTION(EnvironmentError, std::ignore = toy.watch());
        toy.hangs = true;
        QVERIFY_THROWS_EXCEPTION(EnvironmentError, std::ignore = toy.watch([&] { return toy.hanging.load(); }));
        QVERIFY(std::filesystem::is_empty(toy.path()));
    }

    void carriesOnEvenIfTheClusterIsDown() {
        ToyCluster toy;
        std::ignore = toy.watch();
        const OpenedRun saved = openRun(toy.session());
        QCOMPARE(saved.liveness, Liveness::Interrupted);
        QVERIFY(std::dynamic_pointer_cast<WatchHandle>(saved.handle)->freshness().stale);

        toy.down = true;
        const auto watch = toy.watch();
        QVERIFY(watch->freshness().stale);
        QCOMPARE(watch->snapshot()->now, saved.handle->snapshot()->now);
        QCOMPARE(watch->when(smallJob()).get().size(), 1U);
        toy.down = false;
        QVERIFY(movesOn(*watch));
        QCOMPARE(SessionReader(toy.session()).runs().size(), 1U);
    }

    void refusesToMixTwoClusters() {
        ToyCluster toy;
        std::ignore = toy.watch();
        const std::uint64_t polls = WatchRecord::read(toy.session()).polls;
        toy.name = "another";
        QVERIFY_THROWS_EXCEPTION(OtherCluster, std::ignore = toy.watch());
        QVERIFY_THROWS_EXCEPTION(OtherCluster, startWatch({.demo = true, .session = toy.session()}));
        QCOMPARE(WatchRecord::read(toy.session()).polls, polls);
    }

    void showsEarlierMomentsFromEveryKindOfHandle() {
        ToyCluster toy;
        const auto watch = toy.watch();
        const RunHandlePtr saved = openSavedRun(toy.session());
        QVERIFY(saved->waitUntilOver(60s));
        for (const RunHandlePtr& handle : std::vector<RunHandlePtr>{watch, openWatch(toy.session()), saved}) {
            QCOMPARE(handle->snapshotAt(timeAt(90))->totals.tasks.running, 3U);
            QCOMPARE(handle->snapshotAt(never)->cluster->name, "toy");
        }
    }

    void anAttachedHandleFollowsAsksAndStops() {
        ToyCluster toy;
        const auto watch = toy.watch();
        const OpenedRun opened = openRun(toy.session());
        const auto attached = std::dynamic_pointer_cast<WatchHandle>(opened.handle);
        QVERIFY(opened.liveness == Liveness::Driven && !attached->pollsHere() && watch->pollsHere());
        QVERIFY(movesOn(*attached));

        QVERIFY(hang(toy));
        QCOMPARE(whenObject(attached->when(smallJob()).get(), {}, {}),
                 whenObject(watch->when(smallJob()).get(), {}, {}));
        const QueueChange change{.closures = {{.kind = NodeClosure::Kind::Reservation,
                                               .nodes = {"n[1-4]"},
                                               .to = watch->snapshot()->now + 5h}},
                                 .jobs = {smallJob()}};
        const ClusterWhatIf answer = attached->tryChange(change).get();
        QCOMPARE(clusterWhatIfObject(answer), clusterWhatIfObject(watch->tryChange(change).get()));
        QVERIFY(answer.changed.meanWait > answer.current.meanWait);
        QVERIFY_THROWS_EXCEPTION(InputError, attached->when({.partition = "none", .timeLimit = 1h}).get());
        QVERIFY_THROWS_EXCEPTION(InputError, attached->send(request::CancelTask{TaskId(1)}).get());

        attached->send(request::StopRun{}).get();
        QVERIFY(attached->waitUntilOver(60s) && watch->waitUntilOver(60s));
        QCOMPARE(attached->status().state, RunState::Stopped);
    }

    void theSocketDescribesJobsBySlurmsIds() {
        ToyCluster toy;
        const auto watch = toy.watch();
        const WatchRecord record = WatchRecord::read(toy.session());
        const QJsonObject status = *askRun(record, {{"op", "status"}, {"tasks", QJsonArray{"7", 8, "9"}}});
        const QJsonValue jobs = status["selected"];
        QCOMPARE(jobs.toArray().size(), 4);
        QVERIFY(jobs[0]["id"] == "7" && jobs[0]["state"] == "waiting" && jobs[0]["slurm_reason"] == "JobHeldUser");
        QVERIFY(jobs[0]["start_eta_s"].isNull() && jobs[0]["start_eta_high_s"].isNull() && jobs[0]["eta_s"].isNull());
        QVERIFY(jobs[1]["state"] == "failed" && jobs[1]["recorded_state"] == "FAILED" && jobs[1]["exit_code"] == 3);
        QCOMPARE(jobs[3]["id"], "9_2");
        QVERIFY(status["now_s"].toDouble() <= jobs[3]["start_eta_low_s"].toDouble());
        QVERIFY(jobs[3]["start_eta_low_s"].toDouble() <= jobs[3]["start_eta_s"].toDouble());
        QVERIFY(jobs[3]["start_eta_s"].toDouble() <= jobs[3]["start_eta_high_s"].toDouble());
        QVERIFY(status["tasks"]["failed"] == 1 && status["tasks"]["cancelled"] == 1 && status["tasks"]["waiting"] == 3);
        QCOMPARE(askRun(record, {{"op", "status"}})->value("mine").toArray().size(), 3);

        for (const QJsonObject& bad :
             {QJsonObject{{"op", "status"}, {"tasks", QJsonArray{"1"}}},
              QJsonObject{{"op", "cancel"}, {"tasks", QJsonArray{"7"}}}, QJsonObject{{"op", "when"}, {"cpus", "4"}},
              QJsonObject{{"op", "when"}, {"cpu", 4}}, QJsonObject{{"op", "what-if"}, {"changes", QJsonArray()}}}) {
            QVERIFY_THROWS_EXCEPTION(InputError, askRun(record, bad));
        }
    }

    void endsIfItsSessionIsDeleted() {
        ToyCluster toy;
        const auto watch = toy.watch();
        std::filesystem::remove(toy.session());
        QVERIFY(watch->waitUntilOver(60s));
        QVERIFY2(watch->status().problem.contains("moved or deleted"), watch->status().problem.c_str());
    }

    void doesNotTrustTheLoginHostOfAStrangersSession() {
        ToyCluster toy;
        std::ignore = toy.watch();
        WatchRecord record = WatchRecord::read(toy.session());
        record.access = {.login = "login.invalid", .sshConfig = toy.write("ssh-config", "Port 2\n")};
        SessionWriter::open(toy.session())->setProperty(1, "watch", record.text());
        QVERIFY_THROWS_EXCEPTION(InputError, savedWatchOptions(toy.session(), 0));
        consentToWatch(record.access).grant();
        QCOMPARE(savedWatchOptions(toy.session(), 0).access.login, "login.invalid");
        toy.write("ssh-config", "Port 3\n");
        QVERIFY_THROWS_EXCEPTION(InputError, savedWatchOptions(toy.session(), 0));
    }
};

SIGNALBOX_SUITE(WatchingTest)
#include "watching_test.moc"
