#include "core/analysis/records.h"
#include "core/live/background.h"
#include "core/live/live_record.h"
#include "core/run/sessions.h"
#include "tests/live/desk.h"
#include "tests/support/suite.h"

#include <SQLiteCpp/Database.h>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

namespace {

const std::string twoCpusHere = "settings: {keep_awake: false}\nendpoints: [{name: here, cpus: 2}]";

/// A console that stays open, once it answers.
struct OpenConsole : QProcess {
    explicit OpenConsole(const Desk& desk) {
        desk.start(*this, {"--stay-open"});
        eventually([&] { return desk.tell("status", {"--json"}).json()["state"] == "running"; });
    }

    bool awaitError(const char* text) {
        return eventually([&] { return (errors += readAllStandardError()).contains(text); });
    }

    QByteArray errors;
};

} // namespace

class OpenRunsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void tasksThatEndedLongAgoCanBeAskedAboutRetriedAndResumed() {
        const Desk desk(twoCpusHere);
        OpenConsole console(desk);
        desk.tell("submit", {"--id", "early", "echo out; test -e mended"});
        std::string many;
        for (int task = 0; task < 600; ++task) {
            many += "true\n";
        }
        desk.write("many.txt", many);
        QCOMPARE(desk.tell("submit", {"--trace", "many.txt"}).status, 0);
        QVERIFY(eventually([&] { return countOf(desk.tell("status", {"--json"}), "completed") == 600; }));
        QTest::qWait(700);
        QCOMPARE(desk.tell("result", {"early"}).out, "out\n");
        QCOMPARE(desk.tell("result", {"2"}).status, 0);
        for (const char* unknown : {"1", "02", "602"}) {
            QCOMPARE(desk.tell("status", {unknown}).status, 2);
        }
        QCOMPARE(desk.tell("submit", {"--id", "early", "true"}).status, 2);
        desk.write("mended", "");
        desk.tell("steer", {"retry", "early"});
        QCOMPARE(desk.tell("result", {"early", "--wait"}).status, 0);
        QVERIFY(eventually([&] { return loadSavedRun(desk.session()).snapshot->totals.attempts.retries == 1; }));

