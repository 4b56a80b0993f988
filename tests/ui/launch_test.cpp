// Real commands, launched from the window.

#include "core/live/live.h"
#include "tests/ui/console.h"
#include "ui/widgets/text.h"

#include <QPlainTextEdit>

using namespace signalbox;
using namespace signalbox::test;

class LaunchTest : public QObject {
    Q_OBJECT

    static QString quoted(const std::filesystem::path& path) { return "'" + ui::pathText(path) + "'"; }

    static void paste(const Console& console, const QStringList& commands) {
        console.click("Paste commands");
        console.type("Commands or task table", commands.join('\n'));
        console.click("Use These Tasks");
        console.waitForText("Ready to launch");
    }

    static void launch(const Console& console) {
        console.click("Launch");
        console.waitForText("This is not a simulation");
        console.click("Launch");
        console.waitForDialogsToClose();
    }

    /// Two commands that each note their start in NAME.started and then wait for the file "go", or the folder's end.
    static void launchHeldTasks(const Console& console, const Scratch& folder) {
        QStringList commands;
        for (const std::string name : {"a", "b"}) {
            commands << QString("echo x >> %1; while [ -d %2 ] && [ ! -e %3 ]; do sleep 0.05; done")
                            .arg(quoted(folder.path(name + ".started")), quoted(folder.path()),
                                 quoted(folder.path("go")));
        }
        paste(console, commands);
        launch(console);
        console.waitFor("a task to start", [&] { return std::filesystem::exists(folder.path("a.started")); });
    }

    static void finishHeldTasks(const Console& console, const Scratch& folder) {
        folder.write("go", "");
        console.waitForState(RunState::Finished);
        QCOMPARE(console.tasks().completed, 2U);
        QCOMPARE(readFile(folder.path("a.started")) + readFile(folder.path("b.started")), "x\nx\n");
    }

private Q_SLOTS:
    void runsTwoHundredCommandsAndRerunsTheFailed() {
        play([] {
            const Scratch folder;
            const std::filesystem::path ran = folder.path("ran");
            QStringList commands;
            for (int task = 1; task <= 200; ++task) {
                commands << QString("echo %1 >> %2; echo '<b>task %1</b>'").arg(task).arg(quoted(ran)) +
                                (task % 10 == 0 ? "; test -e " + quoted(folder.path("mended")) + " || exit 3"
                                                : QString());
            }
            const Console console;
            paste(console, commands);
            console.click("Launch");
            QVERIFY(console.find<QPlainTextEdit>("What will be run and contacted")
                        .toPlainText()
                        .contains(commands.front()));
            console.click("Cancel");
            console.waitForDialogsToClose();
            QVERIFY(!console.context().run().handle());
            QVERIFY(!std::filesystem::exists(ran));

            launch(console);
            QVERIFY(console.text("mode").endsWith("LIVE"));
            console.waitForText("Live run #1 has finished: 180 completed, 20 failed.");
            console.waitForState(RunState::Finished);
            QCOMPARE(console.text("headline0"), "180");
            QCOMPARE(std::ranges::count(readFile(ran), '\n'), 200);

            console.openTab("Tasks");
            console.choose("Show only", "Failed");
            console.waitForText("20 of 200 tasks");
            console.clickRow("Tasks", 0);
            QCOMPARE(console.text("inspected"), "Task 10");
            console.waitForText("Exit code\n3");
            console.waitFor("the output",
                            [&] { return console.find<QPlainTextEdit>("Output").toPlainText() == "<b>task 10</b>"; });

            folder.write("mended", "");
            console.click("Rerun Failed…");
            console.waitForText("really runs 20 tasks");
            console.click("Launch");
            console.waitForText("Live run #2 has finished: 20 completed.");
            QCOMPARE(std::ranges::count(readFile(ran), '\n'), 220);

            console.command(ui::Command::Rehearse);
            console.waitForText("Simulated run #3 has finished: 200 completed.");
            QCOMPARE(std::ranges::count(readFile(ran), '\n'), 220);

            console.command(ui::Command::OverlayRun);
            console.choose("Other run", "#1 auto (live)");
            console.waitForText("#3 rehearsal (simulated)");
            console.find("Export…");
            console.click("Close");

            console.clickRow("Runs", 2);
            console.waitForText("#1  ");
            console.command(ui::Command::ReplayAsTrace);
            console.waitForText("with their measured times");
            console.choose("Speed", "Fastest");
            console.command(ui::Command::Simulate);
            console.waitForText("Simulated run #4 has finished: 200 completed.");
        });
    }

    void anInterruptedRunComesBackPaused() {
        play([] {
            const Scratch folder;
            std::filesystem::path session;
            {
                const Console console;
                launchHeldTasks(console, folder);
                session = console.context().sessionFile();
            }
            const Console console({.file = session});
            console.waitForText("This live run was interrupted.");
            console.waitForState(RunState::Paused);
            console.click("Resume");
            finishHeldTasks(console, folder);
        });
    }

    void closingCanKeepTheRunGoing() {
        play([] {
            const Scratch folder;
            std::filesystem::path session;
            {
                Console console;
                launchHeldTasks(console, folder);
                session = console.context().sessionFile();
                QVERIFY(!console.window.close());
                console.click("Keep It Going");
                console.waitFor("the window to close", [&] { return !console.window.isVisible(); });
            }
            Console console;
            console.waitFor("the background run", [&] { return livenessOf(session) == Liveness::Driven; });
            console.drop({session});
            console.waitForText("Another process is running this live run");
            finishHeldTasks(console, folder);
        });
    }

    void closingCanStopTheTasks() {
        play([] {
            const Scratch folder;
            Console console;
            launchHeldTasks(console, folder);
            QVERIFY(!console.window.close());
            console.click("Cancel");
            QVERIFY(console.window.isVisible());
            console.window.close();
            console.click("Stop Its Tasks");
            console.waitFor("the window to close", [&] { return !console.window.isVisible(); });
            console.waitForState(RunState::Stopped);
            QCOMPARE(console.tasks().cancelled, 2U);
        });
    }

    void testsAnEndpointOnlyWithConsent() {
        play([] {
            const Scratch folder;
            const Console console;
            console.command(ui::Command::EditEndpoints);
            console.click("Add Endpoint");
            console.type("setup", "touch " + quoted(folder.path("set-up-ran")));
            console.click("Test");
            QVERIFY(
                console.find<QPlainTextEdit>("What will be run and contacted").toPlainText().contains("set-up-ran"));
            QVERIFY(!std::filesystem::exists(folder.path("set-up-ran")));
            console.click("Test Endpoint");
            console.waitForText("It is ready to run tasks");
        });
    }
};

SIGNALBOX_SUITE(LaunchTest)
#include "launch_test.moc"
