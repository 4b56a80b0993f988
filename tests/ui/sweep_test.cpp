// The form for a sweep, and what the window shows of one.

#include "tests/ui/console.h"
#include "ui/widgets/text.h"

#include <QHeaderView>
#include <QPlainTextEdit>
#include <QTableView>

using namespace signalbox;
using namespace signalbox::test;

class SweepFormTest : public QObject {
    Q_OBJECT

    static void expectPreview(const Console& console, const QStringList& commands) {
        console.waitFor("the commands " + commands.join("; "), [&] {
            return console.find<QPlainTextEdit>("The first commands").toPlainText() == commands.join('\n');
        });
    }

    static QString columnOf(const Console& console, const QString& table, const QString& title) {
        QStringList cells;
        for (int row = 0; row < console.rowCount(table); ++row) {
            cells << console.cell(table, row, title);
        }
        return cells.join(' ');
    }

    static int sectionOf(const Console& console, const QString& table, const QString& title) {
        const QAbstractItemModel& model = *console.find<QTableView>(table).model();
        for (int section = 0; section < model.columnCount(); ++section) {
            if (model.headerData(section, Qt::Horizontal) == title) {
                return section;
            }
        }
        return -1;
    }

    static void expectColumn(const Console& console, const QString& table, const QString& title, const QString& cells) {
        console.waitFor(title + " to hold " + cells, [&] {
            return sectionOf(console, table, title) >= 0 && columnOf(console, table, title) == cells;
        });
    }

    static void sortBy(const Console& console, const QString& table, const QString& title) {
        QHeaderView& header = *console.find<QTableView>(table).horizontalHeader();
        const QPoint place(header.sectionViewportPosition(sectionOf(console, table, title)) + 12, 8);
        QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, place);
    }

