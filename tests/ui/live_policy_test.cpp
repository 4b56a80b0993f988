#include "tests/live/staged_trainer.h"
#include "tests/support/suite.h"
#include "ui/figures/policy/policy_figures.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

ui::PolicyFigures sharingFiguresOf(const RunHandlePtr& run) {
    return ui::policyFigures(*run->snapshot(), ui::PolicyKind::GpuSharing);
}

QString totalNamed(const ui::PolicyFigures& figures, const char* name) {
    const auto found = std::ranges::find(figures.totals, QString(name), &std::pair<QString, QString>::first);
    return found == figures.totals.end() ? QString() : found->second;
}

} // namespace

/// The figures of the Policy page, from real processes.
class LivePolicyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aTeamShowsTheStagesThatWereMeasured_data() {
        QTest::addColumn<QString>("typed");
        QTest::addColumn<QString>("figure");
        QTest::newRow("each runs alone first") << "duration: 1h" << "the throughput";
        QTest::newRow("one never runs alone") << "stages: [0ms, 0ms, 40ms, 0ms]" << "at work at once";
    }

    void aTeamShowsTheStagesThatWereMeasured() {
        QFETCH(const QString, typed);
        QFETCH(const QString, figure);
        const StagedDesk desk("muri-l", typed);
        const RunHandlePtr run = desk.launch();
        ui::PolicyFigures figures;
        const bool shown = eventually([&] {
            figures = sharingFiguresOf(run);
            return !figures.board.rows.empty() && figures.board.rows[0].figure.contains(figure);
        });
        desk.write("go", "");
        ending(run);
        QVERIFY(shown);
        std::vector<double> lanes;
        for (const ui::Board::Piece& piece : figures.board.rows[0].pieces) {
            if (piece.task) {
                lanes.push_back(4 * piece.area.top());
            }
        }
        std::ranges::sort(lanes);
        QCOMPARE(lanes, (std::vector<double>{0, 3}));
        QCOMPARE(totalNamed(figures, "Jobs with measured stages"), "2 of 2");
        QCOMPARE(figures.charts[1].note, "GPUs not measured");
    }

    void typedStagesAreNotShownAsFact() {
        const Desk desk("strategy: muri-l\nsettings: {keep_awake: false}\nendpoints: [{name: n, cpus: 4, gpus: 1}]",
                        {fmt::format("gpus: 1, stages: [40ms, 0ms, 1ms, 0ms], command: '{}'", untilGo),
                         fmt::format("gpus: 1, stages: [1ms, 0ms, 40ms, 0ms], command: '{}'", untilGo)});
        const RunHandlePtr run = desk.launch();
        const bool running = eventually([&] { return run->snapshot()->totals.tasks.running == 2; });
        const ui::PolicyFigures figures = sharingFiguresOf(run);
        desk.write("go", "");
        ending(run);
        QVERIFY(running);
        QCOMPARE(figures.board.rows.at(0).figure, "speed not measured");
        QCOMPARE(figures.board.rows[0].pieces.back().text, "no stages measured");
        QVERIFY(figures.charts[0].empty() && figures.charts[0].emptyText.startsWith("Not measured"));
        QCOMPARE(totalNamed(sharingFiguresOf(run), "Measured restarting"), "none");
        QCOMPARE(totalNamed(sharingFiguresOf(run), "Jobs with measured stages"), "0 of 2");
    }
};

SIGNALBOX_SUITE(LivePolicyTest)
#include "live_policy_test.moc"
