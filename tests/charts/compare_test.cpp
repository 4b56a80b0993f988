#include "core/formats/demos.h"
#include "core/run/sessions.h"
#include "tests/charts/sample_runs.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "ui/figures/results/comparison_figures.h"
#include "ui/figures/results/results_view.h"
#include "ui/pages/common/page.h"
#include "ui/pages/compare/race_view.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QAbstractItemModelTester>
#include <QtWidgets>

#include <set>

using namespace signalbox;
using namespace signalbox::ui;

namespace {

constexpr int patience = 60'000;

/// On four CPUs, "wide" must wait for "first" until 100. Only backfilling lets "small" run meanwhile.
Scenario backfillScenario() {
    auto workload = std::make_shared<Workload>();
    for (const auto& [name, arrival, cpus, seconds] :
         {std::tuple{"first", 0, 2, 100}, {"wide", 10, 4, 50}, {"small", 20, 1, 30}}) {
        workload->add({.function = workload->functions.intern("job"),
                       .user = workload->users.intern(cpus == 1 ? "ann" : "bob"),
                       .arrival = timeAt(arrival),
                       .cpus = Cpus::of(cpus),
                       .timeLimit = fromSeconds(seconds),
                       .truth = {.duration = fromSeconds(seconds)}},
                      name);
    }
    return {.name = "Backfill", .endpoints = {{.declared = {.name = "lab", .nodes = 4}}}, .workload = workload};
}

template <typename Kind>
Kind* childCalled(QWidget& parent, const QString& name) {
    const QList<Kind*> all = parent.findChildren<Kind*>();
    const auto found = std::ranges::find_if(all, [&](const Kind* one) {
        return one->accessibleName() == name || one->objectName() == name || one->property("text") == name;
    });
    if (found == all.end()) {
        qFatal("Nothing is called %s.", qPrintable(name));
    }
    return *found;
}

void press(QWidget& parent, const QString& name) {
    auto* button = childCalled<QAbstractButton>(parent, name);
    QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
}

QString rowText(const QAbstractItemModel& model, int row, int columns) {
    QStringList cells;
    for (int column = 0; column < columns; ++column) {
        cells << model.index(row, column).data().toString();
    }
    return cells.join('|');
}

} // namespace

class CompareTest : public QObject {
    Q_OBJECT

    std::unique_ptr<PageContext> context_;
    std::unique_ptr<Page> page_;

    QString tabShown() {
        const auto* tabs = page_->findChild<QTabWidget*>();
        return tabs->tabText(tabs->currentIndex());
    }

    QString bannerText() { return childCalled<QWidget>(*page_, "compareBanner")->findChild<QLabel*>()->text(); }

    void tick(const QStringList& strategies) {
        press(*page_, "None");
        std::ranges::for_each(strategies, [&](const QString& name) { press(*page_, name); });
    }

    void vary(const char* key, const char* values) {
        press(*page_, "Vary a Setting or Hardware");
        childCalled<QComboBox>(*page_, "What to vary")->setCurrentText(key);
        QTest::keyClicks(childCalled<QLineEdit>(*page_, "Values to try"), values);
    }

private Q_SLOTS:
    void init() {
        context_ = std::make_unique<PageContext>();
        page_.reset(makeComparePage(*context_));
        page_->resize(900, 700);
        page_->show();
        context_->setScenario(backfillScenario());
        QTRY_VERIFY_WITH_TIMEOUT(childCalled<QCheckBox>(*page_, "easy")->isChecked(), patience);
    }

    void cleanup() {
        page_.reset();
        context_.reset();
    }

