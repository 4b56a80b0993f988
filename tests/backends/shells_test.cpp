#include "core/backends/process.h"
#include "core/backends/scripts/task_shell.h"
#include "tests/backends/rig.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class ShellsTest : public QObject {
    Q_OBJECT

    static std::string outputOf(Rig& rig, const std::string& command, const std::string& function = "task") {
        const Exited exited = rig.run(rig.prepare({.command = command}, function));
        return exited.exit == Exit::Succeeded ? rig.output(exited.attempt) : "failed: " + exited.message;
    }

private Q_SLOTS:
    void knowsTheWordsOfBash() {
        Rig rig({.name = "here", .access = {.setup = "source /dev/null"}});
        rig.scratch.write("start/env.sh", "colour=red");
        QCOMPARE(outputOf(rig, "source env.sh && [[ $colour == r* ]] && echo part{1..3}"), "part1 part2 part3\n");
        QCOMPARE(outputOf(rig, R"(time echo -e 'a\tb')"), "a\tb\n");
        QCOMPARE(rig.run(rig.command("sh -c 'sleep 0.1; echo late >&2; exit 3' &> log")).exitCode, 3);
        QCOMPARE(readFile(rig.place.startFolder / "log"), "late\n");
        QVERIFY(outputOf(rig, "if then").contains("syntax error"));
    }

    void givesWhatShGivesForPosixCommands() {
        Rig rig;
        rig.scratch.write("start/bare", "echo no first line \"$1\"");
        fs::permissions(rig.place.startFolder / "bare", fs::perms::owner_all);
        rig.scratch.write("start/unrunnable", "");
        const std::vector<std::string> commands{R"(echo 'a\tb\n\0101\\' "c\cd"; echo -n e)",
                                                "set -e; x=$(false; echo went on); echo $x",
                                                "alias say=echo\nsay hello $#",
                                                "printf '%s' '\xe9\x81\x1b[0m '",
                                                "true",
                                                "false",
                                                ":",
                                                "true --help",
                                                "echo  a b=c",
                                                "echo --version",
                                                "echo -n a",
                                                "pwd",
                                                "printenv PWD",
                                                "A=1 printenv A",
                                                "cd /",
                                                "exit 4",
                                                "ls absent",
                                                "./bare x",
                                                "./unrunnable",
                                                "no-such-program",
                                                "/",
                                                "cat"};
        for (const std::string& command : commands) {
            const ProcessResult expected = runProcess(
                {.argv = {"/bin/sh", "-c", R"(cd "$0" && exec /bin/sh -c "$1")", rig.place.startFolder, command}});
            const Exited exited = rig.run(rig.command(command));
            QCOMPARE(fmt::format("{}: {} {}", command, *exited.exitCode, rig.output(exited.attempt)).c_str(),
                     fmt::format("{}: {} {}", command, expected.status, expected.out).c_str());
        }
    }

    void startsAPlainCommandWithoutAShell() {
        const Scratch tools;
        for (const auto& [name, text] : {std::pair("bash", "echo a shell"), std::pair("tool", "echo tool \"$@\"")}) {
            fs::permissions(tools.write(name, fmt::format("#!/bin/sh\n{}\n", text)), fs::perms::owner_all);
        }
        Rig rig({.name = "here", .access = {.env = {{"PATH", tools.path().string() + ":/bin"}}}});
        QCOMPARE(outputOf(rig, "tool --rate=0.1  a/b"), "tool --rate=0.1 a/b\n");
        QCOMPARE(outputOf(rig, "tool *"), "a shell\n");
    }

    void takesTheNearestShellSetting() {
        const std::string which = "echo ${BASH_VERSION:+bash} $0; false | true";
        const std::vector<FunctionEntry> functions{{.declared = {.name = "strict", .shell = "bash -o pipefail"}},
                                                   {.declared = {.name = "other", .shell = "python3"}},
                                                   {.declared = {.name = "absent", .shell = "no-such-shell"}}};
        Rig run({.name = "here"}, functions);
        run.place.shell = "/bin/sh";
        QVERIFY(outputOf(run, which).ends_with("/bin/sh\n"));

        Rig endpoint({.name = "here", .access = {.setup = "export COLOUR=red", .shell = "bash"}}, functions);
        endpoint.place.shell = "/bin/sh";
        QCOMPARE(outputOf(endpoint, which), "bash bash\n");
        QCOMPARE(outputOf(endpoint, R"(echo 'a\tb')"), "a\\tb\n");
        QCOMPARE(outputOf(endpoint, which, "strict"), "failed: ");
        QCOMPARE(outputOf(endpoint, "import os; print(os.environ['COLOUR'])", "other"), "red\n");
        QCOMPARE(endpoint.run(endpoint.prepare({.command = "true"}, "absent")).exit, Exit::MissingProgram);

        const auto problems = [&](Access access) {
            return checkEndpoint({.name = "here", .access = std::move(access)}, run.place.startFolder).problems;
        };
        QVERIFY(problems({.setup = "source /dev/null"}).empty());
        QVERIFY(problems({.shell = "no-such-shell"}).at(0).contains("Change `shell`"));
    }

    void runsACommandLongerThanAnArgument() {
        Rig rig;
        const std::string text = "SIGNALBOX_END\n$x \\ \xe9" + std::string(200'000, 'x');
        QVERIFY(outputOf(rig, fmt::format("[[ -e /dev/fd/9 ]] || printf %s '{}'", text)) == text);
    }

    void waitsForWhatACommandLeavesRunning() {
        Rig rig;
        rig.place.grace = fromSeconds(600);
        for (const char* command :
             {"seq 3 > >(sleep 0.2; cat >>numbers)", "nohup sh -c 'sleep 0.2; echo 4 >>numbers' &> log &"}) {
            const Exited exited = rig.run(rig.command(command));
            QCOMPARE(exited.exit, Exit::Succeeded);
            QCOMPARE(rig.warnings(exited.attempt), "");
        }
        QCOMPARE(readFile(rig.place.startFolder / "numbers"), "1\n2\n3\n4\n");

        const AttemptId lingering = rig.start(rig.command("sleep 600 & echo $$ >pids"));
        QVERIFY(eventually([&] { return !linesOf(rig.place.startFolder / "pids").empty(); }));
        QVERIFY(eventually([&] { return !isRunning(processesIn(rig.place.startFolder / "pids").at(0)); }));
        rig.executor().execute({}, Stop{lingering});
        QCOMPARE(rig.await(lingering).exit, Exit::Cancelled);
    }

    void warnsOfWhatItStopsOnAHost() {
        REQUIRE_SSHD();
        const Sshd sshd;
        Rig rig(sshd.endpoint("lab"));
        QCOMPARE(outputOf(rig, "[[ a ]] && echo {1..2}"), "1 2\n");
        const Exited exited = rig.run(rig.command("sleep 600 & until grep -q sleep /proc/$!/comm; do :; done"));
        QCOMPARE(exited.exit, Exit::Succeeded);
        QVERIFY2(rig.warnings(exited.attempt).contains("left processes running (sleep)"),
                 rig.warnings(exited.attempt).c_str());
    }
};

SIGNALBOX_SUITE(ShellsTest)
#include "shells_test.moc"
