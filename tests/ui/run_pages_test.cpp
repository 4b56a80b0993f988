// What a run's pages show: true figures, and only what applies, in the room that there is.

#include "core/formats/load.h"
#include "core/run/as_recorded.h"
#include "core/run/simulations.h"
#include "tests/ui/console.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/tables/column_fitter.h"
#include "ui/figures/tables/record_table.h"
#include "ui/pages/overview/headlines.h"
#include "ui/pages/overview/overview_cards.h"
#include "ui/widgets/text.h"

#include <QAbstractButton>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QSettings>

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

class RunPagesTest : public QObject {
    Q_OBJECT

    static Scenario scenarioFrom(const std::string& text) { return loadScenario({.scenarioText = text}).scenario; }

    static QString firstCardsOf(const Snapshot& run) {
        QStringList names;
        for (const std::size_t card : ui::cardsSuiting(run, true)) {
            const ui::OverviewCard& each = ui::overviewCards()[card];
            names << each.name + QString(each.make != nullptr && each.make(run).empty() ? " (empty)" : "");
        }
        return names.mid(0, 6).join(' ');
    }

    /// Two users' jobs of 4 CPUs and an hour, which take turns on n1. n2 has one job of 2 CPUs, which fails.
    static std::filesystem::path labExport(const Scratch& scratch) {
        std::string log =
            "JobID|JobName|User|Account|QOS|Partition|Submit|Start|End|State|ExitCode|NCPUS|ReqMem|Timelimit|NodeList\n"
            "9|check|bob|bio|normal|debug|2026-03-03T21:00:00|2026-03-03T21:00:00|2026-03-04T01:00:00|FAILED|3:0|2|1G|"
            "08:00:00|n2\n";
        const std::array hours{"03T21", "03T22", "03T23", "04T00", "04T01"};
        for (std::size_t job = 0; job < 4; ++job) {
            log += fmt::format("1{0}|a-simulation-with-a-long-name-{0}|{1}|physics|normal|main|2026-03-03T21:00:00|"
                               "2026-03-{2}:00:00|2026-03-{3}:00:00|COMPLETED|0:0|4|4G|01:00:00|n1\n",
                               job, job < 3 ? "ann" : "bob", hours.at(job), hours.at(job + 1));
        }
        scratch.write("lab/sacct.txt", log);
        scratch.write(
            "lab/slurm.conf",
            "SelectType=select/cons_tres\nNodeName=n1 CPUs=4 RealMemory=8192\nNodeName=n2 CPUs=8 RealMemory=8192\n"
            "PartitionName=main Nodes=n1 Default=YES\nPartitionName=debug Nodes=n2\n");
        return scratch.path("lab");
    }

    static void showRecorded(Console& console, const Scratch& scratch) {
        console.drop({labExport(scratch)});
        console.click("See What Happened");
        console.waitForState(RunState::Finished);
    }

    static void launch(Console& console, const Scratch& scratch, const std::string& tasks) {
        console.drop(
            {scratch.write("sweep.yaml", fmt::format("endpoints: [{{name: here, cpus: 4}}]\ntasks: {}", tasks))});
        console.waitForText("Read sweep.yaml");
        console.command(ui::Command::Launch);
        console.waitForText("really runs");
        console.click("Launch");
        console.waitForDialogsToClose();
    }

    static QString exportedReport(const Console& console, const std::filesystem::path& file) {
        console.type("File", ui::pathText(file));
        console.click("Export");
        console.waitForDialogsToClose();
        return ui::qs(readFile(file));
    }

private Q_SLOTS:
    void cleanup() { QSettings().clear(); }

