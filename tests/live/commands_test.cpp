#include "core/backends/process.h"
#include "tests/live/desk.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

/// What is run is what was typed, from the program's own command line.
class CommandsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void saysWhichBracesOfAPlainListItFills() {
        const Scratch folder;
        folder.write("list.txt", "echo '{id} {user} {files} {args} {0} {}' ${cpus} >braces\n");
        const Finished filled = runLine(folder, "run --live --trace list.txt");
        QCOMPARE(readFile(folder.path("braces")), "1 {user} {files} {args} {0} {}\n");
        QVERIFY2(filled.err.contains("{id} is replaced") && filled.err.count("templates=false") == 1, filled.err);

        const Finished typed = runLine(folder, "run --live --trace list.txt --set templates=false");
        QCOMPARE(readFile(folder.path("braces")), "{id} {user} {files} {args} {0} {}\n");
        QVERIFY2(!typed.err.contains("is replaced"), typed.err);
    }

    void namesTheColumnThatWasMeant() {
        const Scratch folder;
        folder.write("t.csv", "command,seed,rate\necho {sed} {rate} {other} ${see} >out,4,0.1\n");
        const Finished finished = runLine(folder, "run --live --trace t.csv");
        QVERIFY2(finished.err.contains("{sed} is no column") && finished.err.count("Did you mean {seed}?") == 1,
                 finished.err);
        QCOMPARE(readFile(folder.path("out")), "{sed} 0.1 {other}\n");
    }

    void refusesAValueThatWouldBeCodeBeforeAnythingRuns() {
        std::vector<std::string> tasks(150, "function: f, args: {v: 'true'}");
        tasks.emplace_back("id: last, function: f, args: {v: 'a; touch mark'}");
        const Desk desk("functions: [{name: f, command: 'touch ran; bash -c {v}'}]", tasks);
        const Finished refused = runLine(desk, "run s.yaml --live");
        QCOMPARE(refused.status, 2);
        QVERIFY2(refused.err.contains("task 'last'") && refused.err.contains(R"(bash -c 'program "$1"' bash {v})"),
                 refused.err);
        QVERIFY(!fs::exists(desk.path("ran")));
    }

    void testsAndRunsUnderTheRunsShell() {
        const Desk desk("endpoints: [{name: here, setup: 'test $0 = /bin/sh'}]", {"command: echo $0 >shell"});
        const Finished finished = runLine(desk, "run s.yaml --live --set shell=/bin/sh");
        QVERIFY2(finished.status == 0, finished.err);
        QCOMPARE(readFile(desk.path("shell")), "/bin/sh\n");
        QCOMPARE(runLine(desk, "run s.yaml --live --set shell=no-such-shell").status, 3);
    }

    void resultGivesWarningsAndSaysThatOutputIsMissing() {
        const Desk desk("settings: {kill_grace: 0.05s}", {"command: 'echo one; sleep 60 &'", "command: 'true'"});
        ending(desk.launch());
        const Finished first = desk.tell("result", {"1"});
        QCOMPARE(first.out, "one\n");
        QVERIFY2(first.err.contains("left processes running (sleep)"), first.err);
        QCOMPARE(desk.tell("result", {"2"}).err, "");

        fs::remove_all(fs::path(desk.tell("result", {"1", "--json"}).json()["stdout_file"].toString().toStdString())
                           .parent_path());
        const Finished bereft = desk.tell("result", {"1"});
        QVERIFY2(bereft.err.contains("Whatever the task printed is missing"), bereft.err);
    }

    void submitRecodesNothing() {
        const Desk desk("endpoints: [{name: here}]", {"command: " + untilGo});
        desk.write("latin.txt", "touch caf\xe9\n");
        const RunHandlePtr run = desk.launch();
        const Finished listed = desk.tell("submit", {"--trace", "latin.txt"});
        QVERIFY2(listed.status == 2 && listed.err.contains("not UTF-8"), listed.err);

        const ProcessResult typed = runProcess(
            {.argv = {programPath("signalbox"), "submit", "--session", desk.session(), "--", "touch", "th\xe9"}});
        QVERIFY2(typed.ok(), typed.err.c_str());
        desk.write("go", "");
        ending(run);
        QVERIFY(fs::exists(desk.path("th\xe9")));
    }

    void resumesOnceTheWorkingFolderIsBack() {
        const Desk desk("strategy: fcfs\nendpoints: [{name: here, cpus: 1}]",
                        {"command: 'echo 1 >>count; mv ../work ../moved'", "command: 'echo 2 >>count'"});
        fs::create_directory(desk.path("work"));
        LiveOptions options = desk.options();
        options.startFolder = desk.path("work");
        {
            const RunHandlePtr run = launchLive(desk.scenario(), options);
            ending(run);
            QVERIFY2(run->status().problem.contains("has been moved or deleted"), run->status().problem.c_str());
        }
        const Finished early = runLine(desk, "resume s.signalbox");
        QVERIFY2(early.status == 3 && early.err.contains(desk.path("work").c_str()), early.err);
        QVERIFY(!fs::exists(desk.path("work")));

        fs::rename(desk.path("moved"), desk.path("work"));
        const Finished resumed = runLine(desk, "resume s.signalbox");
        QVERIFY2(resumed.status == 0, resumed.err);
        QCOMPARE(readFile(desk.path("work/count")), "1\n2\n");
    }
};

SIGNALBOX_SUITE(CommandsTest)
#include "commands_test.moc"
