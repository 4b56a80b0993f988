// What the forms show and hide, the editor of a rule, and the set-up's own table and verdicts.

#include "core/run/preparation.h"
#include "core/strategy/rule/rank_rule.h"
#include "core/strategy/strategies.h"
#include "tests/ui/console.h"
#include "ui/pages/common/setup.h"
#include "ui/widgets/forms/strategy_form.h"
#include "ui/widgets/text.h"

#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPointer>
#include <QTableView>

using namespace signalbox;
using namespace signalbox::test;

class FormsTest : public QObject {
    Q_OBJECT

    static bool shows(const Console& console, const char* key) {
        return std::ranges::any_of(console.window.findChildren<QWidget*>(key), &QWidget::isVisible);
    }

    static void editCell(const Console& console, int row, const QString& title, const QString& text) {
        auto& table = console.find<QTableView>("Tasks of the set-up");
        int column = 0;
        while (table.model()->headerData(column, Qt::Horizontal) != title) {
            ++column;
        }
        const QPoint place = table.visualRect(table.model()->index(row, column)).center();
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, place);
        QTest::mouseDClick(table.viewport(), Qt::LeftButton, {}, place);
        const QPointer editor = qobject_cast<QLineEdit*>(table.indexWidget(table.currentIndex()));
        QVERIFY(editor);
        editor->setText(text);
        QTest::keyClick(editor, Qt::Key_Return);
        console.waitFor("the editor to close", [&] { return !editor || !editor->isVisible(); });
    }

    static std::filesystem::path writeLog(const Scratch& folder, const char* name) {
        return folder.write(
            name, "JobID|User|Partition|Cluster|Submit|Start|End|State|NCPUS|Timelimit\n"
                  "1|ann|main|east|2026-03-01T10:00:00|2026-03-01T10:00:00|2026-03-01T10:10:00|COMPLETED|8|01:00:00\n"
                  "2|bob|main|west|2026-03-01T10:01:00|2026-03-01T10:10:00|2026-03-01T10:15:00|COMPLETED|1|01:00:00\n");
    }

