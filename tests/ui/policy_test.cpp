#include "core/analysis/cut.h"
#include "core/formats/demos.h"
#include "core/run/simulations.h"
#include "tests/ui/console.h"
#include "ui/figures/policy/policy_figures.h"
#include "ui/reports/reports.h"
#include "ui/widgets/text.h"

using namespace signalbox;
using namespace signalbox::test;

class PolicyTest : public QObject {
    Q_OBJECT

    using Fill = ui::Board::Fill;

    /// Starts a demo, which opens the Policy page, and waits until a row of the board satisfies `shows`.
    static ui::BoardView& watch(const Console& console, const char* demo, bool (*shows)(const ui::Board::Row&)) {
        console.click(ui::qs(findDemo(demo).title));
        auto& view = static_cast<ui::BoardView&>(console.find("policyBoard"));
        console.waitFor("the board to fill", [&] { return std::ranges::any_of(view.board().rows, shows); });
        return view;
    }

    static bool hasHatching(const ui::Board::Row& row) {
        return std::ranges::count(row.pieces, Fill::Hatched, &ui::Board::Piece::fill) > 0;
    }

    static void stop(const Console& console) {
        console.click("Stop");
        console.waitForState(RunState::Stopped);
    }

private Q_SLOTS:
    void memoryIsSeenToBeSqueezed() {
        play([] {
            const Console console;
            const ui::BoardView& view = watch(console, "far-memory", hasHatching);
            QCOMPARE(view.board().rows.size(), 4U);
            for (const ui::Board::Row& row : view.board().rows) {
                for (const ui::Board::Piece& piece : row.pieces) {
                    const double edge = piece.fill == Fill::Solid ? row.pieces[0].area.right() : 1;
                    QVERIFY(piece.area.right() < edge + 1e-9);
                }
            }
            stop(console);
        });
    }

    void clickingAServerSelectsItsJob() {
        play([] {
            const Console console;
            ui::BoardView& view = watch(console, "elastic", hasHatching);
            const auto& rows = view.board().rows;
            const auto row = std::ranges::find_if(rows, hasHatching);
            const ui::Board::Piece piece = row->pieces.back();
            const QPointF middle = view.areaOf(static_cast<std::size_t>(row - rows.begin()), piece).center();
            QTest::mouseClick(&view, Qt::LeftButton, {}, middle.toPoint());
            QVERIFY(piece.task && console.context().selectedTask() == piece.task);
            QVERIFY(console.text("policyTotals").startsWith("Probing"));
            stop(console);
        });
    }

    void noTwoStagesOfATeamOverlap() {
        play([] {
            const Console console;
            const auto shared = [](const ui::Board::Row& row) { return row.figure.contains("the throughput"); };
            const ui::Board::Row row = watch(console, "interleave", shared).board().rows.front();
            for (const ui::Board::Piece& a : row.pieces) {
                for (const ui::Board::Piece& b : row.pieces) {
                    const QRectF both = a.area.intersected(b.area);
                    QVERIFY(&a == &b || !a.task || !b.task || both.width() * both.height() < 1e-9);
                }
            }
            stop(console);
        });
    }

    void probesAreOnTheBoardWhileNoJobRuns() {
        const SnapshotPtr run = simulateToEnd(findDemo("race-optimus").scenario()).snapshot;
        const SnapshotPtr early = cutTo(*run, {timeAt(0), timeAt(5)});
        const ui::Board board = ui::policyFigures(*early, ui::PolicyKind::Training).board;
        QCOMPARE(board.rows.size(), 2U);
        QVERIFY(board.rows[0].pieces.back().text.startsWith("probe"));
        QVERIFY(ui::policyFigures(*run, ui::PolicyKind::Training).board.rows.empty());
    }

    void reportsCarryTheFigures() {
        for (const auto& [demo, words] : {std::pair{"far-memory", QStringList{"Far memory by node", "Blocking index"}},
                                          {"elastic", {"Probing", "Rescaling", "Fitted speed", "Workers by model"}},
                                          {"interleave", {"Time that each resource is busy", "Mean queue"}}}) {
            Scenario scenario = findDemo(demo).scenario();
            scenario.settings["eta"] = "off";
            const RunResult run = simulateToEnd(scenario);
            const QString html = ui::toHtml(ui::runReport(run, {}));
            for (const QString& word : words) {
                QVERIFY2(html.contains(word), qPrintable(word));
            }
            QCOMPARE(run.snapshot->totals.attempts.probeSeconds, demo == std::string("elastic") ? 400 : 0);
        }
        QVERIFY(!ui::policyKindOf(*simulateToEnd(findDemo("race").scenario()).snapshot));
    }
};

SIGNALBOX_SUITE(PolicyTest)
#include "policy_test.moc"
