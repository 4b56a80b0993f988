#include "tests/live/desk.h"
#include "tests/live/pseudo_terminal.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

#include <csignal>

using namespace signalbox;
using namespace signalbox::test;

namespace {

const std::string oneAtATime = "strategy: fcfs\nsettings: {retries: 0}\nendpoints: [{name: here, cpus: 1}]";

/// Runs what follows the label in a summary, as bash reads it.
Finished typeSuggestion(const Scratch& folder, const QByteArray& summary, const QString& label) {
    const QString line = QRegularExpression(label + ": +(signalbox .*)").match(summary).captured(1);
    QProcess shell;
    shell.setWorkingDirectory(folder.path().c_str());
    shell.start("bash", {"-c", "PATH=$0:$PATH; " + (line.isEmpty() ? "exit 99" : line), programPath("").c_str()});
    return finishOf(shell);
}

/// Collects standard output until it holds the text.
bool awaitPrinted(QProcess& process, QByteArray& printed, const char* text) {
    return eventually([&] { return (printed += process.readAllStandardOutput()).contains(text); });
}

} // namespace

/// The line of progress, the closing summary, `status`, `wait` and `logs`, from the program's own command line.
class FollowingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void progressSaysThatNothingIsKnownYet() {
        const Desk desk(oneAtATime, {"command: " + untilGo, "command: exit 1"});
        PseudoTerminal terminal(100);
        QProcess console;
        terminal.attach(console);
        desk.start(console);
        const char* line = "0 of 2 done, 1 running, 1 waiting, 0 failed; ETA unknown";
        QVERIFY2(terminal.awaitText(line), terminal.written());
        QVERIFY(runLine(desk, "status").out.contains(line));
        QVERIFY(runLine(desk, "status --json").json()["predicted_end_high_s"].isNull());
        desk.write("go", "");
        QCOMPARE(finishOf(console).status, 1);
        QVERIFY(terminal.awaitText("signalbox rerun"));
        QVERIFY2(!terminal.screen().contains("waiting,"), terminal.screen());
    }

    void progressGivesTheEndAndItsRangeWithinTheWidth() {
        constexpr int columns = 50;
        const Desk desk(oneAtATime, numbered(3, untilGo, ", time_limit: 2h, function: slow"));
        PseudoTerminal terminal(columns);
        QProcess console;
        terminal.attach(console);
        desk.start(console);
        const QRegularExpression narrow(R"(0/3 done, 0 failed; ETA \w+ \(\w+-\w+\))");
        QVERIFY2(eventually([&] { return narrow.match(terminal.written()).hasMatch(); }), terminal.written());
        for (const auto& drawn : QRegularExpression("\x1b\\[K([^\r]*done[^\r]*)").globalMatch(terminal.written())) {
            QVERIFY2(drawn.capturedLength(1) < columns, qPrintable(drawn.captured(1)));
        }
        const QJsonObject status = runLine(desk, "status --json").json();
        QVERIFY(status["predicted_end_low_s"].toDouble(-1) >= 0);
        QVERIFY(status["predicted_end_low_s"].toDouble() < status["predicted_end_s"].toDouble());
        QVERIFY(status["predicted_end_s"].toDouble() < status["predicted_end_high_s"].toDouble());
        const QString shown = runLine(desk, "status").out;
        QVERIFY2(shown.contains(QRegularExpression(R"(; ETA \w+ \(\w+ to \w+\)\nPredicted end: .* 80% range of )")),
                 qPrintable(shown));
        desk.write("go", "");
        QCOMPARE(finishOf(console).status, 0);
        QVERIFY(!runLine(desk, "status").out.contains("ETA"));
    }

    void summaryGroupsFailuresByCause() {
        std::vector<std::string> tasks = numbered(6, "echo no file /data/{id}.txt >&2; exit 2");
        tasks.insert(tasks.end(), {"id: a, command: 'echo disk full >&2; exit 2'",
                                   "id: b, command: \"echo red \\e[31m >/dev/null; exit 7\"",
                                   "id: fine, command: 'true'", "id: wide, command: 'true', cpus: 9"});
        const Desk desk(oneAtATime, tasks);
        const Finished run = runLine(desk, "run s.yaml --live");
        QVERIFY2(run.out.contains("6 tasks failed with exit status 2, with messages such as: no file /data/1.txt\n"
                                  "  task 1: echo no file /data/1.txt >&2; exit 2\n"),
                 run.out);
        for (const char* part :
             {"\n    no file /data/3.txt\n  and 3 more\n", "1 task failed with exit status 2: disk full\n",
              "1 task failed with exit status 7\n", "1 task was rejected: It needs 9 CPUs"}) {
            QVERIFY2(run.out.contains(part), part + run.out);
        }
        const Finished listed = typeSuggestion(desk, run.out, "To list the failures");
        QVERIFY2(listed.out.contains("/data/6.txt") && !listed.out.contains("fine"), listed.out);
        QVERIFY(!(run.out + listed.out).contains('\x1b'));
        QCOMPARE(runLine(desk, "status --failed --json").json()["selected"].toArray().size(), 9);
        QCOMPARE(runLine(desk, "status --failed a").status, 2);
    }

    void tasksOutputAndProgressShareATerminal() {
        const Scratch folder;
        PseudoTerminal terminal(100);
        QProcess console;
        terminal.attach(console);
        const QString unfinishedLine = QString::fromStdString(untilGo + "; printf two");
        startSignalbox(console, folder,
                       {"each", "-j1", "--log-level", "error", ":::", "echo one", unfinishedLine, "sleep 0.3",
                        "echo ' more'; printf end", "no-such-program", "no-such-program"});
        QVERIFY2(terminal.awaitText("1 of 6 done, 1 running"), terminal.written());
        folder.write("go", "");
        QCOMPARE(finishOf(console).status, 1);
        QVERIFY(terminal.awaitText("signalbox rerun"));
        const QByteArray screen = terminal.screen();
        QVERIFY2(screen.startsWith("one\ntwo more\nend") && !screen.contains("waiting,"), screen);
        QVERIFY2(screen.contains("\n2 tasks could not find their program: "), screen);
    }

    void suggestedCommandsWorkAsPrinted() {
        const Desk desk(oneAtATime, {"id: \"-it's $odd\", command: 'echo hello; test -e mended'"});
        const Finished run = runSignalbox(desk, {"run", "s.yaml", "--live", "--session=-my 'run'\n.signalbox"});
        QCOMPARE(run.status, 1);
        QCOMPARE(typeSuggestion(desk, run.out, "To see what one printed").out, "hello\n");
        desk.write("mended", "");
        const Finished again = typeSuggestion(desk, run.out, "To run the rest again");
        QVERIFY2(again.status == 0 && !again.out.contains("signalbox rerun"), again.out + again.err);
        QVERIFY(typeSuggestion(desk, again.out, "For a table of results").out.contains(",completed,0,"));
    }

    void waitEndsWithTheStatusOfWhatItWaitedFor() {
        const Desk desk(oneAtATime,
                        {"id: good, command: 'true'", "id: bad, command: test -e go", "id: slow, command: " + untilGo});
        QCOMPARE(runLine(desk, "wait").status, 2);
        QCOMPARE(runLine(desk, "run s.yaml --live --background --session s.signalbox").status, 0);
        QCOMPARE(runLine(desk, "wait good").status, 0);
        const Finished both = runLine(desk, "wait s.signalbox good bad");
        QVERIFY2(both.status == 1 && both.err.contains("Task bad"), both.err);
        QVERIFY(runLine(desk, "status --failed").out.contains("test -e go"));
        QCOMPARE(runLine(desk, "wait nobody").status, 2);

        QProcess waiting;
        startSignalbox(waiting, desk, {"wait", "--json"});
        QVERIFY(!waiting.waitForFinished(300));
        desk.write("go", "");
        const Finished whole = finishOf(waiting);
        QCOMPARE(whole.status, 1);
        QCOMPARE(countOf(whole, "completed"), 2);

        QCOMPARE(runLine(desk, "rerun s.signalbox").status, 0);
        QCOMPARE(runLine(desk, "wait good bad").status, 0);
        QCOMPARE(runLine(desk, "wait --run 1").status, 1);
    }

    void anInterruptedRunIsShownButNotWaitedFor() {
        const Desk desk(oneAtATime, {"command: echo first", "command: 'echo second; " + untilGo + "'"});
        QProcess console;
        desk.start(console);
        QVERIFY(eventually([&] { return runLine(desk, "logs 2").out == "second\n"; }));
        QProcess waiting;
        startSignalbox(waiting, desk, {"wait"});
        signalProgram(static_cast<pid_t>(console.processId()), SIGKILL);
        console.waitForFinished();
        const Finished gaveUp = finishOf(waiting);
        QVERIFY2(gaveUp.status == 3 && gaveUp.err.contains("signalbox resume s.signalbox"), gaveUp.err);
        QCOMPARE(runLine(desk, "wait 1").status, 0);
        const Finished followed = runLine(desk, "logs 2 -f");
        QCOMPARE(followed.status, 3);
        QCOMPARE(followed.out, "second\n");
        const Finished results = runLine(desk, "results");
        QVERIFY2(results.out.contains(",running,") && results.err.contains("interrupted"), results.out);

        desk.write("go", "");
        QCOMPARE(typeSuggestion(desk, runLine(desk, "status").out, "To carry the run on").status, 0);
    }

    void logsWaitsForTheStartAndFollowsRetries() {
        const Desk desk("strategy: fcfs\nsettings: {retries: 2}\nendpoints: [{name: here, cpus: 1}]",
                        {"command: " + untilGo,
                         "command: 'echo try $SIGNALBOX_ATTEMPT; echo oh >&2; test $SIGNALBOX_ATTEMPT = 3'"});
        QCOMPARE(runLine(desk, "run s.yaml --live --background").status, 0);
        const Finished early = runLine(desk, "logs 2");
        QVERIFY2(early.status == 0 && early.out.isEmpty() && early.err.contains("has not started"), early.err);
        QProcess follower;
        startSignalbox(follower, desk, {"logs", "-f", "2"});
        QByteArray said;
        QVERIFY(eventually([&] { return (said += follower.readAllStandardError()).contains("has not started"); }));
        desk.write("go", "");
        const Finished followed = finishOf(follower);
        QCOMPARE(followed.status, 0);
        QCOMPARE(followed.out, "try 1\ntry 2\ntry 3\n");
        QCOMPARE(followed.err.count("oh\n"), 3);

        QCOMPARE(runLine(desk, "wait").status, 0);
        QCOMPARE(runLine(desk, "logs 2 -f").out, "try 3\n");
        QCOMPARE(runLine(desk, "logs 2 --attempt 1").out, "try 1\n");
        QCOMPARE(runLine(desk, "logs 2 --attempt 4").status, 2);
        QCOMPARE(runLine(desk, "logs 3").status, 2);
    }

    void logsFollowsATaskOnAHost() {
        REQUIRE_SSHD();
        const Sshd sshd;
        const Desk desk(
            fmt::format("endpoints: [{{name: far, backend: ssh, hosts: [far], ssh_config: {}, workdir: {}}}]",
                        sshd.clientConfig().string(), sshd.home().string()),
            {"command: 'echo early; " + untilGo + "; seq 100000; echo late >&2'"});
        const Finished launched = runLine(desk, "run s.yaml --live --background");
        QVERIFY2(launched.status == 0, launched.err);
        QVERIFY(eventually([&] { return runLine(desk, "logs 1").out == "early\n"; }));
        QProcess follower;
        startSignalbox(follower, desk, {"logs", "1", "--follow"});
        QByteArray printed;
        QVERIFY(awaitPrinted(follower, printed, "early\n"));
        std::filesystem::create_directory(sshd.home() / "go");
        const Finished rest = finishOf(follower);
        QCOMPARE(rest.status, 0);
        QCOMPARE(printed + rest.out, fmt::format("early\n{}\n", fmt::join(std::views::iota(1, 100'001), "\n")).c_str());
        QCOMPARE(rest.err, "late\n");
        QCOMPARE(runLine(desk, "wait").status, 0);
    }
};

SIGNALBOX_SUITE(FollowingTest)
#include "following_test.moc"
