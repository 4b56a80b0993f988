#include "tests/app/program.h"
#include "tests/support/processes.h"
#include "tests/support/suite.h"

#include <csignal>

using namespace signalbox::test;

class CommandsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void equalInputsAndSeedGiveEqualBytes() {
        const Scratch folder;
        const auto everything = [&](const QString& more) {
            const Finished run =
                runLine(folder, "run demo:outage --json --tasks-csv t --attempts-csv a --series-json s " + more);
            return run.out.toStdString() + readFile(folder.path("t")) + readFile(folder.path("a")) +
                   readFile(folder.path("s"));
        };
        const std::string first = everything("--seed 3");
        QVERIFY(
            QJsonDocument::fromJson(QByteArray::fromStdString(readFile(folder.path("s"))))["run"]["cpu"][0].isArray());
        QVERIFY(everything("--seed 3 --session saved") == first);
        QVERIFY(everything("--seed 4") != first);
        QVERIFY(first.starts_with(runLine(folder, "run demo:outage --json --seed 3").out.toStdString()));
    }

    void printsReadableResults() {
        const Scratch folder;
        const Finished run = runLine(folder, "run demo:race --strategy fcfs");
        QCOMPARE(run.status, 0);
        QVERIFY(run.out.contains("12 of 12 completed"));
        QCOMPARE(run.err, "");
        QVERIFY(runLine(folder, "run demo:race --log-level debug").err.contains("debug: [00:00:00] Task A arrived."));
        const QList<QByteArray> table = runLine(folder, "compare demo:race --strategies fcfs,easy").out.split('\n');
        QVERIFY2(table[1].startsWith("1  easy") && table[2].contains("baseline"), table.join('\n'));
        QVERIFY(runLine(folder, "demo").out.contains("backfill"));
        QVERIFY(runLine(folder, "strategies").out.contains("round-robin, rr"));
    }

    void badUsageSaysWhatToDo_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<int>("status");
        QTest::addColumn<QByteArray>("complaint");
        const std::tuple<const char*, int, const char*> cases[] = {
            {"comapre", 2, "Did you mean 'compare'"},
            {"run", 2, "nothing to run"},
            {"run demo:race --stratgy easy", 2, "Did you mean '--strategy'"},
            {"run demo:race --strategy esay", 2, "'easy'"},
            {"run demo:race --set retrys=1", 2, "'retries'"},
            {"run demo:race --seed x", 2, "whole number"},
            {"run demo:race --log-level loud", 2, "warning"},
            {"run demo:rase", 2, "'race'"},
            {"run missing.yaml", 2, "missing.yaml"},
            {"run typo.yaml", 2, "typo.yaml:3: there is no setting named 'retrys'"},
            {"run typo.yaml --tasks-csv ./typo.yaml", 2, "would overwrite"},
            {"run demo:race --session typo.yaml", 2, "not a Signalbox session"},
            {"run demo:race --session no/folder", 3, "cannot write a session"},
            {"run demo:race --tasks-csv no/folder", 3, "cannot write this file"},
            {"compare demo:race --seeds 0", 2, "from 1 to"},
            {"compare demo:race --vary retries", 2, "KEY=X,Y"},
            {"inspect", 2, "FILE"},
            {"runs missing", 2, "no such session"},
            {"demo race", 3, "display"},
        };
        for (const auto& [line, status, complaint] : cases) {
            QTest::newRow(line) << line << status << QByteArray(complaint);
        }
    }

    void badUsageSaysWhatToDo() {
        QFETCH(QString, line);
        QFETCH(int, status);
        QFETCH(QByteArray, complaint);
        const Scratch folder;
        const std::string scenario = "tasks: [{duration: 1}]\nsettings:\n  retrys: 1\n";
        folder.write("typo.yaml", scenario);
        const Finished run = runLine(folder, line);
        QVERIFY2(run.err.contains(complaint), run.err);
        QCOMPARE(run.status, status);
        QCOMPARE(run.out, "");
        QCOMPARE(readFile(folder.path("typo.yaml")), scenario);
    }

    void simulatingStartsNoCommand() {
        const Scratch folder;
        folder.write("s.yaml", "tasks: [{command: touch ran, duration: 1}]");
        for (const char* line : {"run s.yaml", "compare s.yaml", "inspect s.yaml"}) {
            QCOMPARE(runLine(folder, line).status, 0);
        }
        QVERIFY(!std::filesystem::exists(folder.path("ran")));
    }

    void sessionsAreListedAndEdited() {
        const Scratch folder;
        QCOMPARE(runLine(folder, "compare demo:race --strategies fcfs,easy --set \"name=my race\" --session s").status,
                 0);
        QCOMPARE(runLine(folder, "runs s --run 1 --delete").status, 0);
        const QJsonArray runs =
            runLine(folder, "runs s --run 2 --name best --notes \"two words\" --json").json().value("runs").toArray();
        QCOMPARE(runs.size(), 1);
        QCOMPARE(runs[0]["name"], "best");
        QCOMPARE(runs[0]["notes"], "two words");
        QCOMPARE(runs[0]["command"], "signalbox compare demo:race --set 'name=my race' --strategies fcfs,easy");
        QCOMPARE(runLine(folder, "inspect s --json").json().value("tasks"), 12);
    }

    void aSavedRunServesAsAScenario() {
        const Scratch folder;
        const Finished first = runLine(folder, "run demo:outage --session s --json");
        folder.write(
            "live.yaml",
            "endpoints: [{name: here, cpus: 1}]\ntasks: [{command: sleep 0.2; echo >> log}, {command: sleep 0.2}]");
        QCOMPARE(runLine(folder, "run live.yaml --live --session s").status, 0);
        QCOMPARE(runLine(folder, "run s --run 1 --json").out, first.out);
        QCOMPARE(runLine(folder, "run s --live").status, 2);

        const QJsonValue runs =
            runLine(folder, "compare s --strategies fcfs --vary endpoints.here.cpus=1,2 --json").json().value("runs");
        QVERIFY(runs[0]["wait_s"]["max"].toDouble() >= 0.2);
        QCOMPARE(runs[1]["wait_s"]["max"], 0);
        QCOMPARE(runs[2]["strategy"], "as recorded");
        QCOMPARE(readFile(folder.path("log")), "\n");
    }

    void anInterruptedRunEndsInOrder() {
        const Scratch folder;
        // Nobody reads its log until the signal is sent, so it cannot get to the end first.
        folder.write("s.yaml",
                     "endpoints: [{name: lab}]\nsettings: {eta: off}\ngenerate: {count: 40000, every: 1s, mix: "
                     "[{function: f, duration: 1}]}");
        QProcess process;
        startSignalbox(process, folder, {"run", "s.yaml", "--json", "--session", "s", "--log-level", "debug"});
        process.setReadChannel(QProcess::StandardError);
        QVERIFY(process.waitForReadyRead(60'000));
        signalProgram(static_cast<pid_t>(process.processId()), SIGINT);
        const Finished run = finishOf(process);
        QCOMPARE(run.status, 1);
        QVERIFY(run.json().value("tasks")["cancelled"].toInt() > 0);
        QCOMPARE(runLine(folder, "runs s --json").json().value("runs")[0]["progress"], "stopped");
    }
};

SIGNALBOX_SUITE(CommandsTest)
#include "commands_test.moc"