private Q_SLOTS:
    void previewsEachKindOfParameter() {
        play([] {
            const Scratch scratch;
            const std::filesystem::path folder = scratch.path("odd [1]");
            std::filesystem::create_directory(folder);
            for (const std::string name : {"b c.csv", "a.csv", "other.txt"}) {
                scratch.write("odd [1]/" + name, "");
            }
            scratch.write("odd [1]/rates", "0.5\r\n\n2\r\n");
            const Console console;
            console.click("Run a sweep");
            console.type("Start in", ui::pathText(folder));
            console.type("Command", "fit {.}");
            console.choose("Kind of parameter 1", "Files");
            console.type("Values of parameter 1", "*.csv");
            expectPreview(console, {"fit a", "fit 'b c'"});

            console.click("Add Parameter");
            console.type("Name of parameter 2", "rate");
            console.choose("Kind of parameter 2", "Lines of a file");
            console.type("Values of parameter 2", "rates");
            console.waitForText("4 tasks. ▲ The command does not use {rate}");
            console.type("Command", "fit {rate}");
            expectPreview(console, {"fit 0.5 a.csv", "fit 2 a.csv", "fit 0.5 'b c.csv'", "fit 2 'b c.csv'"});
            console.click("Parameter 2 is in step");
            expectPreview(console, {"fit 0.5 a.csv", "fit 2 'b c.csv'"});

            console.click("Remove parameter 1");
            console.choose("Kind of parameter 1", "List or range");
            console.type("Values of parameter 1", "x\\, y , 9..10");
            expectPreview(console, {"fit 'x, y'", "fit 9", "fit 10"});
            console.type("Values of parameter 1", "1..500000");
            console.waitForText("500,000 tasks.");
            QVERIFY(console.find<QPlainTextEdit>("The first commands")
                        .toPlainText()
                        .endsWith("fit 20\n… and 499,980 more"));
        });
    }

    void saysWhatIsWrongInPlace() {
        play([] {
            const Scratch folder;
            const Console console;
            console.command(ui::Command::Sweep);
            console.type("Start in", ui::pathText(folder.path()));
            console.type("Command", "echo");
            console.type("Values of parameter 1", "*.csv");
            const auto refused = [&](const QString& box, const QString& text, const QString& why) {
                console.type(box, text);
                console.waitForText(why);
                QVERIFY(!console.text("sweepSummary").contains(" --"));
                console.type(box, "");
                console.waitForText("1 task.");
            };
            refused("Memory", "lots", "lots");
            refused("Time limit", "5", "'5' is not valid for 'Time limit'");
            refused("Retries", "-1", "'-1' is not valid for 'Retries'");
            refused("GPUs", "1", "The tasks ask for GPUs, and there are none");
            refused("Start in", ui::pathText(folder.path("gone")), "There is no folder");
            console.type("Start in", ui::pathText(folder.path()));
            console.choose("Kind of parameter 1", "Files");
            console.waitForText("Parameter {1}: no file matches '*.csv'");
            console.choose("Kind of parameter 1", "Lines of a file");
            console.waitForText("cannot be read");
            console.choose("Run on", "SSH hosts");
            console.waitForText("No host is named");
            console.choose("Run on", "The set-up's endpoints");
            console.waitForText("The set-up has no endpoints");
            expectPreview(console, {});
        });
    }

    void asksBeforeItContactsAHost() {
        play([] {
            const Console console;
            console.command(ui::Command::Sweep);
            console.type("Command", "hostname");
            const auto consentText = [&] {
                console.click("Launch…");
                const QString text = console.find<QPlainTextEdit>("What will be run and contacted").toPlainText();
                console.click("Cancel");
                return text;
            };
            console.choose("Run on", "Slurm, in pilot jobs");
            console.type("Partition", "short");
            console.type("Login host", "me@127.0.0.1");
            console.type("Account", "physics");
            const QString slurm = consentText();
            QVERIFY2(slurm.contains("me@127.0.0.1") && slurm.contains("physics") && slurm.contains("pilot"),
                     qPrintable(slurm));

            console.choose("Run on", "SSH hosts");
            console.type("Hosts", "127.0.0.[1-2], me@127.0.0.3");
            const QString ssh = consentText();
            QVERIFY2(ssh.contains("127.0.0.2") && ssh.contains("me@127.0.0.3"), qPrintable(ssh));
            QVERIFY(!console.context().run().handle());
            QVERIFY(console.context().scenario().endpoints.empty());
        });
    }

    void runsAndGathersResultsOverReruns() {
        play([] {
            const Scratch folder;
            const Console console;
            console.command(ui::Command::Sweep);
            console.type("Start in", ui::pathText(folder.path()));
            console.type("Command",
                         "echo x{nodes} >> tries; test -e mended -o {nodes} -lt 10 || { echo '<b>too many' >&2; "
                         "exit 3; }; expr 100 - {nodes}");
            console.type("Name of parameter 1", "nodes");
            console.type("Values of parameter 1", "10, 2, 30, 1");
            console.type("Retries", "1");
            console.type("Tasks at once", "3");
            console.click("Launch…");
            console.waitForText("really runs 4 tasks");
            console.click("Launch");
            console.waitForDialogsToClose();
            console.waitForText("Live run #1 has finished: 2 completed, 2 failed.");
            console.waitForText("WAS LIVE");
            QVERIFY(console.window.windowTitle().startsWith("WAS LIVE"));
            QCOMPARE(std::ranges::count(readFile(folder.path("tries")), '\n'), 6);
            QCOMPARE(console.snapshot().inputs.catalog().totalResources().cpus, Cpus::of(3));

            console.openTab("Tasks");
            expectColumn(console, "Tasks", "{nodes}", "10 2 30 1");
            sortBy(console, "Tasks", "{nodes}");
            expectColumn(console, "Tasks", "{nodes}", "1 2 10 30");
            console.clickRow("Tasks", 3);
            console.waitForText("{nodes}\n30");

            console.click("See the Results");
            expectColumn(console, "Results", "output", " 98  99");
            QCOMPARE(console.rowCount("Failures by cause"), 1);
            QCOMPARE(console.find<QAbstractItemView>("Failures by cause").model()->index(0, 0).data(),
                     "2 tasks failed with exit status 3: <b>too many");
            console.clickRow("Failures by cause", 0);
            expectColumn(console, "Results", "nodes", "10 30");

            folder.write("mended", "");
            console.click("Rerun Failed");
            console.waitForText("really runs 2 tasks");
            console.click("Launch");
            console.waitForText("Live run #2 has finished: 2 completed.");
            expectColumn(console, "Results", "output", "90 98 70 99");
            console.waitForText("over runs #1, #2.");
            QVERIFY(!console.screenText().contains("did not complete"));
            sortBy(console, "Results", "nodes");
            expectColumn(console, "Results", "output", "99 98 90 70");
            console.type("Search", "x30");
            expectColumn(console, "Results", "nodes", "30");

            console.click("Export Results");
            console.pickFile(folder.path("all.csv"));
            console.waitForText("Exported");
            const std::string table = readFile(folder.path("all.csv"));
            QVERIFY(table.starts_with("id,nodes,command,state,"));
            QCOMPARE(std::ranges::count(table, '\n'), 5);
        });
    }

    void aMatrixHasItsColumnsOnlyWhileItIsShown() {
        play([] {
            const Scratch folder;
            Console console;
            const auto simulate = [&](const std::string& name, const std::string& text) {
                console.drop({folder.write(name, text)});
                console.waitForText("Read " + ui::qs(name));
                console.choose("Speed", "Fastest");
                console.command(ui::Command::Simulate);
            };
            simulate("grid.yaml", "endpoints: [{name: lab, cpus: 4}]\n"
                                  "tasks: [{command: 'fit {model} {seed}', duration: 1, "
                                  "matrix: {model: [cnn, gan], seed: [1, 2]}}]");
            console.waitForText("run #1 has finished");
            console.openTab("Tasks");
            expectColumn(console, "Tasks", "{model}", "cnn cnn gan gan");
            console.type("Search", "gan");
            expectColumn(console, "Tasks", "{seed}", "1 2");
            console.clickRow("Tasks", 1);
            console.waitForText("Command\nfit gan 2");

            simulate("plain.yaml", "endpoints: [{name: lab, cpus: 4}]\ntasks: [{duration: 1}]");
            console.waitForText("run #2 has finished");
            console.openTab("Tasks");
            QCOMPARE(sectionOf(console, "Tasks", "{seed}"), -1);
            QCOMPARE(sectionOf(console, "Tasks", "Function"), 2);
        });
    }
};

SIGNALBOX_SUITE(SweepFormTest)
#include "sweep_test.moc"