private Q_SLOTS:
    void everyFieldHasALabelInWordsAndAHeading() {
        for (const auto& fields : {ui::fieldsFor(endpointFields()), ui::fieldsFor(functionFields()),
                                   ui::fieldsFor(knownSettings(), "Settings")}) {
            for (const ui::FormField& field : fields) {
                QVERIFY2(field.title.front().isUpper() && !field.title.contains('_') && !field.section.isEmpty(),
                         field.key.c_str());
            }
        }
    }

    void anEndpointShowsTheFieldsOfItsBackEndAndLosesNone() {
        play([] {
            const Console console;
            console.command(ui::Command::EditEndpoints);
            console.click("Add Endpoint");
            console.waitForText("How it is reached");
            QVERIFY(!shows(console, "hosts") && !shows(console, "account") && !shows(console, "id"));
            console.choose("Back end", "slurm");
            console.type("Account", "physics");
            QVERIFY(shows(console, "login") && shows(console, "qos") && !shows(console, "hosts"));

            console.choose("Back end", "ssh");
            QVERIFY(shows(console, "hosts") && !shows(console, "login") && !shows(console, "qos"));
            QCOMPARE(console.find<QLineEdit>("Account").text(), "physics");
            console.type("Hosts", "lab1");
            QCOMPARE(console.context().scenario().endpoints.at(0).declared.access.field("account"), "physics");
            console.click("showAll");
            QVERIFY(shows(console, "qos") && shows(console, "far_memory"));
        });
    }

    void theTasksAndTheStrategyDecideWhatApplies() {
        play([] {
            const Scratch folder;
            Console console({.file = folder.write("timed.csv", "duration\n10\n")});
            console.waitForText("Ready to simulate");
            console.command(ui::Command::EditStrategy);
            QVERIFY(shows(console, "noise") && !shows(console, "kill_grace") && !shows(console, "backup_delay"));
            console.type("Backups of a task", "1");
            QVERIFY(shows(console, "backup_delay"));

            console.command(ui::Command::EditFunctions);
            QVERIFY(!shows(console, "far.min_ratio") && !shows(console, "outputs"));
            console.choose("Strategy", "far-optimal");
            QVERIFY(shows(console, "far.min_ratio") && !shows(console, "training.mode"));

            console.choose("Strategy", "fcfs");
            console.drop({folder.write("commands.csv", "command\ntrue\n")});
            console.waitForText("Ready to launch");
            console.command(ui::Command::EditStrategy);
            QVERIFY(!shows(console, "noise") && shows(console, "kill_grace"));
        });
    }

    void strategiesAreListedByFamilyWithTheirSummaries() {
        ui::StrategyBox box;
        box.show();
        box.showPopup();
        QCOMPARE(box.count(), std::ssize(allStrategies()));
        const int line = box.fontMetrics().height();
        std::string family;
        for (int row = 0; const StrategyRow& strategy : allStrategies()) {
            QVERIFY(box.itemData(row, Qt::AccessibleDescriptionRole)
                        .toString()
                        .startsWith(ui::qs(strategy.summary).left(20)));
            const bool headed = std::exchange(family, strategy.family) != strategy.family;
            QVERIFY(box.view()->sizeHintForRow(row++) >= (headed ? 2 : 1) * line);
        }
        QVERIFY(box.view()->width() > 40 * line);
    }

    void aRuleIsCheckedAsItIsTypedAndABadOneNeverRuns() {
        play([] {
            const Scratch folder;
            const Console console({.file = folder.write("tasks.csv", "duration\n10\n20\n")});
            console.waitForText("Ready to simulate");
            console.choose("Strategy", "rule");
            console.command(ui::Command::EditStrategy);
            for (const RankVariable& variable : rankVariables()) {
                QVERIFY(console.screenText().contains(ui::qs(variable.meaning), Qt::CaseInsensitive));
            }
            const RankPreset& preset = rankPresets().back();
            console.choose("Presets", ui::qs(preset.title));
            QCOMPARE(console.context().scenario().settings.at("rank"), std::string(preset.expression));

            auto& box = console.find<QLineEdit>("rank");
            box.selectAll();
            QTest::keyClicks(&box, "limit * cpsu");
            QVERIFY(console.text("ruleVerdict").startsWith("✗ At character 9"));
            QCOMPARE(box.property("faultyText"), "cpsu");

            console.type("rank", "limit * cpsu");
            console.waitForText("In the setting rank, at character 9");
            console.openTab("Overview");
            console.command(ui::Command::Simulate);
            console.click("OK");
            QCOMPARE(console.rowCount("Runs"), 0);

            console.command(ui::Command::EditStrategy);
            box.setFocus();
            box.setText("limit * ");
            console.click("cpus");
            QVERIFY(console.text("ruleVerdict").startsWith("✓"));
            console.click("Simulate");
            console.waitForText("SIMULATED");
            QCOMPARE(console.snapshot().inputs.scenario().settings.at("rank"), "limit * cpus");
        });
    }

    void whatIfNeitherForecastsNorAppliesABadRule() {
        play([] {
            const Scratch folder;
            const Console console({.file = folder.write("tasks.csv", "duration\n10d\n")});
            console.choose("Speed", "1×");
            console.click("Simulate");
            console.command(ui::Command::ChangeStrategy);
            console.choose("Strategy", "rule");
            console.type("rank", "(wait");
            console.waitForText("There is no forecast.");
            console.click("Apply");
            console.click("Cancel");
            QCOMPARE(console.snapshot().strategy, "auto");
        });
    }

    void aCellOfTheSetUpCanBeEdited() {
        play([] {
            const Scratch folder;
            const Console console({.file = folder.write("tasks.csv", "duration,command\n10,ehco a\n20,echo b\n")});
            const Scenario& scenario = console.context().scenario();
            console.waitForText("Ready to simulate or launch");
            editCell(console, 0, "Command", "echo a");
            editCell(console, 1, "Duration", "2m");
            editCell(console, 1, "Memory", "plenty");
            QVERIFY(console.text("editNote").startsWith("✗"));
            QCOMPARE(scenario.workload->rows().front().command->text, "echo a");
            QCOMPARE(scenario.workload->functions[scenario.workload->rows().front().function], "echo");
            QCOMPARE(toSeconds(scenario.workload->rows().back().truth.duration), 120);
            console.waitFor("the new value",
                            [&] { return console.cell("Tasks of the set-up", 1, "Duration") == "2 min"; });
            QVERIFY(console.context().setup().draft().trace.empty()); // So that saving writes the edited tasks.
            console.context().setup().history().undo();
            QCOMPARE(toSeconds(scenario.workload->rows().back().truth.duration), 20);
        });
    }

    void anEditedLogIsNoLongerARecord() {
        play([] {
            const Scratch folder;
            const Console console({.file = writeLog(folder, "log.txt")});
            console.waitForText("Ready to simulate");
            QVERIFY(console.context().action(ui::Command::ShowRecorded)->isEnabled());
            editCell(console, 1, "CPUs", "2");
            QVERIFY(console.text("editNote").contains("differs from the log"));
            QVERIFY(!console.context().action(ui::Command::ShowRecorded)->isEnabled());
        });
    }

    void openedEndpointsAreNotCalledMissingNorJobsThatCannotRunReady() {
        play([] {
            const Scratch folder;
            Console console({.file = folder.write("lab.yaml", "endpoints: [{name: main, cpus: 4}]")});
            console.waitForText("Read lab.yaml");
            console.drop({writeLog(folder, "log.txt")});
            console.waitForText("1 job can never run");
            QVERIFY(!console.screenText().contains("Ready"));
            QVERIFY(!ui::describeNotes(console.context().setup().draft().notes).contains("No endpoints were given"));
        });
    }

    void theSettingsSayHowALogIsReadAgain() {
        const Scratch folder;
        const std::filesystem::path log = writeLog(folder, "log.txt");
        ui::Draft draft;
        ui::loadInto(draft, {.trace = log});
        QVERIFY(ui::describeNotes(draft.notes).contains("Name one as Cluster in the settings"));
        draft.scenario.settings = {{"cluster", "west"}, {"time_zone", "Asia/Tokyo"}};
        ui::loadInto(draft, {.trace = log});
        QCOMPARE(draft.scenario.workload->size(), 1U);
        QCOMPARE(draft.scenario.workload->origin->zone, "Asia/Tokyo");
        QVERIFY(draft.command(Mode::Simulated).contains("cluster=west"));
        ui::loadInto(draft, {.trace = writeLog(folder, "other.txt")});
        QCOMPARE(draft.scenario.workload->size(), 2U);

        const std::filesystem::path exported = writeLog(folder, "export/sacct.txt").parent_path();
        ui::loadInto(draft, {.scenario = exported});
        draft.scenario.settings["time_zone"] = "Europe/Berlin";
        ui::loadInto(draft, {.scenario = exported});
        QCOMPARE(draft.scenario.workload->origin->zone, "Europe/Berlin");
    }

    void aRecordedRunIsNamedAfterItsLogAndCanBeSimulatedAfterReopening() {
        play([] {
            const Scratch folder;
            std::filesystem::path session;
            {
                const Console console({.file = writeLog(folder, "march.txt")});
                console.click("See What Happened");
                console.waitForState(RunState::Finished);
                QCOMPARE(console.context().run().status().info.name, "march");
                QCOMPARE(console.context().action(ui::Command::EditTasks)->text(), "&Jobs");
                QCOMPARE(console.context().action(ui::Command::DrainEndpoint)->text(), "&Drain Nodes");
                session = console.context().sessionFile();
            }
            const Console console({.file = session});
            console.choose("Speed", "Fastest");
            console.click("Simulate");
            console.waitForText("Simulated run #2 has finished: 2 completed");
        });
    }

    void aDialogIsTallEnoughForItsText() {
        play([] {
            const Scratch folder;
            const Console console({.file = folder.write("tasks.csv", "duration\n10\n")});
            console.command(ui::Command::ReshapeTasks);
            console.type("Load factor", "a value that is refused with a message of several lines");
            for (const QLabel* label : console.find("Load factor").window()->findChildren<QLabel*>()) {
                QTRY_VERIFY2(!label->isVisible() || label->height() >= label->heightForWidth(label->width()),
                             qPrintable(label->text()));
            }
        });
    }

    void pasteCommandsTakesThePasteKeyAtOnce() {
        play([] {
            const Console console;
            QApplication::clipboard()->setText("echo a\necho b");
            console.command(ui::Command::PasteTasks);
            QWidget* dialog = console.find("Commands or task table").window();
            dialog->activateWindow();
            console.waitFor("the focus", [&] { return dialog->isActiveWindow(); });
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_V, Qt::ControlModifier);
            console.click("Use These Tasks");
            console.waitForDialogsToClose();
            QCOMPARE(console.context().scenario().workload->size(), 2U);
        });
    }
};

SIGNALBOX_SUITE(FormsTest)
#include "forms_test.moc"
