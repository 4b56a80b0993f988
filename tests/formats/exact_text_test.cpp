#include "core/formats/submission.h"
#include "tests/formats/loading.h"

#include <QStringEncoder>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::string_literals;

namespace {

const TaskDetail& detailIn(const LoadedScenario& loaded, std::size_t index = 0) {
    return *loaded.scenario.workload->rows()[TaskId(index)].detail;
}

const TaskCommand& commandIn(const LoadedScenario& loaded, std::size_t index = 0) {
    return *loaded.scenario.workload->rows()[TaskId(index)].command;
}

QString launchRefusalOf(const std::string& text) {
    return refusalOf([&] { checkRunnable(loadText(text).scenario, Mode::Live); });
}

} // namespace

/// Commands and values reach a task as they were written.
class ExactTextTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void keepsTheBlanksWithinQuotes() {
        for (const char* text :
             {"id,command,v\n\" a \",echo {v}, \" x \" \n", "tasks: [{id: ' a ', command: 'echo {v}', v: ' x '}]",
              R"({"tasks": [{"id": " a ", "command": "echo {v}", "v": " x "}]})"}) {
            const LoadedScenario loaded = loadText(text);
            QCOMPARE(detailIn(loaded).columns.at(0).second, " x ");
            QCOMPARE(loaded.scenario.workload->name(TaskId(0)), "a");
            QVERIFY(detailIn(loadText(tableOf(loaded).toStdString())) == detailIn(loaded));
        }
        const Scenario scenario =
            loadText("endpoints: [{name: a, env: {GAP: ' '}}]\nfunctions: [{name: f, command: 'echo \\ '}]").scenario;
        QCOMPARE(scenario.endpoints.at(0).declared.access.env.at("GAP"), " ");
        QCOMPARE(scenario.functions.at(0).declared.command, "echo \\ ");
    }

    void keepsControlCharacters() {
        for (const std::string command : {"printf '\x1b[31mred\x1b[0m'", "tr -d '\r'", "echo 'Total:\u00a01'"}) {
            const LoadedScenario list = loadText(command + "\r\necho two\r\n");
            QCOMPARE(list.scenario.workload->size(), 2U);
            QCOMPARE(commandIn(list).text, command);
            QCOMPARE(commandIn(loadText("id,command\na,\"" + command + "\"\n")).text, command);
            if (!command.contains('\r')) {
                QCOMPARE(commandIn(loadText("tasks:\n  - command: " + command + "\n")).text, command);
            }
        }
        VERIFY_REFUSED(loadText("echo a\necho b\0echo c\n"s), "in.txt:2: the line holds a NUL");
        QCOMPARE(commandIn(loadText("echo a\necho b\n\0\0\0"s), 1).text, "echo b");
    }

    void stillDropsTheColoursOfATerminal() {
        QCOMPARE(tableOf(loadText("\x1b[1mid,command\x1b[0m\n\x1b[32ma\x1b[0m,ls\n")),
                 tableOf(loadText("id,command\na,ls\n")));
        QCOMPARE(tableOf(loadText("id,duration\na,\x1b[31m5\x1b[0m\n")), tableOf(loadText("id,duration\na,5\n")));
    }

    void anEscapedBlankContinuesNoLine() {
        const LoadedScenario loaded = loadText("echo a\\ \necho b \\\n  c  \n");
        QCOMPARE(commandIn(loaded).text, "echo a\\ ");
        QCOMPARE(commandIn(loaded, 1).text, "echo b \\\n  c");
    }

    void aJoblogKeepsLineBreaks() {
        const LoadedScenario loaded =
            loadText("Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand\n"
                     "1\t:\t1700000000.000\t     2.500\t0\t9\t0\t0\tcd data\0ls\t{a,b}\n"s);
        QCOMPARE(commandIn(loaded).text, "cd data\nls\t{a,b}");
        QVERIFY(commandIn(loaded).plain);
    }

    void launchesNothingThatWasRecoded() {
        const std::string mixed = "touch résumé.txt\ntouch na\xefve.txt\n";
        QCOMPARE(commandIn(loadText(mixed)).text, "touch résumé.txt");
        VERIFY_CONTAINS(launchRefusalOf(mixed), "in.txt:2: the line is not UTF-8");
        VERIFY_REFUSED(parseSubmission(mixed, {.source = "list"}), "list:2: the line is not UTF-8");
        VERIFY_CONTAINS(launchRefusalOf("command,v\necho {v},a\necho {v},\xfc\n"), "in.txt:3:");
        VERIFY_CONTAINS(launchRefusalOf("tasks: [{function: f}]\nfunctions: [{name: f, command: ls \xfc}]"),
                        "in.txt:2:");

        const std::string commented = "# caf\xe9\ntouch résumé.txt\n";
        QCOMPARE(launchRefusalOf(commented), "(accepted)");
        QCOMPARE(commandIn(loadText(commented)).text, "touch résumé.txt");
        QCOMPARE(launchRefusalOf("user,command\nJos\xe9,ls\n"), "(accepted)");
    }

    void tellsPlainCommandsFromTemplates() {
        QVERIFY(commandIn(loadText("echo {id}\n")).plain);
        QVERIFY(commandIn(loadText(tableOf(loadText("echo {id}\n")).toStdString())).plain);
        const LoadedScenario listed = loadText("tasks: ['echo {id}', {command: 'echo {id}'}]");
        QVERIFY(commandIn(listed).plain && !commandIn(listed, 1).plain);
        QVERIFY(!commandIn(loadText("command\necho {id}\n")).plain);
        const std::vector<TaskCells> cells{{{"command", "echo {id}"}}};
        QVERIFY(parseSubmission(cells, {.plain = true}).tasks->rows().front().command->plain);
        QVERIFY(!parseSubmission(cells).tasks->rows().front().command->plain);
    }

    void readsUnmarkedUtf16ThatDoesNotBeginInLatin() {
        for (const auto encoding : {QStringConverter::Utf16LE, QStringConverter::Utf16BE}) {
            const QByteArray bytes = QStringEncoder(encoding)(QString("備考,command\nx,make all\n"));
            QCOMPARE(commandIn(loadText(bytes.toStdString())).text, "make all");
        }
    }

    void warnsOfAScript() {
        const auto warning = [] { return warningsOf(loadText("#!/bin/zsh -e\nmake\nmake check\n", {}, "build.sh")); };
        VERIFY_CONTAINS(warning(), "build.sh:1: this looks like a script");
        VERIFY_CONTAINS(warning(), "the one line: /bin/zsh -e /");
        VERIFY_CONTAINS(warningsOf(loadText("make\ncd tests\nmake\n")), "in.txt:2: this looks like a script");
        QCOMPARE(warningsOf(loadText("cd a && make\ncd b; make\n")).contains("script"), false);
    }

    void partsOfAWholeFitInIt() {
        for (const char* text : {"id,memory,cpus\na,409.6,0.0625\n", "tasks: [{memory: 0.4GiB, cpus: 0.0625}]",
                                 "tasks: [{function: f}]\nfunctions: [{name: f, memory: 409.6, cpus: 0.0625}]"}) {
            const Resources request = RunInputs(loadText(text).scenario, Mode::Simulated).task(TaskId(0)).request;
            QCOMPARE(request.memory.steps(), mebibytes(4096).steps() / 10);
            QCOMPARE(request.cpus.steps(), 62);
        }
        QCOMPARE(loadText("id,cpus\na,1.001\n").scenario.workload->rows().front().cpus.steps(), 1001);
    }
};

SIGNALBOX_SUITE(ExactTextTest)
#include "exact_text_test.moc"
