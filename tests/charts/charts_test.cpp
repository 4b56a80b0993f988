#include "tests/charts/sample_runs.h"
#include "tests/support/suite.h"
#include "ui/figures/charts/chart_export.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/charts/readout.h"
#include "ui/figures/charts/summary_table.h"
#include "ui/figures/charts/thinning.h"
#include "ui/figures/results/eta_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/text.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>
#include <QtWidgets>

using namespace signalbox;
using namespace signalbox::ui;

namespace {

QString labelsOf(const std::vector<Tick>& ticks) {
    QStringList labels;
    std::ranges::transform(ticks, std::back_inserter(labels), &Tick::label);
    return labels.join('|');
}

Chart rampChart() {
    return {.title = "Ramp",
            .x = {.unit = Unit::Seconds},
            .series = {{.name = "up", .ink = Ink::Vermilion, .points = {{0, 0}, {50, 5}, {100, 5}}}},
            .overTime = true};
}

double contrastOf(const QColor& a, const QColor& b) {
    const auto luminance = [](const QColor& shade) {
        const auto linear = [](double c) { return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4); };
        return 0.2126 * linear(shade.redF()) + 0.7152 * linear(shade.greenF()) + 0.0722 * linear(shade.blueF()) + 0.05;
    };
    return std::max(luminance(a) / luminance(b), luminance(b) / luminance(a));
}

} // namespace

class ChartsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { applyTheme(ThemeChoice::Light); }

    void textHasEnoughContrast() {
        for (const Scheme scheme : {Scheme::Light, Scheme::Dark}) {
            for (const Ink ink : {Ink::Text, Ink::MutedText, Ink::Accent, Ink::Good, Ink::Warning, Ink::Bad}) {
                QVERIFY(contrastOf(color(ink, scheme), color(Ink::Surface, scheme)) >= 4.5);
                QVERIFY(contrastOf(color(ink, scheme), color(Ink::Window, scheme)) >= 4.5);
            }
            for (std::size_t index = 0; index < seriesInkCount; ++index) {
                const QColor fill = color(seriesInk(index), scheme);
                QVERIFY(contrastOf(fill, textOn(fill)) >= 4.5);
            }
        }
    }

    void ticksFallOnRoundValues() {
        const auto labels = [](Range values, Unit unit, bool log = false) {
            return labelsOf(ticksOf(Scale(values, {0, 500}, log), unit, log ? 40 : 100));
        };
        QCOMPARE(labels({0, 3600}, Unit::Seconds), "0|15 min|30 min|45 min|60 min");
        QCOMPARE(labels({0, 30 * 86400}, Unit::Seconds), "0|10 d|20 d|30 d");
        QCOMPARE(labels({0, 2.4}, Unit::Seconds), "0|0.5 s|1.0 s|1.5 s|2.0 s");
        QCOMPARE(labels({200 * 86400 + 1, 200 * 86400 + 21}, Unit::Seconds),
                 "200d 00:00:05|200d 00:00:10|200d 00:00:15|200d 00:00:20");
        QCOMPARE(labels({0.5, 4000}, Unit::Seconds, true), "1 s|10 s|1 min|10 min|1 h");
        QCOMPARE(labels({0, 1}, Unit::Share), "0%|20%|40%|60%|80%|100%");
        QCOMPARE(labels({0, 2}, Unit::Count), "0|1|2");
        QCOMPARE(labels({0, 3.0 * (1 << 30)}, Unit::Bytes), "0|1 GiB|2 GiB|3 GiB");
    }

    void thinningKeepsSpikes() {
        std::vector<QPointF> points;
        points.reserve(100'000);
        for (int i = 0; i < 100'000; ++i) {
            points.emplace_back(i, i == 77'777 ? 100 : i == 12'345 ? 0 : 50 + i % 3);
        }
        const QList<QPointF> path = thinnedPath(points, true, Scale({0, 100'000}, {0, 200}), Scale({0, 100}, {0, 100}));
        QVERIFY(path.size() <= qsizetype{5} * 201);
        QCOMPARE(std::ranges::max(path, {}, &QPointF::y).y(), 100);
        QCOMPARE(std::ranges::min(path, {}, &QPointF::y).y(), 0);
    }

    void linesAreCutAtTheEdges() {
        const std::vector<QPointF> points{{0, 0}, {100, 100}};
        const Scale x({25, 75}, {0, 50});
        const Scale y({0, 100}, {0, 100});
        QCOMPARE(thinnedPath(points, false, x, y), (QList<QPointF>{{0, 25}, {50, 75}}));
        QCOMPARE(thinnedPath(points, true, x, y), (QList<QPointF>{{0, 0}, {50, 0}}));
    }

    void theLineIsDrawnWhereTheAxesSay() {
        ChartView view;
        view.resize(500, 300);
        view.setChart(rampChart());
        for (const ThemeChoice theme : {ThemeChoice::Light, ThemeChoice::Dark}) {
            applyTheme(theme);
            QCoreApplication::processEvents();
            const ChartLayout layout(view.chart(), view.size(), view.font(), {});
            const QImage image = view.grab().toImage();
            const QColor drawn = image.pixelColor(qRound(layout.x.pixel(25)), qRound(layout.y.pixel(2.5) - 0.5));
            QVERIFY(drawn.red() > drawn.blue() + 60);
            QCOMPARE(image.pixelColor(qRound(layout.x.pixel(73)), qRound(layout.y.pixel(1.3))), color(Ink::Surface));
        }
    }

    void zoomingStopsFollowingUntilAsked() {
        ChartView view;
        view.resize(500, 300);
        view.setChart(rampChart());
        view.show();
        const ChartLayout layout(view.chart(), view.size(), view.font(), {});
        const auto at = [&](double seconds) { return QPoint(qRound(layout.x.pixel(seconds)), 150); };
        QSignalSpy picked(&view, &ChartView::timePicked);
        QTest::mousePress(&view, Qt::LeftButton, {}, at(20));
        QTest::mouseRelease(&view, Qt::LeftButton, {}, at(40));
        view.setChart(rampChart());
        QVERIFY(!view.following() && picked.isEmpty());
        QTest::mouseClick(&view, Qt::LeftButton, {}, at(50));
        COMPARE_NEAR(toSeconds(picked.at(0).at(0).value<Time>()), 30, 1);
        QTest::mouseClick(view.findChild<QToolButton*>(), Qt::LeftButton);
        QVERIFY(view.following());
    }

    void valuesCanBeReadWithoutSeeing() {
        ChartView view;
        view.setChart(rampChart());
        const QAccessibleInterface* face = QAccessible::queryAccessibleInterface(&view);
        QCOMPARE(face->text(QAccessible::Name), "Ramp");
        QCOMPARE(face->text(QAccessible::Description), "up: from 0 to 5, ending at 5.");
        const ChartLayout layout(view.chart(), {500, 300}, view.font(), {});
        QCOMPARE(readoutAt(view.chart(), layout, {layout.x.pixel(20), 150}).rows.at(0).value, "2");
        QCOMPARE(tabulate(view.chart()).split('\n').at(2), "up\t50\t5\t\t");
    }

    void manyMarksBecomeADensityImage() {
        Chart chart{.series = {{.mark = Mark::Scatter}}};
        for (int i = 0; i < 50'000; ++i) {
            chart.series[0].points.emplace_back(i % 250, i % 250 + i % 7);
        }
        QVERIFY(ChartLayout(chart, {500, 300}, figureFont(), {}).dense);
        QVERIFY(toSvg(figureOf(chart)).size() < 200'000);
        chart.series[0].points.resize(mostScatterMarks);
        QVERIFY(!ChartLayout(chart, {500, 300}, figureFont(), {}).dense);
    }

    void anyValuesAndNamesGiveSoundSvg() {
        const double infinity = std::numeric_limits<double>::infinity();
        const QString name = qs(test::awkwardName);
        const std::vector<QPointF> samples[] = {
            {{0, 0}}, {{-1, qQNaN()}, {0, -3}, {1, infinity}, {2, 1e15}}, {{1e12, 7}, {1e12, 7}}};
        for (const Mark mark : {Mark::Line, Mark::Steps, Mark::Area, Mark::Band, Mark::Scatter, Mark::Bars}) {
            for (const std::vector<QPointF>& points : samples) {
                for (const bool log : {false, true}) {
                    const Chart chart{.title = name + '\x01',
                                      .x = {.unit = Unit::Seconds, .log = log},
                                      .y = {.log = log},
                                      .series = {{.name = name, .mark = mark, .points = points}}};
                    QXmlStreamReader svg(toSvg(figureOf(chart, log ? QSize(500, 200) : QSize(400, 40))));
                    QStringList texts;
                    while (!svg.atEnd()) {
                        svg.readNext();
                        texts << svg.text().toString();
                        const QStringView path = svg.attributes().value("d");
                        QVERIFY(!path.contains(u"nan") && !path.contains(u"inf"));
                    }
                    QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
                    QVERIFY(texts.contains(name));
                }
            }
        }
    }

    void standardChartsShowTheRun() {
        const SnapshotPtr run = test::storyRun().snapshot;
        const Chart use = utilizationChart(*run);
        COMPARE_NEAR(*valueAt(use.series[0].points, true, 35), 1, 1e-9);
        COMPARE_NEAR(*valueAt(use.series[0].points, true, 55), 1.0 / 3, 1e-9);
        QCOMPARE(use.note, "mean CPU 67%");
        QCOMPARE(progressChart(*run).series[0].points.back(), QPointF(100, 3));
        QCOMPARE(predictedVsActualChart(*run).series[0].points, (std::vector<QPointF>{{60, 70}, {100, 110}, {50, 60}}));
        QCOMPARE(describe(endpointLoadChart(*run)), "lab 80%, cloud 40%.");
        QCOMPARE(describe(etaBaselinesChart(*run)), "Forecast 10 s, Users' limits 1 min 40 s.");
        QCOMPARE(etaScoreTable(run->totals, vocabularyOf(run->inputs.scenario()).task).rows[0].back().text, "30 s");
    }

    void timeLeftFallsAsTheClockNearsTheExpectedEnd() {
        Analysis analysis(test::storyRun().snapshot->inputs);
        analysis.add(std::array{Event{timeAt(0), TaskArrived{TaskId(0)}},
                                Event{timeAt(0), RunPredicted{{timeAt(100), timeAt(80), timeAt(150)}}}});
        analysis.advanceTo(timeAt(40));
        const Chart chart = predictedEndChart(*analysis.snapshot());
        QCOMPARE(chart.series.at(0).points, (std::vector<QPointF>{{0, 100}, {40, 60}}));
        QCOMPARE(chart.series.at(1).low, (std::vector<double>{80, 40}));
        QCOMPARE(chart.series.at(1).high, (std::vector<double>{150, 110}));
    }

    void tablesKeepOrderAndSelectionAsTheyChange() {
        const auto tableOf = [](std::initializer_list<std::optional<double>> values) {
            Table table{.columns = {{"Value"}}};
            std::ranges::for_each(values, [&](auto value) { table.rows.push_back({cellOf(value, Unit::Seconds)}); });
            return table;
        };
        SummaryTable view("Figures");
        const QAbstractItemModelTester tester(view.model());
        const auto textAt = [&](int row) { return view.model()->index(row, 0).data().toString(); };
        view.setTable(tableOf({60, std::nullopt, 9}));
        view.selectRow(0);
        view.sortByColumn(0, Qt::AscendingOrder);
        QCOMPARE(textAt(0) + textAt(2), "9 s–");
        QCOMPARE(view.selectedSourceRows(), std::vector<std::size_t>{0});
        view.setTable(tableOf({60, std::nullopt, 9, 100}));
        QCOMPARE(textAt(2), "1 min 40 s");
        QCOMPARE(view.selectedSourceRows(), std::vector<std::size_t>{0});
        view.sortByColumn(0, Qt::DescendingOrder);
        QCOMPARE(textAt(0) + textAt(3), "1 min 40 s–");
        view.sortByColumn(-1, Qt::AscendingOrder);
        QCOMPARE(textAt(1), "–");
        view.setTable(tableOf({5}));
        QCOMPARE(view.model()->rowCount(), 1);
    }
};

SIGNALBOX_SUITE(ChartsTest)
#include "charts_test.moc"
