#include "core/formats/load.h"
#include "core/run/sessions.h"
#include "tests/charts/sample_runs.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "ui/pages/common/page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/timeline/task_readout.h"
#include "ui/pages/timeline/timeline_view.h"

#include <QSignalSpy>
#include <QtWidgets>

using namespace signalbox;
using namespace signalbox::ui;

class TimelineTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TimelineView> view_;

    /// Rows count from the top, and 0.5 is the middle of the first.
    QPoint pointAt(double seconds, double row) {
        return QPointF(view_->picture().x.pixel(seconds), view_->picture().y.pixel(row)).toPoint();
    }

    QColor shadeAt(double seconds, double row) { return view_->grab().toImage().pixelColor(pointAt(seconds, row)); }

    void turnWheel(QPoint at, int notches, Qt::KeyboardModifiers keys = {}) {
        QWheelEvent event(at, at, {}, {0, 120 * notches}, {}, keys, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(view_.get(), &event);
    }

    static RunHandlePtr simulate(const std::string& text) {
        RunHandlePtr run = startSimulation(
            loadScenario({.scenarioText = std::string("strategy: first-fit\nsettings: {eta: off}\n").append(text)})
                .scenario);
        run->waitUntilOver(std::chrono::minutes(2));
        return run;
    }

    void show(const std::string& scenario) {
        view_->reset();
        view_->setRun(simulate(scenario)->snapshot());
    }

    /// The share of the lanes that has the first function's colour.
    double coveredBetween(double from, double to) {
        const QRect area(pointAt(from, 0), pointAt(to, view_->picture().lanes.rows()));
        const double covered = test::pixelsOf(view_->grab().toImage().copy(area), color(functionInk(FunctionId(0))));
        return covered / area.width() / area.height();
    }

private Q_SLOTS:
    void init() {
        applyTheme(ThemeChoice::Light);
        view_ = std::make_unique<TimelineView>();
        view_->resize(900, 400);
        view_->setRun(test::storyRun().snapshot);
        view_->show();
    }

    void cleanup() { view_.reset(); }

    void barsAreSplitIntoTheirParts() {
        const QColor run = color(functionInk(FunctionId(0)));
        QCOMPARE(shadeAt(5, 0.5), color(Ink::MutedText));
        QCOMPARE(shadeAt(15, 0.35), color(Ink::Surface));
        QCOMPARE(shadeAt(25, 0.5), blend(run, color(Ink::Surface), 0.15));
        QCOMPARE(shadeAt(33, 0.2), run);
        QCOMPARE(shadeAt(63, 1), run); // One bar across both nodes, with no gap between them.
        QCOMPARE(shadeAt(19.3, 1.15), color(Ink::Bad));
        QCOMPARE(shadeAt(30.5, 1.15), color(Ink::Text));
        QVERIFY(shadeAt(55, 2.5) != color(Ink::Surface));
        QCOMPARE(shadeAt(75, 2.5), color(Ink::Surface));
    }

    void hoveringGivesTheParts() {
        QStringList rows;
        for (const Readout::Row& row : readoutAt(view_->picture(), BarInks(), pointAt(45, 0.5)).rows) {
            rows << row.name + ' ' + row.value;
        }
        QCOMPARE(rows.mid(3).join(", "), "Wait 20 s, Transfer 10 s, Cold start 10 s, Run 30 s, State succeeded");
    }

    void clicksSelectAndMoveTheCursor() {
        QSignalSpy tasks(view_.get(), &TimelineView::taskPicked);
        QSignalSpy endpoints(view_.get(), &TimelineView::endpointPicked);
        QSignalSpy times(view_.get(), &TimelineView::timePicked);
        const auto taskAt = [&](double seconds, double row) {
            QTest::mouseClick(view_.get(), Qt::LeftButton, {}, pointAt(seconds, row));
            return tasks.back().at(0).value<TaskId>();
        };
        QCOMPARE(taskAt(40, 1.5), TaskId(2));
        QCOMPARE(taskAt(80, 0.5), TaskId(1));
        QCOMPARE(taskAt(90, 2.5), TaskId());
        QTest::mouseClick(view_.get(), Qt::LeftButton, {}, {10, pointAt(0, 2.5).y()});
        QCOMPARE(endpoints.at(0).at(0).value<EndpointId>(), EndpointId(1));
        QTest::mouseClick(view_.get(), Qt::LeftButton, {}, {pointAt(25, 0).x(), 8});
        COMPARE_NEAR(toSeconds(times.at(0).at(0).value<Time>()), 25, 0.2);
        view_->setLaneKind(LaneKind::ByTask);
        QCOMPARE(taskAt(90, 3.5), TaskId(3));
    }

    void zoomHoldsThePointerAndSurvivesUpdates() {
        view_->reset();
        view_->setRun(test::gridRun(40, 2, 10));
        const QPoint at = pointAt(4, 30);
        turnWheel(at, 4);
        turnWheel(at, 3, Qt::ControlModifier);
        QVERIFY((pointAt(4, 30) - at).manhattanLength() <= 3);
        QVERIFY(view_->findChild<QScrollBar*>()->isVisible());
        QTest::mousePress(view_.get(), Qt::LeftButton, {}, at);
        QTest::mouseMove(view_.get(), at - QPoint(100, 40));
        QTest::mouseRelease(view_.get(), Qt::LeftButton, {}, at - QPoint(100, 40));
        QVERIFY((pointAt(4, 30) - at + QPoint(100, 40)).manhattanLength() <= 3);
        const Range times = view_->picture().x.values();
        view_->setRun(test::gridRun(40, 2, 20));
        QVERIFY(!view_->following());
        QCOMPARE(view_->picture().x.values(), times);
        view_->follow();
        QCOMPARE(view_->picture().x.values(), (Range{0, 20}));
        view_->reveal(TaskId(1020));
        QCOMPARE(view_->picture().run[view_->picture().barAt(view_->picture().plot.center())->attempt].id.task,
                 TaskId(1020));
    }

    void aBarsAreaIsItsShareOfOnePool() {
        // The last task fits only in the two gaps that the first and third leave.
        show("endpoints: [{name: pool, cpus: 100}]\n"
             "tasks: [{cpus: 25, duration: 10}, {cpus: 25, duration: 20}, {cpus: 25, duration: 10},\n"
             "        {cpus: 25, duration: 20}, {cpus: 50, duration: 10}, {cpus: 10, duration: 20, arrival: 20}]");
        COMPARE_NEAR(coveredBetween(0, 20), 1, 0.04);
        COMPARE_NEAR(coveredBetween(20, 40), 0.1, 0.02);
        QCOMPARE(view_->picture().lanes.rows(), 100);
        QCOMPARE(rowsOf(view_->picture(), AttemptIndex(4)), (std::vector<Range>{{0, 25}, {50, 75}}));
    }

    void lanesAreAsTallAsTheirNodes() {
        show("endpoints: [{name: small, cpus: 4}, {name: large, cpus: 12}]\ntasks: [{cpus: 12, duration: 10}]");
        COMPARE_NEAR(coveredBetween(0, 10), 0.75, 0.03);
    }

    void whatANodeHeldBeyondItsSizeTakesOnlyAMargin() {
        Snapshot run = *test::gridRun(1, 30, 1);
        Scenario scenario = run.inputs.scenario();
        scenario.endpoints[0].declared.perNode.cpus = Cpus::of(10);
        run.inputs = RunInputs(scenario, Mode::Simulated);
        view_->reset();
        view_->setRun(std::make_shared<Snapshot>(run));
        COMPARE_NEAR(view_->picture().lanes.rows(), 11, 1e-6);
        QCOMPARE(rowsOf(view_->picture(), AttemptIndex(9)), (std::vector<Range>{{9, 10}}));
        COMPARE_NEAR(rowsOf(view_->picture(), AttemptIndex(29)).at(0).to, 11, 1e-4);
    }

    void barsTooSmallToSeeDoNotFillTheirLane() {
        std::string text = "endpoints: [{name: pool, cpus: 20}]\ntasks:\n";
        for (int task = 0; task < 3000; ++task) {
            text += "  - {cpus: 20, duration: 1, arrival: " + std::to_string(4 * task) + "}\n";
        }
        show(text);
        COMPARE_NEAR(coveredBetween(0, 11'990), 0.25, 0.05);
    }

    void aGrowingRunIsLaidOutLikeAFinishedOne() {
        const RunHandlePtr run = simulate("endpoints: [{name: pool, cpus: 4}]\n"
                                          "tasks: [{cpus: 1, duration: 30}, {cpus: 2, duration: 10}, {cpus: 3, "
                                          "duration: 10}, {cpus: 4, duration: 5}]");
        const auto barsOf = [&](std::initializer_list<double> moments) {
            NodeBars bars;
            for (const double moment : moments) {
                bars.advance(*run->snapshotAt(timeAt(moment)));
            }
            std::vector<std::tuple<Time, Time, float, float>> all;
            bars.forEach(NodeId(0), Time(), never,
                         [&](const NodeBar& bar) { all.emplace_back(bar.from, bar.to, bar.top, bar.bottom); });
            return all;
        };
        QCOMPARE(barsOf({100}).size(), 4U);
        QCOMPARE(barsOf({5, 15, 25, 32, 100}), barsOf({100}));
    }

    void theFilterGreysNodesAndThinsTheTaskLanes() {
        view_->setFilter({.state = "failed"});
        QCOMPARE(shadeAt(33, 0.2), color(BarInks::filteredOut));
        QCOMPARE(shadeAt(19.3, 1.15), color(Ink::Bad));
        view_->setLaneKind(LaneKind::ByTask);
        QCOMPARE(view_->picture().lanes.count(), 1U);
        QCOMPARE(view_->picture().laneName(0), "d");
        view_->setFilter({});
        view_->setRange(TimeRange{timeAt(70), timeAt(90)});
        QCOMPARE(view_->picture().x.values(), (Range{70, 90}));
        QCOMPARE(view_->picture().laneName(0), "b");
    }

    void closedNodesAreDrawnAndExplained() {
        Snapshot run = *test::storyRun().snapshot;
        Scenario scenario = run.inputs.scenario();
        scenario.rules = std::make_shared<ClusterRules>(
            ClusterRules{.closures = {{.name = "service", .nodes = {"cloud"}, .from = timeAt(80), .to = timeAt(95)}}});
        run.inputs = RunInputs(scenario, Mode::Simulated);
        view_->setRun(std::make_shared<Snapshot>(run));
        QVERIFY(shadeAt(85, 2.5) != color(Ink::Surface));
        const Readout readout = readoutAt(view_->picture(), BarInks(), pointAt(85, 2.5));
        QCOMPARE(readout.rows.at(0).name + ' ' + readout.rows.at(0).value, "Reserved service");
        QVERIFY(readoutAt(view_->picture(), BarInks(), pointAt(75, 2.5)).rows.empty());
    }

    void aDenseRunLeavesNoGapsInItsLanes() {
        view_->reset();
        view_->setRun(test::gridRun(2, 1, 3000));
        const QImage image = view_->grab().toImage().copy(QRect(pointAt(0, 0.2), pointAt(2990, 0.8)));
        QCOMPARE(test::pixelsOf(image, color(Ink::Blue)) + test::pixelsOf(image, color(Ink::Orange)),
                 image.width() * image.height());
    }

    void stripsFollowPixels() {
        const SnapshotPtr run = test::gridRun(1000, 2, 1);
        const Lanes lanes(LaneKind::ByNode, std::array{run.get()});
        QCOMPARE(lanes.rows(), 2000);
        QCOMPARE(stripsOf(lanes, Scale({0, 2000}, {0, 300}), 3).size(), 100U);
        const std::vector<Strip> close = stripsOf(lanes, Scale({1000, 1030}, {0, 310}), 3);
        QCOMPARE(close.size(), 15U);
        QCOMPARE(close[7].lane, 507U);
    }

    void aLiveRunGetsItsRehearsalAsOverlay() {
        const test::Scratch scratch;
        const auto session = scratch.path("night.signalbox");
        const Scenario scenario =
            test::storyRun({.session = session, .name = "trial", .rehearsal = true}).snapshot->inputs.scenario();
        Recorder(RunInputs(scenario, Mode::Live), {.session = session}).finish(RunProgress::Stopped);
        PageContext context;
        const std::unique_ptr<Page> owner(makeTimelinePage(context));
        Page& page = *owner;
        context.run().watch(openSavedRun(session, 2));
        QTRY_VERIFY_WITH_TIMEOUT(context.run().latest()->depth == Depth::Full, 60'000);
        page.present(context.run().latest());
        auto* view = page.findChild<TimelineView*>();
        QTRY_VERIFY_WITH_TIMEOUT(view->picture().overlay != nullptr, 60'000);
        QCOMPARE(view->picture().overlay->attempts.size(), 5U);
    }

    void anOverlayWidensTheViewAndIsOutlined() {
        view_->reset();
        view_->setRun(test::gridRun(2, 1, 4));
        const int before = test::pixelsOf(view_->grab().toImage(), color(Ink::Text));
        view_->setOverlay(test::gridRun(2, 2, 8));
        QCOMPARE(view_->picture().x.values(), (Range{0, 8}));
        QCOMPARE(view_->picture().lanes.rows(), 4);
        QVERIFY(test::pixelsOf(view_->grab().toImage(), color(Ink::Text)) > before + 2000);
    }
};

SIGNALBOX_SUITE(TimelineTest)
#include "timeline_test.moc"
