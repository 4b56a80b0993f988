// The list of sessions, and a Python program's calls in one.

#include "core/live/live.h"
#include "core/live/sweep.h"
#include "tests/ui/console.h"
#include "ui/widgets/text.h"

#include <QPlainTextEdit>
#include <QProcess>
#include <QStandardPaths>

using namespace signalbox;
using namespace signalbox::test;

class SessionListTest : public QObject {
    Q_OBJECT

    static RunHandlePtr launch(const std::string& command, const Scratch& folder) {
        return launchLive(sweepScenario({.command = command}, {.endpoints = endpointsAt({})}),
                          {.record = {.command = "signalbox each " + command}, .startFolder = folder.path()});
    }

    /// A session whose run is over, and that was last changed so many days ago.
    static std::filesystem::path finishedSession(const std::string& command, const Scratch& folder, int days) {
        RunHandlePtr run = launch(command, folder);
        run->waitUntilOver(std::chrono::minutes(2));
        const std::filesystem::path session = run->status().session;
        run.reset();
        std::filesystem::last_write_time(session,
                                         std::filesystem::file_time_type::clock::now() - std::chrono::days(days));
        return session;
    }

    static int rowWith(const Console& console, const QString& command) {
        int found = -1;
        console.waitFor("a row with " + command, [&] {
            for (int row = 0; row < console.rowCount("Sessions"); ++row) {
                found = console.cell("Sessions", row, "Command or name").endsWith(command) ? row : found;
            }
            return found >= 0;
        });
        return found;
    }

private Q_SLOTS:
    void listsOpensAndPrunes() {
        play([] {
            const Scratch folder;
            const RunHandlePtr going = launch("while [ -d \"$PWD\" ] && [ ! -e go ]; do sleep 0.05; done", folder);
            const std::filesystem::path old = finishedSession("echo old", folder, 400);
            const std::filesystem::path opened = finishedSession("echo opened", folder, 500);
            const std::filesystem::path recent = finishedSession("false recent", folder, 3);
            const Console console;
            console.click("All sessions");
            QCOMPARE(console.cell("Sessions", rowWith(console, "done"), "State"), "going");
            QCOMPARE(rowWith(console, "done"), 0);
            QCOMPARE(console.cell("Sessions", rowWith(console, "recent"), "Tasks"), "0 of 1, 1 failed");
            QCOMPARE(console.cell("Sessions", rowWith(console, "recent"), "Folder"), ui::pathText(folder.path()));
            console.clickRow("Sessions", rowWith(console, "opened"));
            console.click("Open");
            console.openTab("Results");
            console.waitFor("the result", [&] {
                return console.rowCount("Results") == 1 && console.cell("Results", 0, "output") == "opened";
            });

            console.command(ui::Command::ListSessions);
            rowWith(console, "old");
            console.click("Delete Old Sessions…");
            console.waitForText("Delete 1 session, with what");
            console.click("Cancel");
            QVERIFY(std::filesystem::exists(old));
            console.click("Delete Old Sessions…");
            console.click("Delete 1 Session");
            console.waitForText("Deleted 1 session");
            QVERIFY(!std::filesystem::exists(old) && !std::filesystem::exists(old.string() + ".files"));
            QVERIFY(std::filesystem::exists(opened) && std::filesystem::exists(recent));
            folder.write("go", "");
            QVERIFY(going->waitUntilOver(std::chrono::minutes(2)));
        });
    }

    void showsACallsValueOrExceptionAsText() {
        QProcess python;
        python.start("python3", {"-c", "import base64, cloudpickle, math, sys\n"
                                       "print('%d.%d' % sys.version_info[:2])\n"
                                       "for it in math.sqrt, ((6.25,), {}), ((-1,), {}):\n"
                                       "    print(base64.b64encode(cloudpickle.dumps(it)).decode())\n"
                                       "print(cloudpickle.__path__[0] + '/..')"});
        if (!python.waitForFinished(120'000) || python.exitCode() != 0) {
            QSKIP("It needs Python with cloudpickle.");
        }
        const QByteArrayList lines = python.readAllStandardOutput().split('\n');
        play([&] {
            const auto calls = std::make_shared<Workload>();
            for (const QByteArray& call : {lines[2], lines[3]}) {
                const QByteArray args = "{\"call\": \"" + call + "\"}";
                calls->add({.function = calls->functions.intern("sqrt"),
                            .detail = std::make_shared<TaskDetail>(TaskDetail{.args = args.toStdString()})});
            }
            const PickledFunction pickled{.callable = lines[1].toStdString(),
                                          .interpreter = QStandardPaths::findExecutable("python3").toStdString(),
                                          .path = {lines[4].toStdString()},
                                          .version = lines[0].toStdString()};
            RunHandlePtr run = launchLive({.endpoints = endpointsAt({}),
                                           .functions = {{.declared = {.name = "sqrt", .pickled = pickled}}},
                                           .workload = calls});
            QVERIFY(run->waitUntilOver(std::chrono::minutes(2)));
            const std::filesystem::path session = std::exchange(run, nullptr)->status().session;

            const Console console({.file = session});
            console.openTab("Results");
            console.waitFor("the value", [&] {
                return console.rowCount("Results") == 2 && console.cell("Results", 0, "value") == "2.5";
            });
            QVERIFY(console.cell("Results", 1, "error").contains("ValueError"));
            const auto output = [&] { return console.find<QPlainTextEdit>("Output").toPlainText(); };
            console.clickRow("Results", 0);
            console.waitFor("the value in the inspector", [&] { return output() == "[returned]\n2.5"; });
            QVERIFY(!console.screenText().contains(lines[2].left(12)));
            console.clickRow("Results", 1);
            console.waitFor("the exception",
                            [&] { return output().startsWith("[raised]") && output().contains("ValueError"); });
        });
    }
};

SIGNALBOX_SUITE(SessionListTest)
#include "sessions_test.moc"