    void aManagerGetsTheReport() {
        const test::Scratch scratch;
        const QAbstractItemModel& ranking = *childCalled<QTableView>(*page_, "Ranking")->model();
        const QAbstractItemModel& differences =
            *childCalled<QTableView>(*page_, "Differences from the baseline")->model();
        const QAbstractItemModelTester rankingTester(const_cast<QAbstractItemModel*>(&ranking));
        const QAbstractItemModelTester differencesTester(const_cast<QAbstractItemModel*>(&differences));
        context_->setSessionFile(scratch.path("all.signalbox"));
        tick({"fcfs", "easy"});
        press(*page_, "Save every run in the session");
        press(*page_, "Compare");
        QTRY_COMPARE_WITH_TIMEOUT(tabShown(), "Results", patience);
        QCOMPARE(SessionReader(scratch.path("all.signalbox")).runs().size(), 2U);

        // Completion times are 100, 140 and 160 s under fcfs, and 100, 140 and 30 s under easy.
        QCOMPARE(rowText(ranking, 0, 5), "1|easy|3|1 min 30 s|−33%");
        QCOMPARE(rowText(ranking, 1, 5), "2|fcfs|3|2 min 13 s|baseline");
        QTest::keyClicks(childCalled<QComboBox>(*page_, "By"), "user");
        QTRY_COMPARE_WITH_TIMEOUT(rowText(differences, 1, 5), "ann|1|2 min 10 s|0 s|−100%", patience);

        press(*page_, "Export…");
        auto* dialog = page_->findChild<QDialog*>("exportDialog");
        QTest::keyClicks(childCalled<QLineEdit>(*dialog, "title"), "For the board");
        auto* file = childCalled<QLineEdit>(*dialog, "file");
        file->selectAll();
        QTest::keyClicks(file, pathText(scratch.path("missing/board")));
        press(*dialog, "Export");
        const auto says = [](const QLabel* label) { return label->text().contains("annot write"); };
        QTRY_VERIFY_WITH_TIMEOUT(std::ranges::any_of(dialog->findChildren<QLabel*>(), says), patience);
        std::filesystem::create_directory(scratch.path("missing"));
        press(*dialog, "Export");
        QTRY_VERIFY_WITH_TIMEOUT(std::filesystem::exists(scratch.path("missing/board.html")), patience);
        const QString html = qs(test::readFile(scratch.path("missing/board.html")));
        QVERIFY(html.contains("<h1>For the board</h1>"));
        QVERIFY(html.contains("easy is best on mean JCT: 1 min 30 s, against 2 min 13 s for fcfs (the baseline)"));
        QVERIFY(html.contains("all.signalbox --run 2"));
    }

    void hardwareVariantsAreRankedAndLaunched() {
        tick({"fcfs"});
        vary("endpoints.lab.nodes", "4, 8");
        childCalled<QSpinBox>(*page_, "Seeds")->setValue(3);
        press(*page_, "Compare");
        QTRY_COMPARE_WITH_TIMEOUT(tabShown(), "Results", patience);
        QVERIFY(childCalled<QLabel>(*page_, "verdict")->text().contains("Over 3 seeds"));
        std::uint32_t nodes = 0;
        connect(context_.get(), &PageContext::launchRequested,
                [&](const Scenario& scenario) { nodes = scenario.endpoints[0].declared.nodes; });
        press(*page_, "Launch Winner…");
        QCOMPARE(nodes, 8U);
        childCalled<QTableView>(*page_, "Ranking")->selectRow(1);
        press(*page_, "Launch Selected…");
        QCOMPARE(nodes, 4U);
    }

    void theRankingWarnsOfAUniformRatioBelowAMinimum() {
        const auto footnote = [](const char* variation) {
            return rankingFootnote(runComparison({.scenario = findDemo("race-cfm").scenario(),
                                                  .strategies = {"far-uniform"},
                                                  .variations = {parseVariation(variation)}}));
        };
        QCOMPARE(footnote("uniform_ratio=0.1,1").count("is below the minimum ratio"), 1);
        QCOMPARE(footnote("uniform_ratio=1"), "");
    }

    void aLecturerStepsThroughARace() {
        Q_EMIT context_->raceRequested({"fcfs", "easy"}, 1);
        QTRY_COMPARE_WITH_TIMEOUT(tabShown(), "Race", patience);
        auto* race = static_cast<RaceView*>(childCalled<QWidget>(*page_, "race"));
        const QWidget* board = childCalled<QWidget>(*race, "Race");
        QVERIFY(race->playing());
        for (const Qt::Key key : {Qt::Key_Home, Qt::Key_Right, Qt::Key_Right, Qt::Key_PageDown}) {
            QTest::keyClick(race, key);
        }
        QVERIFY(!race->playing());
        QCOMPARE(race->time(), timeAt(50));
        QCOMPARE(
            board->accessibleDescription(),
            "fcfs: 0 of 3 done, 1 min 10 s waited in all, 2 waiting. small waits behind wide.\n"
            "easy: 1 of 3 done, 40 s waited in all, 1 waiting. small finishes. wide still waits: it needs 4 CPUs.");
        QTest::keyClick(race, Qt::Key_Left);
        QCOMPARE(race->time(), timeAt(20));
        for (int press = 0; press < 10; ++press) {
            QTest::keyClick(race, Qt::Key_Plus);
        }
        QTest::keyClick(race, Qt::Key_Space);
        QTRY_VERIFY_WITH_TIMEOUT(!race->playing(), patience);
        QVERIFY(board->accessibleDescription().startsWith("fcfs: 3 of 3 done in 3 min, Mean wait 1 min 13 s"));
    }

    void racersMayHaveUnlikeNodes() {
        tick({"easy"});
        vary("endpoints.lab.nodes", "4, 8");
        press(*page_, "Race Them");
        QTRY_COMPARE_WITH_TIMEOUT(tabShown(), "Race", patience);
        auto* race = childCalled<QWidget>(*page_, "race");
        QTest::keyClick(race, Qt::Key_Home);
        QTest::keyClick(race, Qt::Key_Right);
        race->repaint();
        const std::vector<RaceScene>& scenes = static_cast<RaceBoard*>(childCalled<QWidget>(*race, "Race"))->scenes();
        QCOMPARE(scenes[0].caption, "wide has 4 CPUs reserved from 00:01:40.");
        QCOMPARE(scenes[1].caption, "wide starts: it is first in the queue.");
    }