    void aManagerReportsOnALogAndAQuestion() {
        play([] {
            const Scratch scratch;
            Console console;
            showRecorded(console, scratch);
            console.openTab("Usage");
            console.waitForText("The largest share went to user ann: 12.0 of 24.0 CPU hours");
            console.choose("Add up by", "By account");
            console.waitForText("account physics: 16.0 of 24.0 CPU hours");
            console.command(ui::Command::Export);
            console.type("title", "March <b>at the lab");
            const QString usage = exportedReport(console, scratch.path("march.html"));
            for (const char* words :
                 {"<h1>March &lt;b&gt;at the lab</h1>", "5 jobs of 2 users", "4 completed and 1 failed",
                  "12.0 of 24.0 CPU hours", "<td>physics</td>", "50% of the CPUs", "<svg"}) {
                QVERIFY2(usage.contains(words), words);
            }

            console.command(ui::Command::AskQuestion);
            console.click("Answer: More nodes");
            console.waitForText("would cut the mean wait");
            console.click("Export Report…");
            const QString answer = exportedReport(console, scratch.path("nodes.html"));
            const QString prose = answer.left(answer.indexOf("To reproduce it"));
            QVERIFY(prose.contains("more nodes like n1 do to the mean wait?"));
            QVERIFY(prose.contains("How far the replay is from the record"));
            QVERIFY(!prose.contains("endpoints.n1"));
        });
    }

    void theOverviewSuitsTheRun() {
        const auto cardsOf = [](const std::string& endpoint, const std::string& task, const std::string& more = "") {
            return firstCardsOf(
                *simulateToEnd(scenarioFrom(fmt::format("endpoints: [{{name: a, nodes: 2, {}}}]\ntasks: [{{duration: "
                                                        "9, time_limit: 20, matrix: {{n: 1..9}}, {}}}]\n{}",
                                                        endpoint, task, more)))
                     .snapshot);
        };
        QCOMPARE(cardsOf("cpus: 2", "cpus: 1"), "utilization queue endpoints accuracy end error");
        QCOMPARE(cardsOf("cpus: 2", "cpus: 1", "settings: {eta: off}"), "utilization queue endpoints times progress");
        QCOMPARE(cardsOf("cpus: 8, gpus: 1", "gpus: 1"), "utilization queue endpoints sizes accuracy end");
        QCOMPARE(cardsOf("cpus: 2, memory: 4G, far_memory: 4G", "memory: 1G"),
                 "utilization queue memory endpoints accuracy end");

        const Scratch scratch;
        const Scenario log = loadScenario({.scenario = labExport(scratch)}).scenario;
        QCOMPARE(firstCardsOf(*runAsRecorded(log).snapshot), "utilization queue users endpoints sizes times");
    }

    void cardsAgreeWithChartsAndCountTasksThatStillRun() {
        const RunHandlePtr run =
            startSimulation(scenarioFrom("strategy: fcfs\nendpoints: [{name: a, cpus: 29, memory: 1G}]\n"
                                         "tasks: [{duration: 10, memory: 1G}, {duration: 90, memory: 1G}]"));
        QVERIFY(run->waitUntilOver(std::chrono::minutes(2)));
        QCOMPARE(ui::headlinesOf(*run->snapshotAt(timeAt(50)), false)[3].detail, "longest 10 s");
        QCOMPARE(ui::headlinesOf(*run->snapshot(), true)[2].value, "3.4%");
        QCOMPARE(ui::utilizationChart(*run->snapshot()).note, "mean CPU 3.4%");
    }

    void chartsZoomTogetherEnlargeAndNeverOverlap() {
        play([] {
            const Scratch scratch;
            Console console;
            showRecorded(console, scratch);
            auto& queue = console.find<ui::ChartView>("queue");
            console.waitFor("the chart", [&] { return !queue.chart().empty(); });
            QTest::keyClick(&queue, Qt::Key_Plus);
            console.waitFor("a range", [&] { return console.context().range().has_value(); });
            console.waitFor("the others to follow", [&] {
                const std::optional<double> from = toSeconds(console.context().range()->from);
                return console.find<ui::ChartView>("utilization").chart().x.min == from && queue.chart().x.min == from;
            });
            QTest::keyClick(&queue, Qt::Key_Minus);
            QTest::keyClick(&queue, Qt::Key_Minus);
            console.waitFor("the whole run", [&] { return !console.context().range(); });

            QTest::keyClick(&queue, Qt::Key_Return);
            auto& large = console.find<ui::ChartView>("Waiting and running");
            QVERIFY(&large != &queue && large.width() > 2 * queue.width());
            console.click("Close");
            console.waitForDialogsToClose();

            console.window.resize(812, 500);
            QApplication::processEvents();
            QRegion taken;
            for (const QWidget* card : queue.parentWidget()->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
                if (card->isVisible()) {
                    QVERIFY(!taken.intersects(card->geometry()) &&
                            card->parentWidget()->rect().contains(card->geometry()));
                    taken += card->geometry();
                }
            }
            QVERIFY(!taken.isEmpty());
        });
    }

