// An operator's path through a run that is going on, and through the saved runs afterwards.

#include "core/store/session_reader.h"
#include "tests/ui/console.h"
#include "ui/widgets/text.h"

#include <QInputDialog>
#include <QPushButton>
#include <QSlider>

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

class OperatorTest : public QObject {
    Q_OBJECT

    /// Forty tasks of a minute, all there at the start, on a fast endpoint and a slow one.
    static std::filesystem::path scenario(const Scratch& folder, std::string_view strategy) {
        std::string tasks = "id,function,duration,time_limit,after\n";
        for (int task = 1; task <= 40; ++task) {
            tasks += fmt::format("t{},render,60,300,{}\n", task, task == 40 ? "t39" : "");
        }
        folder.write("tasks.csv", tasks);
        return folder.write("night.yaml",
                            fmt::format("strategy: {}\ntrace: tasks.csv\nendpoints:\n"
                                        "  - {{name: fast, cpus: 2, speed: 2}}\n  - {{name: slow, cpus: 2}}\n",
                                        strategy));
    }

    static void startAndStepUntil(const Console& console, std::size_t completed) {
        console.choose("Speed", "1×");
        console.click("Simulate");
        console.click("Pause");
        console.waitForState(RunState::Paused);
        console.stepUntil(completed);
    }

    static void runToTheEnd(const Console& console) {
        console.choose("Speed", "Fastest");
        console.click("Resume");
        console.waitForState(RunState::Finished);
    }

    static void inspect(const Console& console, const QString& task) {
        console.command(ui::Command::Find);
        console.type("Search", task);
        console.waitForText("1 of 40 tasks");
        console.waitFor("its row", [&] { return console.cell("Tasks", 0, "Task") == task; });
        console.clickRow("Tasks", 0);
        QCOMPARE(console.text("inspected"), "Task " + task);
    }

private Q_SLOTS:
    void explainsCancelsAndRetriesTasks() {
        play([] {
            const Scratch folder;
            const Console console({.file = scenario(folder, "smallest-eta")});
            startAndStepUntil(console, 8);
            inspect(console, "t40");
            QVERIFY(console.text("why").contains("t39"));
            QVERIFY(!console.text("unblock").isEmpty());

            inspect(console, "t30");
            console.click("Cancel");
            console.waitForText("Cancelled");
            console.click("Retry");
            console.waitForText("Waiting; arrived");
            runToTheEnd(console);
            QCOMPARE(console.tasks().completed, 40U);

            QCOMPARE(console.text("inspected"), "Task t30");
            QVERIFY(!console.text("whyHere").isEmpty());
            const QString bars = console.find("Predicted time on each candidate").accessibleDescription();
            QVERIFY2(bars.contains("fast: cold start") && bars.contains("slow: cold start"), qPrintable(bars));
        });
    }

    void cancelsAllThatAreListed() {
        play([] {
            const Scratch folder;
            const Console console({.file = scenario(folder, "fcfs")});
            startAndStepUntil(console, 1);
            console.openTab("Tasks");
            console.type("Search", "T2 REND");
            console.waitForText("11 of 40 tasks");
            console.command(ui::Command::CancelListed);
            console.click("Cancel 10 tasks");
            console.waitFor("the cancellations", [&] { return console.tasks().cancelled == 10; });
            runToTheEnd(console);
            console.command(ui::Command::RerunFailed);
            console.waitForText("run #2 has finished: 10 completed.");
        });
    }

    void drainsBlocksAndBreaksEndpoints() {
        play([] {
            const Scratch folder;
            const Console console({.file = scenario(folder, "fcfs")});
            startAndStepUntil(console, 1);
            console.openTab("Endpoints");
            console.clickRow("Endpoints", 1);
            console.waitForText("Nodes of slow");
            const auto waitForSlow = [&](const QString& column, const QString& text) {
                console.waitFor(text, [&] { return console.cell("Endpoints", 1, column) == text; });
            };
            console.click("Drain");
            waitForSlow("State", "draining");
            console.click("Reopen");
            waitForSlow("State", "busy");

            console.click("Block");
            console.clickRow("Blocked functions", 0);
            QTest::keyClick(&console.find("Blocked functions"), Qt::Key_Space);
            console.click("Apply");
            waitForSlow("Blocked for", "render");

            console.clickRow("Endpoints", 0);
            console.click("Break");
            console.type("for", "10m");
            console.click("Break It");
            console.waitForDialogsToClose();
            runToTheEnd(console);
            QCOMPARE(console.tasks().completed, 40U);
            QCOMPARE(console.snapshot().outages.size(), 1U);
            QCOMPARE(console.cell("Endpoints", 1, "Done"), "2");
            QVERIFY(!console.text("whyIdle").isEmpty());

            console.openTab("Log");
            const int all = console.rowCount("Log");
            console.choose("Show only", "Warnings and errors");
            console.choose("On endpoint", "fast");
            console.waitFor("the filter", [&] { return console.rowCount("Log") < all; });
            console.waitFor("its rows", [&] { return console.cell("Log", 0, "Endpoint") == "fast"; });
            QVERIFY(console.cell("Log", 0, "Level") != "info");
        });
    }

