// Results of the systems' own simulators, and of an independent one, on public traces and cases.

#include "tests/policies/workloads.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

void expectWithin(const char* figure, double actual, double expected, double tolerance) {
    qInfo("%s %.1f, reference %.1f (%+.2f%%)", figure, actual, expected, 100 * (actual / expected - 1));
    COMPARE_NEAR(actual, expected, tolerance * expected);
}

} // namespace

class ReferenceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void farMemoryCases_data() {
        QTest::addColumn<QString>("scenario");
        QTest::addColumn<QString>("strategy");
        QTest::addColumn<double>("makespan");
        QTest::addColumn<double>("jct");
        for (const auto& [scenario, strategy, makespan, jct] : {std::tuple{"small", "first-fit", 2646.1, 890.8},
                                                                {"small", "far-uniform", 1858.5, 769.6},
                                                                {"small", "far-variable", 1859.1, 763.7},
                                                                {"small", "far-optimal", 1852.9, 754.1},
                                                                {"rack", "first-fit", 10890.8, 4133.1},
                                                                {"rack", "far-uniform", 8488.6, 3708.8},
                                                                {"rack", "far-variable", 8530.5, 3777.6},
                                                                {"rack", "far-optimal", 8409.5, 3787.9}}) {
            QTest::addRow("%s %s", scenario, strategy) << scenario << strategy << makespan << jct;
        }
    }

    void farMemoryCases() {
        REQUIRE_SHARED("cases/far-memory");
        QFETCH(QString, scenario);
        QFETCH(QString, strategy);
        QFETCH(double, makespan);
        QFETCH(double, jct);
        const Outturn outturn = simulateFiles(
            {.scenario = sharedPath("cases/far-memory/" + scenario.toStdString() + ".yaml")}, strategy.toStdString());
        QCOMPARE(outturn.unfinished, 0U);
        expectWithin("makespan", outturn.makespan, makespan, strategy == "far-optimal" ? 0.015 : 0.005);
        expectWithin("JCT", outturn.meanJct, jct, scenario == "small" ? 0.005 : 0.05);
    }

    void elasticCase() {
        REQUIRE_SHARED("cases/elastic");
        for (const auto& [strategy, makespan, jct, tolerance] : {std::tuple{"fcfs", 28658.0, 9440.0, 0.001},
                                                                 {"drf", 34471.0, 8742.0, 0.001},
                                                                 {"tetris", 32972.0, 9824.0, 0.01},
                                                                 {"optimus", 21633.0, 6857.0, 0.03}}) {
            const Outturn outturn = simulateFiles({.scenario = sharedPath("cases/elastic/mixed.yaml")}, strategy);
            QCOMPARE(outturn.unfinished, 0U);
            expectWithin("makespan", outturn.makespan, makespan, tolerance);
            expectWithin("JCT", outturn.meanJct, jct, tolerance);
        }
    }

    void gpuTraces_data() {
        REQUIRE_SHARED("traces/muri/reference.csv");
        QTest::addColumn<QStringList>("row");
        const QStringList strategies{"srtf", "srsf", "tiresias", "muri-s", "muri-l"};
        for (const QString& line :
             QString::fromStdString(readFile(sharedPath("traces/muri/reference.csv"))).split('\n')) {
            const QStringList row = line.toLower().split(',');
            if (row.size() > 5 && row[2] == "1x8x8" && strategies.contains(row[3]) &&
                (row[0] == "muri-sim" || row[4] == "unstated")) {
                QTest::newRow(qPrintable(row[1] + ' ' + row[3] + ' ' + row[4])) << row;
            }
        }
    }

    void gpuTraces() {
        QFETCH(QStringList, row);
        const auto meanJct = [&](const std::string& autopack) {
            const Outturn outturn = simulateFiles({.endpoints = sharedPath("traces/muri/n8g8.csv"),
                                                   .trace = sharedPath("traces/muri/" + row[1].toStdString() + ".csv"),
                                                   .overrides = {"autopack=" + autopack}},
                                                  row[3].toStdString());
            return outturn.unfinished == 0 ? outturn.meanJct : 0;
        };
        // The paper's figures were made with autopack off.
        expectWithin("JCT", meanJct(row[4] == "on" ? "true" : "false"), row[5].toDouble(), 0.05);
    }

    void roundsOfSixMinutesRepeatTheTestbed() {
        REQUIRE_SHARED("traces/muri");
        for (const auto& [strategy, jct] : {std::pair{"srtf", 249140.18}, {"muri-s", 117634.55}}) {
            const Outturn outturn = simulateFiles({.endpoints = sharedPath("traces/muri/n8g8.csv"),
                                                   .trace = sharedPath("traces/muri/cluster_trace.csv"),
                                                   .overrides = {"schedule_interval=360s", "autopack=false"}},
                                                  strategy);
            QCOMPARE(outturn.unfinished, 0U);
            expectWithin("JCT", outturn.meanJct, jct, 0.05);
        }
    }

    void themisAgreesWhenItCountsIterationsAsMuriDoes() {
        REQUIRE_SHARED("traces/muri");
        for (const auto& [trace, jct] :
             {std::pair{"traces/muri/cluster_trace.csv", 487632.5}, {"traces/muri/trace3.csv", 397058.8}}) {
            const Outturn outturn = simulateFiles({.endpoints = sharedPath("traces/muri/n8g8.csv"),
                                                   .trace = sharedPath(trace),
                                                   .overrides = {"fair_time=iterations"}},
                                                  "themis");
            QCOMPARE(outturn.unfinished, 0U);
            expectWithin("JCT", outturn.meanJct, jct, 0.05);
        }
    }
};

SIGNALBOX_SUITE(ReferenceTest)
#include "reference_test.moc"
