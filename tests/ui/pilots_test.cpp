// Pilots in the window.

#include "tests/remote/cluster.h"
#include "tests/ui/console.h"
#include "ui/widgets/text.h"

#include <QLineEdit>
#include <QPlainTextEdit>

using namespace signalbox;
using namespace signalbox::test;

class PilotPagesTest : public QObject {
    Q_OBJECT

    static void expectCell(const Console& console, const QString& table, const QString& column, const QString& text) {
        console.waitFor(column + " to be " + text,
                        [&] { return console.rowCount(table) > 0 && console.cell(table, 0, column) == text; });
    }

private Q_SLOTS:
    void theEndpointsPageFollowsTheCursorAndTheRange() {
        play([] {
            const Scratch folder;
            Console console;
            console.drop({folder.write("hpc.yaml", "endpoints: [{name: hpc, backend: slurm, cpus: 4, launch_time: 2m, "
                                                   "pilot: {time: 30m, max: 3}}]\n"
                                                   "tasks: [{duration: 10m}]")});
            console.waitForText("Read hpc.yaml");
            console.choose("Speed", "Fastest");
            console.command(ui::Command::Simulate);
            console.waitForState(RunState::Finished);
            console.openTab("Endpoints");
            expectCell(console, "Pilots", "State", "released");
            QCOMPARE(console.rowCount("Pilots"), 1);
            QCOMPARE(console.cell("Pilots", 0, "Tasks"), "1");

            console.context().setCursor(timeAt(60));
            expectCell(console, "Pilots", "State", "pending");
            expectCell(console, "Endpoints", "CPUs", "no pilot running");
            console.context().setCursor(timeAt(420));
            expectCell(console, "Pilots", "Time left", "25 min");
            expectCell(console, "Endpoints", "CPUs", "1 of 4");

            console.context().setCursor(std::nullopt);
            console.context().setRange(TimeRange{timeAt(180), timeAt(600)});
            expectCell(console, "Pilots", "Time left", "22 min");
            expectCell(console, "Endpoints", "CPUs", "mean 25% of its pilots'");
            console.clickRow("Endpoints", 0);
            console.waitForText("Pilots of hpc");
            console.waitForText("up to 3 at once, each of 1 node for 30 min");
        });
    }

    void followsASweepsPilotThroughARealSlurm() {
        REQUIRE_SLURM();
        play([] {
            const Cluster cluster;
            const Scratch folder;
            const std::string blocker = cluster.run(
                "sbatch", {"--parsable", "--nodes=2", "--exclusive", "--output=/dev/null", "--wrap=sleep 600"});
            Console console;
            console.drop({folder.write("hpc.yaml", "endpoints: [{name: hpc, " + cluster.fields() + ", pilot: true}]")});
            console.waitForText("Read hpc.yaml");
            console.command(ui::Command::Sweep);
            console.choose("Run on", "The set-up's endpoints");
            console.type("Start in", ui::pathText(folder.path()));
            console.type("Command", "echo began {}; while [ -d \"$PWD\" ] && [ ! -e go ]; do sleep 0.1; done");
            console.type("Values of parameter 1", "1..2");
            console.click("Launch…");
            console.click("Launch");
            console.waitForDialogsToClose();

            console.openTab("Endpoints");
            expectCell(console, "Pilots", "State", "pending");
            console.waitFor("Slurm's reason",
                            [&] { return console.cell("Pilots", 0, "Details").startsWith("Slurm's reason: "); });
            QCOMPARE(console.cell("Pilots", 0, "Slurm job"),
                     ui::qs(cluster.run("squeue", {"-h", "-t", "PD", "-o", "%i"})));
            cluster.run("scancel", {ui::qs(blocker)});
            expectCell(console, "Pilots", "Tasks", "2");
            QVERIFY(console.cell("Pilots", 0, "Details").startsWith("On n"));
            console.openTab("Tasks");
            console.clickRow("Tasks", 1);
            console.waitFor("the running task's output",
                            [&] { return console.find<QPlainTextEdit>("Output").toPlainText() == "began 2"; });

            folder.write("go", "");
            console.waitForState(RunState::Finished);
            console.openTab("Endpoints");
            expectCell(console, "Pilots", "State", "released");
        });
    }

    void theFormOffersPilotsOnlyToABatchSystem() {
        play([] {
            const Console console;
            console.command(ui::Command::EditEndpoints);
            console.click("Add Endpoint");
            console.find("backend");
            QVERIFY(!console.window.findChild<QLineEdit*>("pilot")->isVisible());
            console.choose("backend", "slurm");
            console.type("pilot", "{time: 20m, max: 2}");
            QCOMPARE(console.context().scenario().endpoints.front().declared.access.pilot->max, 2U);
            console.choose("backend", "ssh");
            console.type("pilot", "");
            QVERIFY(!console.window.findChild<QLineEdit*>("pilot")->isVisible());
        });
    }

    void theDemoTellsItsWholeStory() {
        play([] {
            const Console console;
            console.click("demo:pilots");
            console.waitForState(RunState::Running);
            console.choose("Speed", "Fastest");
            console.waitForState(RunState::Finished);
            const Snapshot& run = console.snapshot();
            QCOMPARE(console.tasks().completed, console.tasks().total);
            QVERIFY(std::ranges::count(run.pilots, PilotEnd::TimeLimit, &PilotRecord::end) > 0);
            QVERIFY(std::ranges::count(run.pilots, PilotEnd::Released, &PilotRecord::end) > 0);
            QVERIFY(run.pilots.size() * 20 < run.tasks.size());
        });
    }
};

SIGNALBOX_SUITE(PilotPagesTest)
#include "pilots_test.moc"
