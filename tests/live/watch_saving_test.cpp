#include "core/run/log_player.h"
#include "core/run/sessions.h"
#include "core/store/input_codec.h"
#include "core/watch/retention.h"
#include "tests/live/toy_cluster.h"
#include "tests/support/suite.h"

#include <SQLiteCpp/Database.h>
#include <malloc.h>
#include <sys/resource.h>

#include <csignal>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

/// A watch in a session, a poll at a time without threads or forecasts.
class WatchSavingTest : public QObject {
    Q_OBJECT

    struct Saved {
        explicit Saved(Duration keep = defaultKeep) { record.keep = keep; }

        void poll() {
            toy.source()->poll(log, record.keep, [] { return false; });
            forgetOld(log, record.keep);
            ++record.polls;
            saver->save(record, log, snapshotOf(log), {});
        }
        [[nodiscard]] int number(const char* sql) const {
            return SQLite::Database(toy.session()).execAndGet(sql).getInt();
        }
        [[nodiscard]] int pages() const { return number("PRAGMA page_count"); }
        [[nodiscard]] std::size_t jobs() const { return log.scenario.workload->size(); }

        ToyCluster toy;
        WatchLog log;
        WatchRecord record{
            .info = {.mode = Mode::Watched, .recorded = true}, .token = posix::randomToken(), .every = 1s};
        std::optional<WatchSaver> saver{toy.session()};
    };

private Q_SLOTS:
    void readsBackTheLogThatWasSaved() {
        Saved saved;
        saved.toy.jobsPerPoll = 200;
        for (int poll = 0; poll < 3; ++poll) {
            saved.poll();
        }
        WatchLog log = saved.log;
        ClusterStatus& status = log.status;
        const JobForecast times{{timeAt(2), timeAt(1), timeAt(3)}, {timeAt(5), timeAt(4), never}};
        log.forecasts.assign(300, {times, timeAt(6), timeAt(7)});
        status.forecasts = {{TaskId(3), times, WaitCause::Behind, Resource::Gpu, 2, Cpus::of(3)}};
        status.login = "login";
        status.othersHidden = true;
        status.gaps = {{timeAt(8), timeAt(9)}};
        status.notices = {{4, timeAt(9), Notice::Kind::NodeDown, "n1 is down."}};
        status.nodes[0] = {"n1", NodeStatus::State::Down, "DOWN*", "fan", {.cpus = Cpus::of(2)}};
        status.partitions = {{"main", "DRAIN", 2, Bytes(3), Bytes(4), {"a"}, {"b"}, {"c"}, {"d"}}};
        status.queue[0] = {TaskId(1),
                           "Dependency",
                           2.5,
                           QueueEntry::Hold::Dependency,
                           "afterok:9",
                           {TaskId(3)},
                           timeAt(5),
                           timeAt(6),
                           LimitInUse{{.most = 4}, false, "physics", 3}};
        saved.saver->save(saved.record, log, snapshotOf(log), "a model");

        const SessionReader reader(saved.toy.session());
        const WatchLog read = reader.watchLog(1);
        QVERIFY(read.status == log.status);
        QVERIFY(read.forecasts == log.forecasts);
        QVERIFY(encodeInput(read.scenario).head == encodeInput(log.scenario).head);
        QVERIFY(encodeInput(read.scenario).tasks == encodeInput(log.scenario).tasks);
        QCOMPARE(reader.watchModel(1), "a model");
        QCOMPARE(reader.overview(1)->totals.tasks.total, 605U);
        QCOMPARE(loadSavedRun(saved.toy.session()).snapshot->totals.tasks.waiting, 3U);
        QCOMPARE(saved.number("SELECT tasks FROM runs WHERE mode = 'watched'"), 605);
        QCOMPARE(saved.number("SELECT count(*) FROM tasks WHERE user = 'other' AND start_s - arrival_s = 10"), 600);
    }

    void writesOnlyWhatAPollChanged() {
        Saved saved;
        saved.toy.jobsPerPoll = 900;
        saved.poll();
        WatchChanges changes;
        const auto next = [&] { return changes.next(saved.log, snapshotOf(saved.log), "model"); };
        QCOMPARE(next().parts.size(), 7U);
        saved.toy.jobsPerPoll = 2;
        saved.poll();
        const WatchUpdate update = next();
        QCOMPARE(update.parts.size(), 2U); // The queue, and the last page.
        QCOMPARE(update.tasks.size(), 2U);
        QVERIFY(!update.model);
    }

