#include "tests/app/program.h"
#include "tests/support/suite.h"

using namespace signalbox::test;

class ReportCommandTest : public QObject {
    Q_OBJECT

    Scratch folder_;

    QByteArray written(const QString& options, const char* file) {
        const Finished finished = runLine(folder_, "report " + options + " --output " + file);
        return finished.status == 0 ? QByteArray::fromStdString(readFile(folder_.path(file))) : finished.err;
    }

private Q_SLOTS:
    void initTestCase() {
        QCOMPARE(
            runLine(folder_, "compare demo:race --strategies fcfs,easy --seeds 2 --session compared.signalbox").status,
            0);
    }

    void dataIsWhatTheRunGave() {
        const Finished run = runLine(folder_, "run demo:outage --session one.signalbox --json --tasks-csv run.csv");
        QCOMPARE(written("one.signalbox", "out.json"), run.out);
        QCOMPARE(written("one.signalbox", "out.csv").toStdString(), readFile(folder_.path("run.csv")));
        QVERIFY(written("one.signalbox", "out.html").contains("signalbox run demo:outage"));
        QVERIFY(written("one.signalbox --paper Letter", "out.pdf").startsWith("%PDF"));
        QVERIFY(written("one.signalbox --chart timeline", "out.png").startsWith("\x89PNG"));
        QVERIFY(written("one.signalbox", "out.trace.json").contains("\"outage\""));
    }

    void aSavedComparisonIsReportedWithItsSeeds() {
        const QByteArray html = written("compared.signalbox", "out.html");
        QVERIFY2(html.contains("Comparison of 4 runs") && html.contains("means over 2 seeds"), html.left(300));
        QVERIFY(written("compared.signalbox --run 3", "out.html").contains("Under easy, all 12 tasks completed"));
        QVERIFY(written("compared.signalbox --run 3 --run 1", "out.html").contains("fcfs, seed 1"));
        QCOMPARE(written("compared.signalbox --all", "out.csv").count('\n'), 3);
        QCOMPARE(written("compared.signalbox", "out.csv").count('\n'), 13);
    }

    void aReplayLeadsWithItsDistanceFromTheRecord() {
        folder_.write("log.swf", "; MaxProcs: 2\n1 0 60 100 1 -1 -1 1 100 -1 1 1 1 -1 1 -1 -1 -1\n"
                                 "2 0 20 100 1 -1 -1 1 100 -1 1 1 1 -1 1 -1 -1 -1\n");
        QCOMPARE(runLine(folder_, "run --trace log.swf --strategy fcfs --session replay.signalbox").status, 0);
        QVERIFY(written("replay.signalbox", "out.html")
                    .contains("Replayed under fcfs, the mean wait is 0 s, against 40 s as recorded"));
    }

    void mistakesEndWithTheirStatus() {
        for (const auto& [options, status, words] :
             {std::tuple{"compared.signalbox --output x.doc", 2, ".html"},
              {"compared.signalbox --run 9 --output x.html", 2, "9"},
              {"compared.signalbox --run first --output x.html", 2, "number"},
              {"compared.signalbox --run 1 --chart timelime --output x.svg", 2, "timeline"},
              {"compared.signalbox --all --output x.trace.json", 2, "one run"},
              {"compared.signalbox --paper a3 --output x.pdf", 2, "letter"},
              {"absent.signalbox --output x.html", 2, "absent.signalbox"},
              {"compared.signalbox --output absent/x.html", 3, "absent/x.html"}}) {
            const Finished finished = runLine(folder_, QString("report ") + options);
            QVERIFY2(finished.status == status && finished.err.contains(words), options + finished.err);
        }
    }
};

SIGNALBOX_SUITE(ReportCommandTest)
#include "report_test.moc"
