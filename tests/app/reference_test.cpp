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

    /// Replays are chaotic: a second's change to a period moves the start error by up to 0.1. The bounds allow for
    /// that, and still tell `slurm` from `multifactor`.
    void realSlurmRuns() {
        for (const char* folder : {"traces/slurm-lab", "traces/slurm-ub-micro"}) {
            REQUIRE_SHARED(folder);
            const Finished run = runSignalbox({}, {"run", sharedPath(folder).c_str(), "--set", "eta=off", "--json"});
            const QJsonObject distance = run.json()["from_recorded"].toObject();
            const double recorded = distance["recorded_mean_wait_s"].toDouble();
            QVERIFY(recorded > 0);
            COMPARE_NEAR(distance["mean_wait_s"].toDouble(), recorded, 0.15 * recorded);
            QVERIFY(distance["mean_abs_start_error_s"].toDouble() < 0.45 * recorded);
        }
    }

    void delta_data() {
        QTest::addColumn<QString>("scenario");
        QTest::addColumn<QString>("strategy");
        QTest::addColumn<double>("makespan");
        QTest::addColumn<double>("jct"); // 0 where there is no reference.
        QTest::addColumn<double>("jctTolerance");
        QTest::newRow("round-robin") << "continuum.yaml" << "round-robin" << 4362.5 << 527.29 << 0.005;
        QTest::newRow("fastest-endpoint") << "continuum.yaml" << "fastest-endpoint" << 1440.5 << 393.2 << 0.005;
        QTest::newRow("smallest-eta") << "continuum.yaml" << "smallest-eta" << 603.5 << 4.58 << 0.07;
        QTest::newRow("a burst") << "burst.yaml" << "smallest-eta" << 547.0 << 0.0 << 0.0;
    }

    void delta() {
        REQUIRE_SHARED("cases/delta");
        QFETCH(QString, scenario);
        QFETCH(QString, strategy);
        QFETCH(double, makespan);
        QFETCH(double, jct);
        QFETCH(double, jctTolerance);
        const Finished run = runSignalbox({}, {"run", (sharedPath("cases/delta") / scenario.toStdString()).c_str(),
                                               "--strategy", strategy, "--json"});
        QCOMPARE(run.status, 0);
        const QJsonObject result = run.json();
        COMPARE_NEAR(result["makespan_s"].toDouble(), makespan, makespan * (strategy == "smallest-eta" ? 0.01 : 0.005));
        if (jct > 0) {
            COMPARE_NEAR(result["jct_s"]["mean"].toDouble(), jct, jct * jctTolerance);
        }
    }
};

SIGNALBOX_SUITE(ReferenceTest)
#include "reference_test.moc"