    void retentionBoundsTheFileAndMemory() {
        Saved saved(10min);
        saved.toy.jobsPerPoll = 20;
        const auto mostOver = [&](int polls) {
            std::pair<int, std::size_t> most;
            for (int poll = 0; poll < polls; ++poll) {
                saved.poll();
                most = {std::max(most.first, saved.pages()), std::max(most.second, saved.jobs())};
            }
            return most;
        };
        const auto early = mostOver(100);
        const std::size_t heap = mallinfo2().uordblks;
        const auto late = mostOver(200);
        QVERIFY2(late.second <= early.second, qPrintable(QString::number(late.second)));
        QVERIFY2(late.first <= early.first * 3 / 2, qPrintable(QString("%1 %2").arg(early.first).arg(late.first)));
        QVERIFY(mallinfo2().uordblks < heap + 4'000'000);
        QCOMPARE(saved.number("SELECT count(*) FROM tasks"), static_cast<int>(saved.jobs()));
    }

    void forgottenJobsGiveTheirSpaceBack() {
        Saved saved(3min);
        saved.toy.jobsPerPoll = 999;
        for (int poll = 0; poll < 3; ++poll) {
            saved.poll();
        }
        const std::uintmax_t full = 4096 * static_cast<std::uintmax_t>(saved.pages());
        saved.toy.jobsPerPoll = 0;
        for (int poll = 0; poll < 100 && saved.jobs() > 3; ++poll) {
            saved.poll();
        }
        saved.saver.reset();
        QCOMPARE(SessionReader(saved.toy.session()).watchLog(1).scenario.workload->size(), 3U);
        QVERIFY(std::filesystem::file_size(saved.toy.session()) < full / 2);
    }

    void recoversFromAFullDisk() {
        Saved saved;
        saved.poll();
        saved.toy.jobsPerPoll = 900;
        {
            rlimit limit{};
            getrlimit(RLIMIT_FSIZE, &limit);
            const auto handler = std::signal(SIGXFSZ, SIG_IGN);
            const auto restore = qScopeGuard([limit, handler] {
                setrlimit(RLIMIT_FSIZE, &limit);
                std::signal(SIGXFSZ, handler);
            });
            limit.rlim_cur = std::filesystem::file_size(saved.toy.session() += "-wal");
            setrlimit(RLIMIT_FSIZE, &limit);
            QVERIFY_THROWS_EXCEPTION(EnvironmentError, saved.poll());
        }
        QCOMPARE(SessionReader(saved.toy.session()).watchLog(1).scenario.workload->size(), 8U);
        saved.toy.jobsPerPoll = 1;
        saved.poll();
        QCOMPARE(SessionReader(saved.toy.session()).watchLog(1).scenario.workload->size(), 909U);
        QCOMPARE(saved.number("SELECT count(*) FROM tasks"), 909);
    }

    void damageIsRefused_data() {
        QTest::addColumn<QString>("damage");
        QTest::newRow("no description") << "DELETE FROM inputs WHERE position = 0";
        QTest::newRow("no first page") << "DELETE FROM inputs WHERE position = 3";
        QTest::newRow("no last page") << "DELETE FROM inputs WHERE position = 4";
        QTest::newRow("pages swapped") << "UPDATE inputs SET position = 9 WHERE position = 3";
        QTest::newRow("a short queue") << "UPDATE inputs SET head = substr(head, 1, 20) WHERE position = 2";
        QTest::newRow("the model") << "UPDATE properties SET value = x'0500' WHERE key = 'model'";
        QTest::newRow("the record") << "UPDATE properties SET value = '{}' WHERE key = 'watch'";
    }

    void damageIsRefused() {
        QFETCH(QString, damage);
        Saved saved;
        saved.toy.jobsPerPoll = 300;
        saved.poll();
        saved.saver.reset();
        SQLite::Database(saved.toy.session(), SQLite::OPEN_READWRITE).exec(damage.toStdString());
        try {
            std::ignore = saved.toy.watch();
            QFAIL("It carried on.");
        } catch (const InputError& error) {
            QVERIFY2(error.cause().contains("damaged") && error.where().file == saved.toy.session(), error.what());
        }
    }
};

SIGNALBOX_SUITE(WatchSavingTest)
#include "watch_saving_test.moc"
