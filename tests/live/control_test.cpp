#include "core/backends/json_text.h"
#include "core/live/control/control_protocol.h"
#include "core/model/random.h"
#include "tests/live/desk.h"
#include "tests/support/suite.h"

#include <QLocalSocket>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class ControlTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void servesARunThatStaysOpen() {
        const Desk desk("endpoints: [{name: a, cpus: 2}]\nfunctions: [{name: add, python: 'sums.py:add'}]");
        desk.write("sums.py", "def add(a, b):\n    return a + b\n");
        desk.write("more.yaml", "endpoints: [{name: b, cpus: 1}]");
        desk.write("tasks.csv", "id,command,after\nfirst,exit 3,\nsecond,true,first\n");
        QProcess console;
        desk.start(console, {"--stay-open", "--background"});
        QCOMPARE(finishOf(console).out.trimmed(), desk.session().c_str());

        QCOMPARE(desk.tell("submit", {"--", "printf", "%s|", "a b", "$(x)"}).out, "1\n");
        QCOMPARE(desk.tell("result", {"1", "--wait"}).out, "a b|$(x)|");
        QCOMPARE(desk.tell("submit", {"--id", "sum", "--function", "add", "--args", "[12345678901234567890, 1]"}).out,
                 "sum\n");
        QCOMPARE(desk.tell("result", {"sum", "--wait"}).out, "12345678901234567891\n");
        desk.tell("submit", {"--id", "wrong", "--function", "add", "--args", "[1]"});
        QCOMPARE(desk.tell("result", {"wrong", "--wait", "--json"}).json()["exception"].toObject()["type"].toString(),
                 "TypeError");
        QCOMPARE(desk.tell("submit", {"--trace", "tasks.csv"}).out, "first\nsecond\n");
        QCOMPARE(desk.tell("result", {"first", "--wait", "--json"}).json()["exit_code"].toInt(), 3);
        QCOMPARE(desk.tell("submit", {"--id", "sum", "true"}).status, 2);
        QCOMPARE(desk.tell("submit", {"--function", "unknown"}).status, 2);
        QCOMPARE(desk.tell("status", {"nobody"}).status, 2);

        desk.tell("submit", {"--id", "long", "echo $$ >pid; exec sleep 600"});
        QVERIFY(desk.awaitLines("pid", 1));
        QCOMPARE(desk.tell("result", {"long"}).status, 1);
        QCOMPARE(desk.tell("cancel", {"long"}).status, 0);
        QVERIFY(eventually([&] { return !isRunning(processesIn(desk.path("pid")).at(0)); }));

        QVERIFY(desk.tell("block", {"a", "add"}).err.contains("last endpoint"));
        QCOMPARE(desk.tell("steer", {"add", "more.yaml"}).status, 0);
        QCOMPARE(desk.tell("steer", {"add", "more.yaml"}).status, 2);
        QCOMPARE(desk.tell("block", {"a", "add"}).status, 0);
        QVERIFY(desk.tell("status").out.contains("[\"add\"]"));
        QCOMPARE(desk.tell("unblock", {"a", "add"}).status, 0);
        QCOMPARE(desk.tell("steer", {"drain", "a"}).status, 0);
        QCOMPARE(desk.tell("steer", {"strategy", "easy"}).status, 0);
        desk.tell("submit", {"--id", "where", "echo $SIGNALBOX_ENDPOINT"});
        QCOMPARE(desk.tell("result", {"where", "--wait"}).out, "b\n");

        QCOMPARE(desk.tell("steer", {"close"}).status, 0);
        QVERIFY(eventually([&] { return desk.tell("status", {"--json"}).json()["state"] == "finished"; }));
        QCOMPARE(countOf(desk.tell("status", {"--json"}), "total"), 7);
        QCOMPARE(desk.tell("result", {"where"}).out, "b\n");
        QCOMPARE(desk.tell("submit", {"true"}).status, 3);
    }

    void whatWasAcknowledgedSurvivesACrash() {
        const Desk desk("endpoints: [{name: a, cpus: 1}, {name: b, cpus: 1}, {name: c, cpus: 1}]\n"
                        "functions: [{name: f, command: echo $SIGNALBOX_ENDPOINT}]");
        QProcess console;
        desk.start(console, {"--stay-open"});
        QVERIFY(eventually([&] { return desk.tell("submit", {"--id", "again", "test -e mended"}).status == 0; }));
        QCOMPARE(desk.tell("result", {"again", "--wait"}).status, 1);
        desk.write("mended", "");
        desk.tell("steer", {"pause"});
        desk.tell("steer", {"retry", "again"});
        desk.tell("steer", {"drain", "a"});
        desk.tell("block", {"b", "f"});
        desk.tell("steer", {"strategy", "first-fit"});
        QCOMPARE(desk.tell("submit", {"--function", "f"}).out, "2\n");
        console.kill();
        console.waitForFinished();
        QCOMPARE(desk.tell("status", {"--json"}).json()["state"].toString(), "interrupted");

        QCOMPARE(runLine(desk, "resume s.signalbox --background").status, 0);
        QCOMPARE(desk.tell("result", {"2", "--wait"}).out, "c\n");
        QCOMPARE(desk.tell("result", {"again", "--wait"}).status, 0);
        const QJsonObject status = desk.tell("status", {"--json"}).json();
        QVERIFY(status["open"].toBool() && status["strategy"] == "first-fit");
        QCOMPARE(desk.tell("cancel", {"--all"}).status, 0);
        QVERIFY(eventually([&] { return !SessionWriter::isLocked(desk.session()); }));
    }

    void answersEachLineInOrder() {
        const Desk desk("name: open");
        LiveOptions options = desk.options();
        options.stayOpen = true;
        const RunHandlePtr run = launchLive(desk.scenario(), options);
        const fs::path socket = LiveRecord::read(desk.session(), 0).controlSocket();
        QVERIFY(eventually([&] { return livenessOf(desk.session()) == Liveness::Driven; }));
        QCOMPARE(fs::status(socket.parent_path()).permissions(), fs::perms::owner_all);
        QCOMPARE(fs::status(socket).permissions(), fs::perms::owner_read | fs::perms::owner_write);

        QLocalSocket client;
        client.connectToServer(socket.c_str());
        client.write("nonsense\n"
                     R"({"op": "submit", "tasks": [{"command": "true", "cpus": 1}, {"command": "true"}]})"
                     "\n"
                     R"({"op": "statos"})"
                     "\n"
                     R"({"op": "status", "version": 2})"
                     "\n"
                     R"({"op": "close"})"
                     "\n");
        for (const char* expected :
             {"not JSON", R"("ids":["1","2"])", "Did you mean 'status'", "version 1", R"("ok":true)"}) {
            QVERIFY(eventually([&] { return client.canReadLine(); }));
            const QByteArray answer = client.readLine();
            QVERIFY2(answer.contains(expected), answer);
        }
        QCOMPARE(ending(run)->totals.tasks.completed, 2U);
    }

    void parsesAnyLineOrRefusesIt() {
        const Desk desk("endpoints: [{name: a}, {name: b}]", numbered(3, "true"));
        const RunInputs inputs(desk.scenario(), Mode::Live);
        const std::vector<RunRequest> requests{
            request::CancelTask{TaskId(2)},
            request::RetryTask{TaskId(0)},
            request::SetBlocked{EndpointId(1), FunctionId(0), false},
            request::SetService{EndpointId(1), Service::Removed},
            request::BreakEndpoint{EndpointId(0), fromSeconds(5)},
            request::ChangeStrategy{"easy", {{"retries", "2"}}},
            request::AddEndpoint{desk.scenario().endpoints[0]},
            request::SubmitTasks{{desk.scenario().workload, {}}},
        };
        std::vector<std::string> lines{
            R"({"op":"submit","tasks":[{"id":"x","command":"true","after":"1","args":[1]}]})",
            R"({"op":"submit","text":"id,command\nx,true\n"})",
            R"({"op":"register","functions":[{"name":"f","cpus":2,"pickled":{"callable":"AAAA","path":["/"]}}]})",
            R"({"op":"withdraw","tasks":[1,"2"]})", R"({"op":"what-if","changes":[{"op":"cancel","tasks":[1,"2"]}]})"};
        TaskFinder finder;
        for (const RunRequest& request : requests) {
            lines.push_back(textOf(controlObject(request, inputs)));
            const ControlCall call = parseControlCall(QByteArray::fromStdString(lines.back()), inputs, finder);
            QCOMPARE(textOf(controlObject(std::get<control::Steer>(call).requests.at(0), inputs)), lines.back());
        }
        int accepted = 0;
        constexpr int tries = 5000;
        for (int seed = 0; seed < tries; ++seed) {
            Random random(seed, Purpose::Workload);
            QByteArray line = QByteArray::fromStdString(lines[random.below(lines.size())]);
            const auto anywhere = [&] { return static_cast<qsizetype>(random.below(line.size())); };
            line.replace(anywhere(), static_cast<qsizetype>(random.below(3)),
                         seed % 2 == 0 ? line.mid(anywhere(), 2) : QByteArray::number(seed % 11 - 2));
            try {
                const ControlCall call = parseControlCall(line, inputs, finder);
                ++accepted;
                for (const RunRequest& request : std::holds_alternative<control::Steer>(call)
                                                     ? std::get<control::Steer>(call).requests
                                                     : std::vector<RunRequest>()) {
                    const auto* cancel = std::get_if<request::CancelTask>(&request);
                    QVERIFY(cancel == nullptr || cancel->task.index() < inputs.taskCount());
                }
            } catch (const InputError& error) {
                QVERIFY(!error.cause().empty() && !error.remedy().empty());
            }
        }
        QVERIFY(accepted > 0 && accepted < tries);
    }
};

SIGNALBOX_SUITE(ControlTest)
#include "control_test.moc"
