#include "core/backends/process.h"
#include "core/backends/scripts/command_template.h"
#include "core/model/random.h"
#include "tests/backends/rig.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QJsonObject>

using namespace signalbox;
using namespace signalbox::test;

class ScriptsTest : public QObject {
    Q_OBJECT

    static QJsonObject answerOf(const Rig& rig, const Exited& exited) {
        return QJsonDocument::fromJson(QByteArray::fromStdString(rig.output(exited.attempt))).object();
    }

private Q_SLOTS:
    void anyValueArrivesIntactInAnyQuotes() {
        const std::string command = "printf '%s|' {v} \"<{v}>\" '<{v}>' \"$(printf %s. {v})\" # it's a comment\n"
                                    "printf '%s|' {v} {other} {} ${v-unset}";
        constexpr std::string_view alphabet = "a '\"\\$()`{}*\n;#~=!";
        for (std::uint64_t seed = 0; seed < 100; ++seed) {
            Random random(seed, Purpose::Workload);
            std::string value(random.below(12), ' ');
            std::ranges::generate(value, [&] { return alphabet[random.below(alphabet.size())]; });
            const std::string script = expandCommand(command, [&](std::string_view name) {
                return name == "v" ? std::optional(std::vector{value}) : std::nullopt;
            });
            QCOMPARE(runProcess({.argv = {"/bin/sh", "-c", script}}).out,
                     fmt::format("{0}|<{0}>|<{0}>|{0}.|{0}|{{other}}|{{}}|unset|", value));
        }
    }

    void templatesTakeColumnsAndArguments() {
        Rig rig(
            {.name = "here", .access = {.env = {{"GREETING", awkward}}, .setup = "echo noise; x=set"}},
            {{.declared = {.name = "f",
                           .command = "printf '%s|' {id} {colour} {n} {list} {cpus} \"$GREETING\" $x; touch {outputs}",
                           .outputs = {"{colour}.txt"}}}});
        const Exited exited = rig.run(rig.prepare(
            {.args = R"({"n": 2.5, "list": ["p q", 7]})", .columns = {{"colour", "dark red"}}}, "f", awkward));
        QCOMPARE(exited.exit, Exit::Succeeded);
        QCOMPARE(rig.output(exited.attempt), fmt::format("{0}|dark red|2.5|p q|7|1|{0}|set|", awkward));
        QVERIFY(std::filesystem::exists(rig.place.startFolder / "dark red.txt"));
        QVERIFY(!std::filesystem::exists(rig.place.startFolder / "hacked"));
    }

    void tellsFailuresApart() {
        Rig rig;
        const std::tuple<const char*, Exit, int, const char*> cases[] = {
            {"true", Exit::Succeeded, 0, ""},
            {"echo one >&2; echo two >&2; exit 3", Exit::Failed, 3, "two"},
            {"exit 127", Exit::Failed, 127, ""},
            {"kill -SEGV $$", Exit::Failed, 139, "SIGSEGV"},
            {"kill -KILL 0", Exit::Failed, 137, "SIGKILL"},
            {"no-such-program", Exit::MissingProgram, 127, "not found"},
            {"python3 -c 'import no_such_module'", Exit::MissingModule, 1, "no_such_module"},
            {"python3 -m no_such_module", Exit::MissingModule, 1, "no_such_module"},
            {"python3 -c 'bytearray(2**60)'", Exit::OutOfMemory, 1, "MemoryError"},
        };
        for (const auto& [command, exit, code, message] : cases) {
            const Exited exited = rig.run(rig.command(command));
            QCOMPARE(exited.exit, exit);
            QCOMPARE(exited.exitCode, code);
            QVERIFY2(exited.message.contains(message), exited.message.c_str());
        }
        QCOMPARE(rig.run(rig.prepare({.command = "true", .outputs = {"absent*"}})).exit, Exit::MissingOutput);
        QCOMPARE(rig.run(rig.command("")).message, "task '11' has nothing to run");
    }

    void callsPythonFunctions() {
        Rig rig({.name = "here"}, {{.declared = {.name = "divide", .python = "maths.py:divide"}},
                                   {.declared = {.name = "size", .python = "maths.py:size"}}});
        rig.scratch.write("start/maths.py",
                          "def divide(a, b):\n    print('working')\n    return a / b\nsize = lambda text: len(text)\n");
        const Exited byName = rig.run(rig.prepare({.args = "{\"b\": 4,\n\"a\": 1}"}, "divide"));
        QCOMPARE(answerOf(rig, byName)["value"].toDouble(), 0.25);
        QCOMPARE(rig.output(byName.attempt, Stream::Err), "working\n");

        const Exited thrown = rig.run(rig.prepare({.args = "[1, 0]"}, "divide"));
        QCOMPARE(thrown.exit, Exit::Failed);
        QCOMPARE(thrown.message, "ZeroDivisionError: division by zero");
        QCOMPARE(answerOf(rig, thrown)["exception"].toObject()["type"].toString(), "ZeroDivisionError");

        const Exited large = rig.run(rig.prepare({.args = '"' + std::string(500'000, 'x') + '"'}, "size"));
        QCOMPARE(answerOf(rig, large)["value"].toInt(), 500'000);
    }

    void keepsSecretsFromTasks() {
        qputenv("GLOBUS_COMPUTE_CLIENT_SECRET", "made up");
        qputenv("HARMLESS", "kept");
        Rig rig;
        const Exited exited = rig.run(rig.command("echo ${GLOBUS_COMPUTE_CLIENT_SECRET-gone} $HARMLESS"));
        QCOMPARE(rig.output(exited.attempt), "gone kept\n");
    }

    void reportsHelpersThatFail() {
        QVERIFY(runProcess({.argv = {"no-such-program"}}).complaint().contains("is it installed?"));
        const ProcessSpec slow{.argv = {"sleep", "600"}, .timeout = std::chrono::milliseconds(50)};
        QVERIFY(runProcess(slow).complaint().contains("did not finish"));
        QObject owner;
        std::vector<std::string> complaints;
        for (const ProcessSpec& spec : {slow, ProcessSpec{.argv = {"no-such-program"}}}) {
            startProcess(owner, spec, [&](const ProcessResult& result) { complaints.push_back(result.complaint()); });
        }
        QVERIFY(complaints.empty());
        QVERIFY(eventually([&] { return complaints.size() == 2; }));
        std::ranges::sort(complaints);
        QVERIFY(complaints[0].contains("is it installed?") && complaints[1].contains("did not finish"));
    }
};

SIGNALBOX_SUITE(ScriptsTest)
#include "scripts_test.moc"
