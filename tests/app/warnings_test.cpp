#include "tests/app/program.h"
#include "tests/support/suite.h"

using namespace signalbox::test;

class WarningsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesReachTheTerminalEscaped() {
        const Scratch folder;
        folder.write("s.yaml", R"(
endpoints: [{name: lab}]
tasks: [{id: "a\nerror: b\u009b31m\u202ec\u00e9\u65e5", duration: 1s, cpus: 9}, {duration: 1s}]
)");
        const QByteArray escaped = R"(a\nerror: b\x9b31m\u202ec)"
                                   "\u00e9\u65e5";
        const Finished run = runLine(folder, "run s.yaml --session s.signalbox --log-level debug");
        QVERIFY2(run.err.contains(escaped), run.err);
        QVERIFY(!run.err.contains("\nerror: b") && !run.err.contains("\xc2\x9b") && !run.err.contains("\xe2\x80\xae"));

        runSignalbox(folder, {"runs", "s.signalbox", "--run", "1", "--name", "two\nlines\x1b[2J"});
        QVERIFY(runLine(folder, "runs s.signalbox").out.contains(R"(two\nlines\x1b[2J)"));
        QVERIFY(runSignalbox(folder, {"run", "s.yaml", "--strategy", "x\ny"}).err.contains(R"('x\ny')"));
    }

    void aSettingThatCannotApplyIsWarnedOf_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<QByteArray>("warning");
        QTest::newRow("no backups") << "srtf --set max_backups=1"
                                    << QByteArray("max_backups has no effect: srtf makes no");
        QTest::newRow("backups") << "fcfs --set max_backups=1 --set backup_delay=3" << QByteArray();
        QTest::newRow("delay alone") << "fcfs --set backup_delay=3" << QByteArray("backup_delay has no effect");
        QTest::newRow("another strategy's")
            << "fcfs --set slot=1m" << QByteArray("slot has no effect: it is a setting of");
        QTest::newRow("a specialist's") << "auto --set slot=1m" << QByteArray();
    }

    void aSettingThatCannotApplyIsWarnedOf() {
        QFETCH(const QString, options);
        QFETCH(const QByteArray, warning);
        const Scratch folder;
        folder.write("s.yaml", "endpoints: [{name: a, gpus: 1}, {name: b, gpus: 1}]\ntasks: [{duration: 1s, gpus: 1}]");
        const Finished run = runLine(folder, "run s.yaml --strategy " + options);
        QCOMPARE(run.status, 0);
        QVERIFY2(warning.isEmpty() ? run.err.isEmpty() : run.err.contains(warning), run.err);
    }
};

SIGNALBOX_SUITE(WarningsTest)
#include "warnings_test.moc"
