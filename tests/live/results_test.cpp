#include "tests/live/desk.h"
#include "tests/live/pseudo_terminal.h"
#include "tests/support/suite.h"

#include <SQLiteCpp/Database.h>

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// One field of each row of `results --json`, joined by bars.
QString resultsColumn(const Scratch& folder, const char* key, const QString& options = {}) {
    QStringList cells;
    for (const QJsonValue row : runLine(folder, "results --json " + options).json()["results"].toArray()) {
        cells << row[key].toVariant().toString();
    }
    return cells.join('|');
}

} // namespace

/// `signalbox results`.
class ResultsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void joinsARunAndItsReruns() {
        const Desk desk("settings: {retries: 0}\nendpoints: [{name: here}]\n"
                        "functions: [{name: f, command: 'test -e {file} && echo {size}'}]",
                        {"function: f, args: {file: s.yaml, size: 1}", "function: f, args: {file: b, size: 2}",
                         "function: f, args: {file: c, size: 3}"});
        QCOMPARE(runLine(desk, "run s.yaml --live --session s.signalbox").status, 1);
        QStringList lines = QString(runLine(desk, "results").out).split('\n');
        QCOMPARE(lines[0], "id,file,size,command,state,exit_code,error,run_s,endpoint,output");
        QVERIFY2(lines[1].startsWith("1,s.yaml,1,test -e s.yaml && echo 1,completed,0,,0.") &&
                     lines[1].endsWith(",here,1"),
                 qPrintable(lines[1]));
        QVERIFY2(lines[2].contains(",failed,1,Its last attempt failed with exit status 1.,"), qPrintable(lines[2]));

        desk.write("c", "");
        QCOMPARE(runLine(desk, "rerun s.signalbox").status, 1);
        QCOMPARE(runLine(desk, "runs s.signalbox --run 2 --name second").status, 0);
        desk.write("b", "");
        QCOMPARE(runLine(desk, "rerun s.signalbox").status, 0);
        QCOMPARE(resultsColumn(desk, "id"), "1|2|3");
        QCOMPARE(resultsColumn(desk, "output"), "1|2|3");
        QCOMPARE(resultsColumn(desk, "session_run", "--run 1"), "1|3|2");
        QCOMPARE(runLine(desk, "logs 1").out, "1\n");
        QCOMPARE(runLine(desk, "result 3").out, "3\n");

        // As an earlier Signalbox left it.
        SQLite::Database(desk.session().string(), SQLite::OPEN_READWRITE)
            .exec("DELETE FROM properties WHERE key = 'rerun_of'");
        QCOMPARE(resultsColumn(desk, "session_run"), "1|3|2");

