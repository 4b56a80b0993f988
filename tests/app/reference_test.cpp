// Known results on public data. The batch figures come from two independent simulators that order the events of an
// instant as Signalbox does; the first-come, first-served figure is also that of pyss (Gaussier et al., SC'15).

#include "tests/app/program.h"
#include "tests/support/suite.h"

using namespace signalbox::test;

class ReferenceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void batchLogs_data() {
        QTest::addColumn<QString>("log");
        QTest::addColumn<QString>("strategy");
        QTest::addColumn<int>("tasks");
        QTest::addColumn<double>("wait");
        QTest::addColumn<double>("slowdown");
        QTest::addColumn<double>("tolerance");
        QTest::newRow("KTH fcfs") << "KTH-SP2-1996-2.swf" << "fcfs" << 28481 << 353776.41 << 6814.9733 << 2e-8;
        QTest::newRow("KTH easy") << "KTH-SP2-1996-2.swf" << "easy" << 28481 << 6834.59 << 92.6877 << 0.01;
        QTest::newRow("KTH easy++") << "KTH-SP2-1996-2.swf" << "easy++" << 28481 << 6260.90 << 63.4347 << 0.01;
        QTest::newRow("CTC easy") << "CTC-SP2-1996-3.1-cln.swf.gz" << "easy" << 0 << 13943.01 << 48.8370 << 0.01;
        QTest::newRow("BLUE easy") << "SDSC-BLUE-2000-4.2-cln.swf.gz" << "easy" << 0 << 7870.27 << 37.4134 << 0.01;
    }

    void batchLogs() {
        QFETCH(QString, log);
        QFETCH(QString, strategy);
        QFETCH(int, tasks);
        QFETCH(double, wait);
        QFETCH(double, slowdown);
        QFETCH(double, tolerance);
        const std::string trace = "traces/swf/" + log.toStdString();
        REQUIRE_SHARED(trace);
        const Finished run = runSignalbox(
            {}, {"run", "--trace", sharedPath(trace).c_str(), "--strategy", strategy, "--set", "eta=off", "--json"});
        QCOMPARE(run.status, 0);
        const QJsonObject result = run.json();
        // The other logs have a few jobs without a limit, which Signalbox keeps and the reference drops.
        QVERIFY(tasks == 0 || result["tasks"]["completed"] == tasks);
        COMPARE_NEAR(result["wait_s"]["mean"].toDouble(), wait, wait * tolerance);
        COMPARE_NEAR(result["bounded_slowdown"]["mean"].toDouble(), slowdown, slowdown * tolerance);
    }

    void delta() {
        REQUIRE_SHARED("cases/delta");
        const auto figures = [](const char* scenario, const char* strategy) {
            const QJsonObject result = runSignalbox({}, {"run", (sharedPath("cases/delta") / scenario).c_str(),
                                                         "--strategy", strategy, "--json"})
                                           .json();
            return std::pair(result["makespan_s"].toDouble(qInf()), result["jct_s"]["mean"].toDouble(qInf()));
        };
        const auto [makespan, jct] = figures("continuum.yaml", "round-robin");
        COMPARE_NEAR(makespan, 4362.5, 4362.5 * 0.005);
        COMPARE_NEAR(jct, 527.29, 527.29 * 0.005);
        COMPARE_NEAR(figures("continuum.yaml", "fastest-endpoint").first, 1500, 100);
        QVERIFY(figures("continuum.yaml", "smallest-eta").first <= 620);
        QVERIFY(figures("continuum.yaml", "smallest-eta").second <= 30);
        const double burst = figures("burst.yaml", "smallest-eta").first;
        QVERIFY(burst >= 539 && burst <= 600);
    }
};

SIGNALBOX_SUITE(ReferenceTest)
#include "reference_test.moc"