    void forecastsAChangeAndAppliesIt() {
        play([] {
            const Scratch folder;
            const Console console({.file = scenario(folder, "fcfs")});
            startAndStepUntil(console, 8);
            console.click("What If");
            console.openTab("Lose Endpoint");
            console.waitForText(" later.");
            console.openTab("Add Endpoint");
            console.type("nodes", "0");
            console.waitForText("✗");
            console.type("nodes", "4");
            console.waitForText(" sooner.");
            QCOMPARE(console.snapshot().endpoints.size(), 2U);
            console.click("Apply");
            console.waitFor("the endpoint", [&] { return console.snapshot().endpoints.size() == 3; });

            console.command(ui::Command::ChangeStrategy);
            console.choose("Strategy", "easy");
            console.click("Apply");
            console.command(ui::Command::AddTasks);
            console.type("Commands or task table", "id,function,duration,after\nextra,render,10,t40");
            console.click("Apply");
            console.waitForDialogsToClose();
            runToTheEnd(console);
            QCOMPARE(console.snapshot().strategy, "easy");
            QCOMPARE(console.tasks().completed, 41U);
            QVERIFY(console.snapshot()[EndpointId(2)].succeeded > 0);
        });
    }

    void allPagesFollowTheCursor() {
        play([] {
            const Scratch folder;
            const Console console({.file = scenario(folder, "fcfs")});
            startAndStepUntil(console, 0);
            runToTheEnd(console);
            QTest::mouseClick(&console.find<QSlider>("Time cursor"), Qt::LeftButton);
            const Time cursor = console.context().cursor().value();
            COMPARE_NEAR(toSeconds(cursor), toSeconds(console.snapshot().now) / 2, 5);
            const auto doneThen = std::ranges::count_if(console.snapshot().tasks,
                                                        [&](const TaskRecord& task) { return task.finish <= cursor; });
            console.waitFor("the past", [&] { return console.text("headline0") == QString::number(doneThen); });
            console.waitForText("AS IT WAS AT");
            console.openTab("Tasks");
            console.choose("Show only", "Completed");
            console.waitForText(QString("%1 of 40 tasks").arg(doneThen));
            console.openTab("Endpoints");
            QCOMPARE(console.cell("Endpoints", 0, "Running"), "2");

            console.click("Replay");
            console.waitFor("the replay to end", [&] { return !console.context().cursor(); });
            QCOMPARE(console.cell("Endpoints", 0, "Running"), "0");
        });
    }

    void keepsTheListOfRuns() {
        play([] {
            const Scratch folder;
            const Console console({.file = scenario(folder, "fcfs")});
            startAndStepUntil(console, 0);
            runToTheEnd(console);
            const Totals first = console.snapshot().totals;
            console.command(ui::Command::RunAgain);
            console.waitForText("run #2 has finished");
            console.waitForState(RunState::Finished);
            QVERIFY(console.snapshot().totals == first);

            for (const auto& [command, text] :
                 {std::pair{ui::Command::RenameRun, "Tuesday"}, {ui::Command::AnnotateRun, "With\ncare"}}) {
                console.command(command);
                QPushButton& save = console.find<QPushButton>("Save");
                static_cast<QInputDialog*>(save.window())->setTextValue(text);
                console.click("Save");
            }
            console.waitFor("the notes", [&] { return console.context().run().status().info.notes == "With\ncare"; });
            QVERIFY(console.window.windowTitle().contains("Tuesday"));

            console.clickRow("Runs", 1);
            console.waitForText("#1  fcfs, finished");
            console.command(ui::Command::DeleteRun);
            console.click("Delete");
            console.waitFor("one run", [&] { return console.rowCount("Runs") == 1; });
            console.clickRow("Runs", 0);
            console.command(ui::Command::SaveSession);
            console.pickFile(folder.path("copy.signalbox"));
            console.waitForText("Saved a copy");
            const std::vector<SavedRun> runs = SessionReader(folder.path("copy.signalbox")).runs();
            QCOMPARE(runs.size(), 1U);
            QCOMPARE(runs.front().info.name, "Tuesday");
            QCOMPARE(runs.front().info.notes, "With\ncare");
        });
    }
};

SIGNALBOX_SUITE(OperatorTest)
#include "operator_test.moc"
