#include "core/analysis/series.h"
#include "tests/support/suite.h"

#include <random>

using namespace signalbox;

class SeriesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void copiesOfAVectorAreIndependent() {
        SharedVector<int> first;
        first.growTo(1000);
        first.edit(3) = 7;
        SharedVector<int> second = first;
        second.edit(3) = 8;
        second.append(9);
        QCOMPARE(first[3], 7);
        QCOMPARE(first[259], 0);
        QCOMPARE(first.size(), 1000U);
        QCOMPARE(second[3], 8);
        QCOMPARE(second.back(), 9);
        QVERIFY(second.mayDiffer(first, 3));
        QVERIFY(!second.mayDiffer(first, 500));
        QCOMPARE(&second[500], &first[500]);
    }

    void aValueThatLastsNoTimeLeavesNoTrace() {
        LevelSeries level;
        level.set(timeAt(0), 2);
        level.set(timeAt(10), 99);
        level.set(timeAt(10), 4);
        const SeriesPoint all = level.until(timeAt(40)).overall();
        QCOMPARE(all.high, 4.0);
        QCOMPARE(all.mean, 3.5);
        QVERIFY(LevelSeries().until(timeAt(1)).empty());
    }

    void mergingKeepsExtremesAndMeanInBoundedMemory() {
        std::mt19937 random(1);
        LevelSeries level(64);
        double now = 0;
        double area = 0;
        for (int step = 0; step < 50'000; ++step) {
            const bool spike = step == 31'337;
            const double value = spike ? 1e6 : static_cast<double>(random() % 100 + 1);
            const double length = spike ? 1e-6 : static_cast<double>(random() % (step < 100 ? 1000 : 5) + 1);
            level.set(timeAt(now), value);
            now += length;
            area += value * length;
        }
        const TimeSeries series = level.until(timeAt(now));
        QVERIFY(series.points().size() <= 64);
        QVERIFY(series.points().size() >= 16);
        COMPARE_NEAR(series.overall().mean, area / now, 1e-6);
        QCOMPARE(series.overall().low, 1.0);
        const std::vector<SeriesPoint> thin = series.thinned(timeAt(0), timeAt(now), 5);
        QVERIFY(thin.size() <= 11);
        QCOMPARE(std::ranges::max(thin, {}, &SeriesPoint::high).high, 1e6);
        for (std::size_t index = 1; index < thin.size(); ++index) {
            QCOMPARE(thin[index].from, thin[index - 1].to);
        }
    }

    void samplesOfOneInstantStayBounded() {
        TimeSeries series(16);
        for (int sample = 0; sample < 1000; ++sample) {
            series.addSample(timeAt(5), sample);
        }
        QVERIFY(series.points().size() <= 16);
        COMPARE_NEAR(series.overall().mean, 499.5, 1e-9);
    }
};

SIGNALBOX_SUITE(SeriesTest)
#include "series_test.moc"
