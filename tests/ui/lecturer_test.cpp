// A lecturer shows the demos to a room, by clicks and keys.

#include "core/formats/demos.h"
#include "tests/ui/console.h"
#include "ui/pages/compare/race_view.h"
#include "ui/widgets/text.h"

#include <QApplication>
#include <QMenuBar>

using namespace signalbox;
using namespace signalbox::test;

class LecturerTest : public QObject {
    Q_OBJECT

    /// Starts a race from its card, and rewinds it.
    static const ui::RaceBoard& openRace(const Console& console, const char* demo) {
        console.openTab("Welcome");
        console.click(ui::qs(findDemo(demo).title));
        console.waitForText(ui::qs(findDemo(demo).watchFor));
        console.click("Rewind");
        return dynamic_cast<ui::RaceBoard&>(console.find("Race"));
    }

    static void compareTwo(const Console& console) {
        console.command(ui::Command::ComparePolicies);
        console.find("easy");
        for (const char* name : {"None", "fcfs", "easy", "Compare"}) {
            console.click(name);
        }
        console.waitForText("easy is best");
    }

private Q_SLOTS:
    void stepsThroughARaceOnTheFullScreen() {
        play([] {
            Console console;
            const ui::RaceBoard& board = openRace(console, "race");
            const ui::RaceScene& fcfs = board.scenes()[0];
            const ui::RaceScene& easy = board.scenes()[1];
            QVERIFY(fcfs.caption.contains("wait behind C") && fcfs.planned.empty());
            QVERIFY(easy.caption.contains("D backfills: it ends before C can start."));
            // C's reservation and the queue are as large as what the jobs ask for.
            QCOMPARE(easy.planned.size(), 1U);
            QCOMPARE(std::tuple(easy.planned[0].from, easy.planned[0].units, easy.planned[0].seconds),
                     std::tuple(timeAt(1200), 8.0, 600.0));
            QCOMPARE(easy.queue.size(), 8U);
            QCOMPARE(std::pair(easy.queue[0].units, easy.queue[0].seconds), std::pair(1.0, 1500.0));

            const QFont usual = QApplication::font();
            console.click("Present");
            QVERIFY(console.window.isFullScreen() && !console.window.menuBar()->isVisible());
            QVERIFY(QApplication::font().pointSizeF() > 1.2 * usual.pointSizeF());
            auto& race = dynamic_cast<ui::RaceView&>(console.find("race"));
            while (race.time() < timeAt(1200)) {
                QTest::keyClick(&race, Qt::Key_PageDown);
            }
            QVERIFY(easy.caption.contains("C starts: it is first in the queue."));
            console.click("To the End");
            QVERIFY(board.accessibleDescription().contains("easy: 12 of 12 done in 55 min"));
            console.openTab("Results");
            console.waitForText("auto is best on mean JCT");
            QVERIFY(console.window.isFullScreen());

            QTest::keyClick(&console.find("Ranking"), Qt::Key_Escape);
            QVERIFY(!console.window.isFullScreen() && console.window.menuBar()->isVisible());
            COMPARE_NEAR(QApplication::font().pointSizeF(), usual.pointSizeF(), 1e-3);
            QVERIFY(console.window.close());
        });
    }

    void eachRaceShowsWhatItsPolicyIsAbout() {
        play([] {
            const Console console;
            for (const auto& [demo, subject] : {std::pair{"race-cfm", "local"},
                                                {"race-optimus", "server"},
                                                {"race-muri", "2 jobs on 1 GPU"},
                                                {"race-delta", "done in"}}) {
                const ui::RaceBoard& board = openRace(console, demo);
                auto& race = dynamic_cast<ui::RaceView&>(console.find("race"));
                QString shown;
                for (Time last = never; std::exchange(last, race.time()) != race.time();) {
                    QVERIFY(!board.scenes().back().caption.isEmpty());
                    for (const ui::Board::Row& row : board.scenes().back().board.rows) {
                        shown += row.label + row.figure;
                        std::ranges::for_each(row.pieces, [&](const ui::Board::Piece& piece) { shown += piece.text; });
                    }
                    race.repaint();
                    QTest::keyClick(&race, Qt::Key_Right);
                }
                QVERIFY2(shown.contains(subject), demo);
            }
        });
    }

    void aDemoOpensOnItsPageAndEndsWithTheNext() {
        play([] {
            const Console console;
            QTest::keyClick(&console.find("demo:backfill"), Qt::Key_Return);
            console.find("Timeline page");
            console.click("Pause");
            console.waitForState(RunState::Paused);
            const RunHandlePtr first = console.context().run().handle();
            console.openTab("Welcome");
            console.find("going");

            console.click("demo:far-memory");
            console.find("Policy page");
            console.waitFor("the first demo to stop", [&] { return first->status().state == RunState::Stopped; });
            QVERIFY(!console.screenText().contains(ui::qs(findDemo("backfill").watchFor)));

            console.command(ui::Command::Present);
            console.click("Pause");
            console.waitForState(RunState::Paused);
            console.openTab("Timeline");
            QCOMPARE(console.text("mode"), "SIMULATED");
            console.click("Leave");
            QVERIFY(!console.window.isFullScreen());
        });
    }

    void aComparisonKeepsToTheTimeRangeAndOutlivesTheWindow() {
        play([] {
            const Scratch folder;
            std::filesystem::path session;
            QString compared;
            {
                Console console;
                console.click("demo:backfill");
                console.waitForState(RunState::Running);
                console.choose("Speed", "Fastest");
                console.waitForState(RunState::Finished);
                const TimeRange range{timeAt(6 * 3600), timeAt(18 * 3600)};
                console.context().setRange(range);
                compareTwo(console);
                compared = console.cell("Ranking", 0, "Completed");
                QCOMPARE(compared.toInt(), std::ranges::count_if(console.snapshot().tasks, [&](const TaskRecord& task) {
                             return range.contains(task.arrival);
                         }));
                QCOMPARE(console.text("comparedSetup"), "Made from backfill: only the tasks of 06:00:00 to 18:00:00.");

                console.choose("Strategy", "fcfs");
                QVERIFY(!console.screenText().contains("has changed"));
                console.drop({folder.write("other.csv", "id,duration\na,10\n")});
                console.waitForText("Read other.csv");
                console.openTab("Compare");
                console.openTab("Results");
                console.waitForText("The set-up has changed since.");

                session = console.context().sessionFile();
                QVERIFY(!console.window.close());
                console.click("Save in Session");
                console.waitFor("the window to close", [&] { return !console.window.isVisible(); });
            }
            const Console console({.file = session.string()});
            console.waitForState(RunState::Finished);
            console.openTab("Compare");
            console.waitForText("easy is best");
            QCOMPARE(console.cell("Ranking", 0, "Completed"), compared);
        });
    }
};

SIGNALBOX_SUITE(LecturerTest)
#include "lecturer_test.moc"
