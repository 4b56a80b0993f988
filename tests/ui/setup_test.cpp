// A set-up made without files.

#include "core/backends/scripts/command_template.h"
#include "core/formats/load.h"
#include "tests/ui/console.h"
#include "ui/pages/common/setup.h"

#include <QLineEdit>
#include <QPlainTextEdit>

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

class SetupTest : public QObject {
    Q_OBJECT

    static void press(Console& console, const char* keys) {
        console.window.activateWindow();
        console.waitFor("the focus", [&] { return console.window.isActiveWindow(); });
        console.find("pages").setFocus();
        QTest::keySequence(&console.window, QKeySequence(keys));
    }

private Q_SLOTS:
    void validatesAndUndoesEdits() {
        play([] {
            Console console;
            const Scenario& scenario = console.context().scenario();
            console.command(ui::Command::EditEndpoints);
            console.click("Add Endpoint");
            console.type("name", "lab");
            console.type("memory", "32 GiB");
            QCOMPARE(scenario.endpoints.at(0).declared.perNode.memory, mebibytes(32 * 1024));

            console.type("memory", "plenty");
            console.waitForText("✗");
            QCOMPARE(console.find<QLineEdit>("memory").text(), "plenty");
            QCOMPARE(scenario.endpoints.at(0).declared.perNode.memory, mebibytes(32 * 1024));

            console.click("Duplicate");
            QCOMPARE(scenario.endpoints.at(1).declared.name, "lab-2");
            QVERIFY(!console.screenText().contains("✗"));
            console.type("name", "lab");
            console.waitForText("That name is taken");
            console.click("Remove");
            QCOMPARE(scenario.endpoints.size(), 1U);

            press(console, "Ctrl+Z");
            QCOMPARE(scenario.endpoints.size(), 2U);
            press(console, "Ctrl+Z");
            press(console, "Ctrl+Z");
            QVERIFY(scenario.endpoints.at(0).declared.perNode.memory.isUnlimited());
            QCOMPARE(console.find<QLineEdit>("memory").text(), "");
            QVERIFY(!console.window.close());
            console.waitForText("edits that have been neither saved nor run");
            console.click("Cancel");
            press(console, "Ctrl+Y");
            QCOMPARE(scenario.endpoints.at(0).declared.perNode.memory, mebibytes(32 * 1024));
        });
    }

    void makesTheSettingsFormFromTheStrategy() {
        play([] {
            const Console console;
            const Settings& settings = console.context().scenario().settings;
            console.choose("Strategy", "multifactor");
            console.command(ui::Command::EditStrategy);
            console.waitForText("Settings of multifactor");
            console.type("retries", "-1");
            console.waitForText("not a valid value of the setting retries");
            QVERIFY(settings.empty());
            console.type("retries", "2");
            console.choose("predictor", "input-length");
            console.type("seed", "7");
            QVERIFY(settings == Settings({{"predictor", "input-length"}, {"retries", "2"}}));
            QCOMPARE(console.context().scenario().seed, 7U);
            console.type("retries", "");
            QVERIFY(!settings.contains("retries"));
        });
    }

    void aRunTakesWhatIsStillBeingTyped() {
        play([] {
            const Scratch folder;
            const Console console({.file = folder.write("tasks.csv", "duration\n10\n")});
            console.waitForText("Ready to simulate");
            console.command(ui::Command::EditStrategy);
            auto& retries = console.find<QLineEdit>("retries");
            retries.setFocus();
            QTest::keyClicks(&retries, "3x");
            console.click("Simulate");
            console.waitForText("not a valid value");
            QTest::keyClick(&retries, Qt::Key_Backspace);
            console.click("Simulate");
            console.waitForText("SIMULATED");
            QCOMPARE(console.rowCount("Runs"), 1);
            QCOMPARE(console.snapshot().inputs.scenario().settings.at("retries"), "3");
        });
    }

    void generatesCutsAndSaves() {
        play([] {
            const Scratch folder;
            const Console console;
            const Scenario& scenario = console.context().scenario();
            console.click("Generate a workload");
            console.type("count", "lots");
            console.click("Generate");
            console.waitForText("not a valid value");
            console.type("count", "60");
            console.choose("arrivals", "regular");
            console.click("Generate");
            console.waitForText("Ready to simulate");
            QCOMPARE(console.rowCount("Tasks of the set-up"), 60);

            console.click("Scale or Cut");
            console.type("from", "2h");
            console.click("Apply");
            console.find("problem");
            console.type("from", "");
            console.type("to", "29.5m");
            console.type("load", "2");
            console.click("Apply");
            console.waitForDialogsToClose();
            QCOMPARE(scenario.workload->size(), 30U);
            COMPARE_NEAR(
                toSeconds(scenario.workload->rows().back().arrival - scenario.workload->rows().front().arrival),
                29 * 30, 15);

            console.command(ui::Command::EditFunctions);
            console.type("slo", "5m");
            QCOMPARE(scenario.functions.size(), 1U);
            console.click("Save Scenario");
            console.pickFile(folder.path("made"));
            console.waitForText("Saved the set-up");
            const Scenario saved = loadScenario({.scenario = folder.path("made.yaml")}).scenario;
            QCOMPARE(saved.workload->size(), 30U);
            QVERIFY(saved.functions == scenario.functions);
            QVERIFY(saved.endpoints == scenario.endpoints);
        });
    }

    void aTraceKeepsChosenEndpointsButNotADemosOwn() {
        const Scratch folder;
        const std::filesystem::path trace = folder.write("tasks.csv", "duration\n10\n");
        ui::Draft draft;
        ui::loadInto(draft, {.endpoints = folder.write("my lab.yaml", "endpoints: [{name: lab, cpus: 4}]")});
        ui::loadInto(draft, {.trace = trace});
        QCOMPARE(draft.scenarioFor(Mode::Live).endpoints.at(0).declared.name, "lab");
        draft.scenario.settings["retries"] = "2";
        QCOMPARE(draft.command(Mode::Live),
                 fmt::format("signalbox run --endpoints '{}' --trace {} --seed 1 --set {} --live",
                             folder.path("my lab.yaml").string(), trace.string(), shellQuote("retries=2")));

        draft = ui::Draft::ofDemo("tour", draft.scenario, {});
        ui::loadInto(draft, {.trace = trace});
        QVERIFY(draft.endpointsAssumed);
        QVERIFY(draft.scenario.settings.empty());
    }

    void countsSkippedRows() {
        play([] {
            const Scratch folder;
            const std::string job = " 0 0 10 1 -1 -1 1 20 -1 1 1 1 1 1 1 -1 -1\n";
            const Console console(
                {.file = folder.write("log.swf", "; MaxProcs: 8\n1" + job + "2" + job +
                                                     "3 0 0 -1 -1 -1 -1 -1 20 -1 5 1 1 1 1 1 -1 -1\n")});
            console.waitForText("1 row was skipped");
            console.click("Details");
            QVERIFY(console.find<QPlainTextEdit>("Notes on the Files").toPlainText().contains("log.swf:4"));
            console.click("Close");
            console.command(ui::Command::ShowRecorded);
            console.waitForState(RunState::Finished);
            QCOMPARE(console.text("mode"), "RECORDED");
            QCOMPARE(console.tasks().completed, 2U);
        });
    }
};

SIGNALBOX_SUITE(SetupTest)
#include "setup_test.moc"