    void aRaceCountsOverlappingAttemptsOnce() {
        const Racer racer("story", Ink::Blue, test::storyRun().snapshot);
        QCOMPARE(racer.waitingAt(timeAt(15), 10), (std::vector{TaskId(0), TaskId(1)}));
        QCOMPARE(racer.standingAt(timeAt(45)).waiting, 1U);
        QCOMPARE(racer.standingAt(timeAt(100)).waited, 80);
    }

    void theBaselineSurvivesBeingUnticked() {
        const auto* baseline = childCalled<QComboBox>(*page_, "baselineChoice");
        QCOMPARE(baseline->currentText(), "fcfs");
        press(*page_, "fcfs");
        QVERIFY(baseline->currentText() != "fcfs");
        press(*page_, "fcfs");
        QCOMPARE(baseline->currentText(), "fcfs");
    }

    void variantsOfOneStrategyDifferInColour() {
        const Comparison comparison = runComparison({.scenario = backfillScenario(),
                                                     .strategies = {"fcfs", "easy"},
                                                     .variations = {parseVariation("endpoints.lab.nodes=4,8")}});
        std::set<Ink> inks;
        std::ranges::transform(comparison.contenders, std::inserter(inks, inks.end()), inkOf);
        QCOMPARE(inks.size(), 4U);
    }

    void aRaceRebuildsMissingTimelines() {
        const Comparison comparison =
            runComparison({.scenario = backfillScenario(), .strategies = {"fcfs", "easy"}, .depth = Depth::Tasks});
        const Race race(comparison.contenders);
        QCOMPARE(race.racers[1].run().attempts.size(), 3U);
        QCOMPARE(race.racers[1].finish(), timeAt(150));
    }

    void overlaysLeaveOutWhatWouldCoincide() {
        const Comparison comparison =
            runComparison({.scenario = backfillScenario(), .strategies = {"fcfs", "easy", "first-fit"}});
        const Chart chart = overlaidCurves(comparison, Curve::Completed);
        QCOMPARE(chart.series.size(), 2U);
        QCOMPARE(chart.series[0].points.back(), QPointF(150, 3));
        QCOMPARE(chart.series[1].name, "fcfs");
        QVERIFY(chart.series[0].stroke != chart.series[1].stroke);
    }

    void forecastsWaitUntilTheyAreShown() {
        const Comparison& comparison = page_->findChild<ResultsView*>()->comparison();
        const auto etas = [&] { return comparison.contenders[0].runs[0].totals.eta.count; };
        const auto compare = [&] {
            page_->findChild<QTabWidget*>()->setCurrentIndex(0);
            press(*page_, "Compare");
            return QTest::qWaitFor([&] { return tabShown() == "Results"; }, patience);
        };
        tick({"fcfs", "easy"});
        QVERIFY(compare());
        QCOMPARE(etas(), 0U);
        childCalled<QComboBox>(*page_, "Rank by")->setCurrentText("Mean ETA error");
        QTRY_COMPARE_WITH_TIMEOUT(etas(), 3U, patience);
        QCOMPARE(comparison.rankBy, Metric::EtaError);

        QVERIFY(compare());
        QCOMPARE(etas(), 0U);
        press(*page_, "Export…");
        QTRY_VERIFY_WITH_TIMEOUT(page_->findChild<QDialog*>("exportDialog"), patience);
        QCOMPARE(etas(), 3U);
    }

    void mistakesAreNamed() {
        tick({"fcfs"});
        press(*page_, "Race Them");
        QVERIFY(bannerText().contains("two to four"));
        vary("endpoints.lob.nodes", "2");
        press(*page_, "Compare");
        QTRY_VERIFY2_WITH_TIMEOUT(bannerText().contains("'lab'"), qPrintable(bannerText()), patience);
        QCOMPARE(tabShown(), "Choose");
    }

    void aComparisonCanBeCancelled() {
        tick({"fcfs", "easy"});
        childCalled<QSpinBox>(*page_, "Seeds")->setValue(1000);
        vary("endpoints.lab.nodes", "4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19");
        press(*page_, "Compare");
        QVERIFY(page_->findChild<QProgressBar*>()->isVisible());
        press(*page_, "Cancel");
        QTRY_VERIFY_WITH_TIMEOUT(bannerText().startsWith("Cancelled with"), patience);
        QVERIFY(!page_->findChild<QProgressBar*>()->isVisible());
    }
};

SIGNALBOX_SUITE(CompareTest)
#include "compare_test.moc"
