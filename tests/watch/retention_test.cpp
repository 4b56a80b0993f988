#include "core/watch/retention.h"
#include "tests/support/suite.h"
#include "tests/watch/polled_queue.h"

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

class RetentionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void forgetsWhatIsOldAndKeepsTheRestAligned() {
        PolledQueue site;
        site.setAccounted({{.id = "1", .state = "COMPLETED", .start = 0, .end = 100, .user = "bob", .name = "old"},
                           {"2", "COMPLETED", 0, 0, 9000}});
        site.setAnswer("db-events", "NodeName|TimeStart|TimeEnd|State|Reason\nn1|1750000004|1750000031|DOWN|old\n"
                                    "n2|1750000004|1750009000|DOWN|recent\n");
        const std::vector<FakeJob> queue{{"3", "RUNNING", 0, 5}, {.id = "4", .dependency = "afterok:3(unfulfilled)"}};
        site.poll(10'000, queue);
        WatchLog& log = site.log;
        log.forecasts.resize(3);
        log.forecasts.back().startByLimits = timeAt(7);
        log.status.forecasts = {{.job = site.task("3")}, {.job = site.task("4")}};
        log.status.gaps = {{timeAt(1), timeAt(2)}};
        QVERIFY(!forgetOld(log, 24h));
        QVERIFY(!forgetOld(log, forever));

        QVERIFY(forgetOld(log, 1h));
        QCOMPARE(site.jobs(), "2 COMPLETED 0 0 9000, 3 RUNNING 0 5 10000, 4 PENDING 0 - -");
        QCOMPARE(site.queue(), "4 after 3");
        QCOMPARE(site.closures() + site.gaps(), "recent n2 4 9000");
        QCOMPARE(site.timeText(*site.workload().periodStart), "6400");
        QVERIFY(log.forecasts.size() == 2 && log.forecasts[site.task("3")].startByLimits == timeAt(7));
        QVERIFY(log.status.forecastOf(site.task("3")) && !log.status.forecastOf(site.task("2")));
        QVERIFY(site.workload().users.size() == 1 && site.workload().functions.size() == 1);
        QVERIFY(!forgetOld(log, 1h));

        // What Slurm still lists does not come back.
        QVERIFY(forgetOld(log, 1min));
        site.poll(10'030, {{"2", "COMPLETED", 0, 0, 9000}, queue[0], queue[1]});
        QCOMPARE(site.jobs(), "3 RUNNING 0 5 10030, 4 PENDING 0 - -");
    }

    void holdsOnlySoManyEndedJobs() {
        const auto jobs = std::make_shared<Workload>();
        for (std::size_t index = 0; index <= mostEndedJobs; ++index) {
            jobs->add({});
            jobs->recordings.push_back(
                {.start = Time(), .finish = Time(index * 1s), .state = RecordedState::Completed});
        }
        WatchLog log{.scenario = {.workload = jobs}, .status = {.polledAt = jobs->recordings.back().finish}};
        QVERIFY(forgetOld(log, forever));
        const Workload& kept = *log.scenario.workload;
        QVERIFY(kept.size() < mostEndedJobs && kept.size() > mostEndedJobs * 9 / 10);
        QVERIFY(kept.recordings.back().finish == log.status.polledAt &&
                kept.periodStart <= kept.recordings.front().finish);
    }
};

SIGNALBOX_SUITE(RetentionTest)
#include "retention_test.moc"