        console.kill();
        console.waitForFinished();
        QCOMPARE(runLine(desk, "resume s.signalbox --background").status, 0); // What was submitted needs no consent.
        QCOMPARE(countOf(desk.tell("status", {"--json"}), "completed"), 601);
        desk.tell("steer", {"close"});
        QVERIFY(eventually([&] { return !SessionWriter::isLocked(desk.session()); }));
    }

    void earlierMomentsAreReadFromTheSession() {
        const Desk desk(twoCpusHere, {"id: a, command: 'true'", "id: b, after: a, command: '" + untilGo + "'"});
        const RunHandlePtr run = desk.launch();
        QVERIFY(eventually([&] { return run->snapshot()->tasks[1].start != never; }));
        const Time sent = run->snapshot()->tasks[0].sent;
        QCOMPARE(run->snapshotAt(sent)->tasks[0].phase, TaskPhase::Running);
        QCOMPARE(run->snapshotAt(sent)->tasks[1].phase, TaskPhase::Waiting);
        desk.write("go", "");
        const Time end = ending(run)->tasks[1].finish;
        QCOMPARE(run->snapshotAt(end - Duration(1))->totals.tasks.completed, 1U);
    }

    void steeringAppliesSettingsOrSaysWhyNot() {
        const Desk desk(twoCpusHere);
        OpenConsole console(desk);
        const Finished steered =
            desk.tell("steer", {"strategy", "fcfs", "--set", "retries=3", "--set", "eta=off", "--set",
                                "max_output=0.001", "--set", "keep_awake=true", "--set", "noise=1"});
        QCOMPARE(steered.status, 0);
        QVERIFY2(steered.err.contains("keep_awake stays as it was") && steered.err.contains("noise has no effect"),
                 steered.err);
        desk.tell("submit", {"echo try >>tries; head -c 100000 /dev/zero; exit 1"});
        const Finished result = desk.tell("result", {"1", "--wait"});
        QCOMPARE(desk.lines("tries").size(), 4U);
        QVERIFY(result.out.contains("over max_output"));
        desk.tell("steer", {"close"});
        QCOMPARE(finishOf(console).status, 1);
    }

    void aLockedSessionIsWaitedForWithAWarning() {
        const Desk desk(twoCpusHere,
                        {"id: a, command: 'echo >started; " + untilGo + "'", "id: b, after: a, command: 'echo >b'"});
        OpenConsole console(desk);
        QVERIFY(desk.awaitLines("started", 1));
        {
            SQLite::Database other(desk.session(), SQLite::OPEN_READWRITE, 60'000);
            other.exec("BEGIN IMMEDIATE");
            desk.write("go", "");
            QVERIFY(console.awaitError("locked. No task starts"));
            QVERIFY(!fs::exists(desk.path("b")));
        }
        desk.tell("steer", {"close"});
        QCOMPARE(finishOf(console).status, 0);
    }

    void aSessionThatVanishesIsWarnedOf() {
        const Desk desk(twoCpusHere);
        OpenConsole console(desk);
        fs::rename(desk.session(), desk.path("moved.signalbox"));
        QVERIFY(console.awaitError("has been moved or deleted"));
        fs::rename(desk.path("moved.signalbox"), desk.session());
        desk.tell("steer", {"close"});
        QCOMPARE(finishOf(console).status, 0);
    }

    void aSubmissionThatGetsNoAnswerMayBeRepeated() {
        const Desk desk(twoCpusHere);
        OpenConsole console(desk);
        const QStringList submission{"--id", "once", "echo ran >>runs"};
        QProcess submitter;
        {
            // The run takes the task, and cannot acknowledge it.
            SQLite::Database other(desk.session(), SQLite::OPEN_READWRITE, 60'000);
            other.exec("BEGIN IMMEDIATE");
            startSignalbox(submitter, desk, QStringList{"submit", "--session", "s.signalbox"} + submission);
            QVERIFY(eventually([&] { return countOf(desk.tell("status", {"--json"}), "total") == 1; }));
            console.kill();
            console.waitForFinished();
        }
        const Finished cutOff = finishOf(submitter);
        QCOMPARE(cutOff.status, 3);
        QVERIFY2(cutOff.err.contains("may have been accepted") && cutOff.err.contains("same --id"), cutOff.err);
        QCOMPARE(runLine(desk, "resume s.signalbox --background").status, 0);
        desk.tell("submit", submission);
        QCOMPARE(desk.tell("submit", submission).status, 2);
        desk.tell("steer", {"close"});
        QVERIFY(eventually([&] { return !SessionWriter::isLocked(desk.session()); }));
        QCOMPARE(desk.lines("runs").size(), 1U);
    }

    void aLogThatNobodyReadsHoldsUpNoLaunch() {
        // The names make the first step's lines overfill a pipe.
        std::vector<std::string> tasks;
        tasks.reserve(100);
        for (int task = 0; task < 100; ++task) {
            tasks.push_back(fmt::format("id: {}{}, command: 'echo ran >>runs'", std::string(200, 'n'), task));
        }
        const Desk desk(twoCpusHere, tasks);
        QProcess pipeline;
        pipeline.setWorkingDirectory(desk.path().c_str());
        pipeline.start("sh", {"-c",
                              QString::fromStdString("\"$0\" run s.yaml --live --session s.signalbox --log-level debug "
                                                     "2>&1 >/dev/null | { " +
                                                     untilGo + "; cat >log; }"),
                              programPath("signalbox").c_str()});
        const bool allRan = desk.awaitLines("runs", 100);
        desk.write("go", "");
        QVERIFY(pipeline.waitForFinished(120'000) && allRan);
        QVERIFY(fs::file_size(desk.path("log")) > 100'000);
    }

    void overlappingRunsBothKeepWhatTheyLearned() {
        const auto deskFor = [](const char* function, const std::string& command) {
            return Desk(fmt::format("{}\nfunctions: [{{name: {}, command: '{}'}}]", twoCpusHere, function, command),
                        {fmt::format("function: {}", function)});
        };
        const Desk slow = deskFor("overlap-slow", untilGo);
        const Desk quick = deskFor("overlap-quick", "true");
        const RunHandlePtr first = slow.launch();
        ending(quick.launch());
        slow.write("go", "");
        ending(first);
        const std::string learned = learnedModelsFor({});
        QVERIFY2(learned.contains("overlap-slow") && learned.contains("overlap-quick"), learned.c_str());
    }

    void backgroundWorkThatFailsIsStillAnswered() {
        const auto mailbox = std::make_shared<Mailbox>();
        Background background(mailbox);
        std::shared_future<void> answer;
        background.run([] { throw std::bad_alloc(); }, [&](const std::shared_future<void>& given) { answer = given; });
        QVERIFY(eventually([&] { return mailbox->deliver(), answer.valid(); }));
        QVERIFY_THROWS_EXCEPTION(std::bad_alloc, answer.get());
    }
};

SIGNALBOX_SUITE(OpenRunsTest)
#include "open_runs_test.moc"