        desk.write("other.txt", "echo other\n");
        QCOMPARE(runLine(desk, "run --trace other.txt --live --session s.signalbox").status, 0);
        QCOMPARE(resultsColumn(desk, "output"), "other");
        QVERIFY(runLine(desk, "results").err.contains("also has 3 live runs"));
        QCOMPARE(resultsColumn(desk, "output", "--run 2"), "1|2|3");
    }

    void anEditedListLosesNoResult() {
        const Scratch folder;
        folder.write("list.txt", "echo a\ntest -e mended && echo b\nfalse\n");
        QCOMPARE(runLine(folder, "run --trace list.txt --live --session s.signalbox --set retries=0").status, 1);
        folder.write("mended", "");
        folder.write("list.txt", "echo new\necho a\necho c\ntest -e mended && echo b\n");
        QCOMPARE(runLine(folder, "rerun s.signalbox --trace list.txt").status, 0);
        QCOMPARE(resultsColumn(folder, "output"), "a|b|c|new");
        QCOMPARE(resultsColumn(folder, "id"), "1|4|3|1");
    }

    void keepsParametersThatAreNamedLikeColumns() {
        const Desk desk("name: clash", {"command: 'true', args: {state: Ohio, matrix.state: x, id: 'a,b'}"});
        QCOMPARE(runLine(desk, "run s.yaml --live").status, 0);
        const QByteArray table = runLine(desk, "results").out;
        QVERIFY2(table.startsWith("id,matrix.id,matrix.state,matrix.matrix.state,command,state,") &&
                     table.contains("\n1,\"a,b\",x,Ohio,true,completed,"),
                 table);
        QCOMPARE(runLine(desk, "results --json").json()["results"][0]["parameters"]["state"], "Ohio");
    }

    void showsASweepsParameters() {
        const Scratch folder;
        const Finished run = runSignalbox(folder, {"each", "--with", "state=a,b", "echo {state} {1}", ":::", "x y"});
        QVERIFY2(run.status == 0 && run.err.isEmpty(), run.err);
        const QByteArray table = runLine(folder, "results").out;
        QVERIFY2(table.contains(",matrix.state,") && table.contains(",echo b 'x y',completed,"), table);
        const QJsonObject expected{{"state", "b"}, {"1", "x y"}};
        QCOMPARE(runLine(folder, "results --json").json()["results"][1]["parameters"].toObject(), expected);
    }

    void givesValuesExactlyAndSaysWhereOutputIsCut() {
        const Desk desk("settings: {retries: 0}\nfunctions: [{name: f, python: 'f.py:f'}]",
                        {"function: f, args: {n: 1}", "function: f, args: {n: 0}", "command: seq 100000"});
        desk.write("f.py", "def f(n):\n    print('noise')\n    return [10 ** 30 // n]\n");
        QCOMPARE(runLine(desk, "run s.yaml --live --session s.signalbox").status, 1);
        QCOMPARE(runLine(desk, "results --output r.csv").status, 0);
        const std::string table = readFile(desk.path("r.csv"));
        const std::string value = fmt::format("[1{:030}]", 0);
        QVERIFY(table.contains(",endpoint,value,output\n") && table.contains(fmt::format(",{},\n", value)));
        QVERIFY(table.contains("ZeroDivisionError") && table.contains(",,\"1\n2\n") && !table.contains("noise"));
        QVERIFY(table.ends_with("[signalbox: 523359 more bytes, which `signalbox logs` prints]\"\n"));
        QCOMPARE(runLine(desk, "results --output r.json").status, 0);
        QVERIFY(readFile(desk.path("r.json")).contains(fmt::format("\"value\":{}", value)));
        const Finished logs = runLine(desk, "logs 1");
        QCOMPARE(logs.out + logs.err, "noise\n");

        QCOMPARE(runLine(desk, "results --output r.xlsx").status, 2);
        QCOMPARE(runLine(desk, "results --output s.signalbox").status, 2);
        QCOMPARE(runLine(desk, "results --output missing/r.csv").status, 3);
    }

    void showsPickledValuesWithoutLoadingThem() {
        const Scratch folder;
        folder.write("calls.py", "import os, signalbox\n"
                                 "class Marks:\n"
                                 "    def __reduce__(self): return os.system, ('echo >>loaded',)\n"
                                 "    def __repr__(self): return 'Marks()'\n"
                                 "def f(n):\n"
                                 "    print('noise')\n"
                                 "    return [1 // n, Marks()]\n"
                                 "with signalbox.Executor(1) as pool:\n"
                                 "    [pool.submit(f, n).exception() for n in (1, 0)]\n");
        QProcess python;
        python.setWorkingDirectory(folder.path().c_str());
        python.start("env",
                     {QString("PYTHONPATH=%1").arg(sourcePath("resources/python").c_str()),
                      QString("SIGNALBOX=%1").arg(programPath("signalbox").c_str()), "python3", "-B", "calls.py"});
        const Finished called = finishOf(python);
        QVERIFY2(called.status == 0, called.err);
        QVERIFY(std::filesystem::remove(folder.path("loaded")));

        const QByteArray table = runLine(folder, "results").out;
        QVERIFY2(table.startsWith("id,command,state,exit_code,error,run_s,endpoint,value\n") &&
                     table.contains(",\"[1, Marks()]\"\n") && table.contains("ZeroDivisionError"),
                 table);
        QCOMPARE(runLine(folder, "result 1").out, "[1, Marks()]\n");
        QCOMPARE(runLine(folder, "result 2 --json").json().value("exception")["type"], "ZeroDivisionError");
        const Finished logs = runLine(folder, "logs 2");
        QVERIFY2(logs.out == "noise\n" && logs.err.contains("Traceback"), logs.out + logs.err);
        QVERIFY(!std::filesystem::exists(folder.path("loaded")));
    }

    void aTerminalGetsATableWithoutControlCodes() {
        const Desk desk("name: colours", {"command: 'printf \"\\033[2Jone\\ntwo\"'"});
        QCOMPARE(runLine(desk, "run s.yaml --live").status, 0);
        PseudoTerminal terminal(200);
        QProcess process;
        terminal.attach(process);
        startSignalbox(process, desk, {"results"});
        QCOMPARE(finishOf(process).status, 0);
        QVERIFY2(terminal.awaitText(R"(\x1b[2Jone\ntwo)") && terminal.written().startsWith("id  command "),
                 terminal.written());
        QVERIFY(!terminal.written().contains('\x1b'));
    }

    void readsTheFirstFormat() {
        const Scratch folder;
        std::filesystem::copy(sourcePath("tests/run/data/format-1.signalbox"), folder.path("old.signalbox"));
        QCOMPARE(resultsColumn(folder, "state", "old.signalbox"), "completed|failed");
        QVERIFY(runLine(folder, "results old.signalbox").err.contains("has been moved or deleted"));
        QCOMPARE(runLine(folder, "wait old.signalbox").status, 1);
        QVERIFY(runLine(folder, "status old.signalbox --failed").out.startsWith("1 task failed"));
        QCOMPARE(runLine(folder, "results old.signalbox --run 1").status, 2);
    }
};

SIGNALBOX_SUITE(ResultsTest)
#include "results_test.moc"