    void aLogsTablesFitAndShowWhatWasUsed() {
        play([] {
            const Scratch scratch;
            Console console;
            showRecorded(console, scratch);
            console.openTab("Nodes");
            QCOMPARE(console.cell("Endpoints", 0, "CPUs"), "mean 100% of 4");
            QCOMPARE(console.cell("Nodes", 1, "CPUs"), "mean 25% of 8");

            console.openTab("Jobs");
            auto& jobs = console.find<ui::RecordTable>("Tasks");
            console.type("Search", "debug");
            console.waitForText("1 of 5 jobs");
            QCOMPARE(console.cell("Tasks", 0, "Time limit"), "8 h");
            console.window.activateWindow();
            auto& search = console.find<QLineEdit>("Search");
            search.setFocus();
            console.waitFor("the focus", [&] { return search.hasFocus(); });
            QTest::keyClick(&search, Qt::Key_Down);
            console.waitForText("Job 9");
            QVERIFY(jobs.hasFocus());

            const auto& columns = jobs.records().spec().columns;
            const auto arrival =
                static_cast<int>(std::ranges::find(columns, "Arrival", &ui::RecordColumn::title) - columns.begin());
            console.window.resize(1000, 700);
            console.waitFor("the columns to fit",
                            [&] { return jobs.isColumnHidden(arrival) && jobs.horizontalScrollBar()->maximum() == 0; });
            QMenu& menu = *jobs.columns().menu();
            menu.popup({});
            const QList<QAction*> choices = menu.actions();
            (*std::ranges::find(choices, "Arrival", &QAction::text))->trigger();
            menu.close();
            QVERIFY(!jobs.isColumnHidden(arrival));
        });
    }

    void aTypoIsCorrectedInEveryTaskThatHadIt() {
        play([] {
            const Scratch scratch;
            Console console;
            launch(console, scratch, "[{command: 'echo fine'}, {command: 'ehco one'}, {command: 'ehco two'}]");
            console.waitForState(RunState::Finished);
            QCOMPARE(firstCardsOf(console.snapshot()).left(26), "utilization queue progress");
            console.openTab("Log");
            console.choose("Show only", "Errors");
            console.waitFor("both failures", [&] { return console.rowCount("Log") == 2; });

            console.openTab("Tasks");
            QCOMPARE(console.cell("Tasks", 1, "Command") + ' ' + console.cell("Tasks", 1, "Exit code"), "ehco one 127");
            console.clickRow("Tasks", 1);
            console.click("Show Output in a Window");
            console.waitFor("the output",
                            [&] { return console.find<QPlainTextEdit>("Output").toPlainText().contains("not found"); });
            console.click("Close");
            console.command(ui::Command::EditAndRetry);
            console.type("Command", "echo one");
            QVERIFY(console.find<QAbstractButton>("Change the others too").text().contains("1 other task"));
            console.click("Launch…");
            console.waitForText("really runs 2 tasks");
            console.click("Launch");
            console.waitForText("Live run #2 has finished: 2 completed.");
            console.openTab("Results");
            console.waitFor("the output", [&] {
                return console.rowCount("Results") == 3 && console.cell("Results", 2, "output") == "two";
            });
        });
    }

    void aTypoIsCorrectedWhileTheRunGoesOn() {
        play([] {
            const Scratch scratch;
            Console console;
            const std::string flag = scratch.path("flag").string();
            launch(
                console, scratch,
                fmt::format("[{{command: 'tuoch {0}'}}, {{command: 'until test -e {0}; do sleep 0.05; done'}}]", flag));
            console.waitFor("the failure",
                            [&] { return console.context().run().latest() && console.tasks().failed == 1; });
            console.openTab("Tasks");
            console.clickRow("Tasks", 0);
            console.click("Edit and Retry");
            console.type("Command", "touch " + ui::qs(flag));
            console.click("Run");
            console.waitForText("has finished: 2 completed, 1 failed.");
        });
    }
};

SIGNALBOX_SUITE(RunPagesTest)
#include "run_pages_test.moc"
