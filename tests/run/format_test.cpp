// data/format-1.signalbox was written by the first release, by data/write-session.sh. It must open for ever: never
// write it again, and add a file beside it for each new format.

#include "core/run/sessions.h"
#include "tests/run/scenarios.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <SQLiteCpp/Database.h>
#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

class FormatTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    std::filesystem::path session_ = scratch_.write("s", readFile(sourcePath("tests/run/data/format-1.signalbox")));

private Q_SLOTS:
    void everyRunOpensWholeAndAgreesWithWhatWasSaved() {
        const SessionReader reader(session_);
        const std::vector<SavedRun> runs = reader.runs();
        QCOMPARE(runs.size(), 4U);
        for (const auto& [info, totals] : runs) {
            QCOMPARE(info.progress, RunProgress::Finished);
            const SnapshotPtr whole = loadSavedRun(session_, info.number).snapshot;
            Totals replayed = whole->totals;
            // Its release did not save these.
            replayed.recorded = {};
            replayed.starts = {};
            QCOMPARE(replayed, totals);
            const SnapshotPtr overview = reader.overview(info.number);
            QVERIFY(std::ranges::equal(overview->curve(Curve::CpuUse).points(), whole->curve(Curve::CpuUse).points()));
            QCOMPARE(overview->endpoints.back().succeeded, whole->endpoints.back().succeeded);
            QCOMPARE(SQLite::Database(session_.string())
                         .execAndGet(fmt::format("SELECT count(*) FROM tasks WHERE run = {} AND state = 'completed'",
                                                 info.number))
                         .getUInt(),
                     totals.tasks.completed);
            QVERIFY(!everythingOf(*whole).empty());
        }
    }

    void theSimulatedRunHasItsInputsAndHistory() {
        const auto [info, run] = loadSavedRun(session_, 1);
        QCOMPARE(info.name + "; " + info.notes, "with an outage; Kept for ever.");
        const Scenario& scenario = run->inputs.scenario();
        QCOMPARE(scenario.settings.at("max_backups"), "1");
        QCOMPARE(scenario.endpoints[0].truth.outages, (std::vector{Outage{timeAt(30), fromSeconds(60)}}));
        QCOMPARE(scenario.links.at(0).latency, fromSeconds(2));
        QCOMPARE(scenario.functions.at(1).declared.far->minRatio, 0.5);
        QCOMPARE(run->inputs.task(TaskId(2)).details().after, std::vector{TaskId(0)});
        QCOMPARE(run->inputs.task(TaskId(1)).details().files.at(0).size, mebibytes(8));
        QCOMPARE(run->totals.tasks, (TaskCounts{.total = 8, .completed = 7, .rejected = 1}));
        QCOMPARE(run->outages[0].to, timeAt(90));
        QCOMPARE(simulateToEnd(scenarioOf(run->inputs)).snapshot->totals.tasks, run->totals.tasks);
    }

    void theRecordedAndLiveRunsAreThere() {
        QCOMPARE(distanceFromRecording(*loadSavedRun(session_, 2).snapshot)->recordedMeanWait, 10.0);
        QVERIFY(loadSavedRun(session_, 3).info.recorded);
        const auto [info, live] = loadSavedRun(session_, 4);
        QCOMPARE(info.mode, Mode::Live);
        QCOMPARE(live->tasks[1].exitCode, 3);
        QCOMPARE(live->inputs.task(TaskId(1)).command->text, "exit 3");
        QVERIFY(!SessionReader(session_).learnedModels().empty());
    }

    void itTakesANewRun() { QCOMPARE(simulateToEnd(fourInARow(), {.session = session_}).info.number, 5); }
};

SIGNALBOX_SUITE(FormatTest)
#include "format_test.moc"
