// The product's main job, from opening files to the exported report.

#include "core/formats/demos.h"
#include "core/run/simulations.h"
#include "tests/ui/console.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/text.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QTableView>

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

class FirstRunTest : public QObject {
    Q_OBJECT

    static constexpr int taskCount = 120;

    /// One task in twenty exceeds its limit, and the last is too wide for any machine.
    static std::string trace() {
        std::string text = "id,function,arrival,duration,cpus,time_limit\n";
        for (int task = 1; task <= taskCount; ++task) {
            text += fmt::format("t{},{},{},{},{},{}\n", task, task % 3 == 0 ? "align" : "sort", task * 10,
                                40 + task % 7 * 10, task == taskCount ? 64 : 1 + task % 2, task % 20 == 7 ? 30 : 200);
        }
        return text;
    }

    static std::array<ui::Chart, 3> chartsOf(const Console& console) {
        return {console.find<ui::ChartView>("utilization").chart(), console.find<ui::ChartView>("queue").chart(),
                console.find<ui::ChartView>("accuracy").chart()};
    }

    static void expectTotalsOnScreen(const Console& console) {
        console.openTab("Overview");
        QCOMPARE(console.text("headline0"), "113");
        QCOMPARE(console.find("Tasks by state").accessibleDescription(), "113 completed, 6 failed, 1 rejected");
        console.openTab("Tasks");
        QCOMPARE(console.rowCount("Tasks"), taskCount);
        console.choose("Show only", "Did not complete");
        console.waitForText("7 of 120 tasks");
        console.openTab("Endpoints");
        QCOMPARE(console.cell("Endpoints", 0, "Done").toInt() + console.cell("Endpoints", 1, "Done").toInt(), 113);
    }

    static std::string exported(const Console& console, const std::filesystem::path& file) {
        console.click("Export");
        console.type("file", ui::pathText(file));
        console.click("Export");
        console.waitForText("Exported " + ui::pathText(file));
        return readFile(file);
    }

private Q_SLOTS:
    void loadsRunsReopensAndExports() {
        play([] {
            const Scratch folder;
            std::filesystem::path session;
            std::array<ui::Chart, 3> charts;
            Totals totals;
            {
                const Console console;
                console.click("Endpoints");
                console.pickFile(folder.write("lab.yaml", "endpoints: [{name: lab, cpus: 4}, {name: spare, cpus: 4}]"));
                console.waitForText("Read lab.yaml");
                console.click("Trace");
                console.pickFile(folder.write("tasks.csv", trace()));
                console.waitForText("1 task can never run. It is task t120");
                console.choose("Strategy", "easy");
                console.choose("Speed", "1×");
                console.click("Simulate");

                console.click("Pause");
                console.waitForState(RunState::Paused);
                QCOMPARE(console.text("mode"), "SIMULATED");
                console.stepUntil(3);
                QCOMPARE(console.context().run().status().state, RunState::Paused);
                QCOMPARE(console.text("headline0"), QString::number(console.tasks().completed));
                console.waitFor("the charts",
                                [&] { return std::ranges::none_of(chartsOf(console), &ui::Chart::empty); });
                const std::size_t earlyPoints = chartsOf(console)[1].series.front().points.size();

                console.choose("Speed", "Fastest");
                console.click("Resume");
                console.waitForState(RunState::Finished);
                console.waitFor("the last frame", [&] {
                    return std::ranges::all_of(chartsOf(console) | std::views::take(2),
                                               [&](const ui::Chart& chart) {
                                                   return chart.x.max == toSeconds(console.snapshot().now);
                                               }) &&
                           chartsOf(console)[2] == ui::predictedVsActualChart(console.snapshot());
                });
                charts = chartsOf(console);
                QVERIFY(charts[1].series.front().points.size() > earlyPoints);
                totals = console.snapshot().totals;
                QCOMPARE(console.snapshot().strategy, "easy");
                QVERIFY(totals == simulateToEnd(console.context().scenario()).snapshot->totals);
                QVERIFY(console.context().run().status().info.command.contains("--trace " +
                                                                               folder.path("tasks.csv").string()));
                expectTotalsOnScreen(console);
                session = console.context().sessionFile();
            }

            const Console console;
            console.click(ui::pathText(session.stem()));
            console.waitForState(RunState::Finished);
            QVERIFY(console.snapshot().totals == totals);
            console.waitFor("the same charts", [&] { return chartsOf(console) == charts; });
            expectTotalsOnScreen(console);

            const QJsonObject json =
                QJsonDocument::fromJson(QByteArray::fromStdString(exported(console, folder.path("run.json")))).object();
            QCOMPARE(json["tasks"]["completed"].toInt(), 113);
            QCOMPARE(json["tasks"]["failed"].toInt(), 6);
            COMPARE_NEAR(json["makespan_s"].toDouble(), *totals.makespan, 1e-3);
            const QString csv = ui::qs(exported(console, folder.path("run.csv")));
            QCOMPARE(csv.count(",completed,"), 113);
            const QString html = ui::qs(exported(console, folder.path("run.html")));
            QVERIFY(html.contains("<svg") && html.contains("113"));
        });
    }

    void oneClickGivesAMovingDemo() {
        play([] {
            const Console console;
            const Demo& demo =
                *std::ranges::find_if(allDemos(), [](const Demo& each) { return !each.live && each.race.empty(); });
            console.click(ui::qs(demo.title));
            console.waitForText(ui::qs(demo.watchFor));
            console.openTab("Overview");
            console.waitFor("a task to complete", [&] { return console.text("headline0") != "0"; });
            QCOMPARE(console.context().run().status().speed, demo.speed);
            console.click("Stop");
            console.waitForState(RunState::Stopped);
        });
    }

    void badFilesChangeNothing() {
        play([] {
            const Scratch folder;
            Console console;
            console.drop({folder.write("tasks.csv", "id,duration\na,10\nb,20\n"),
                          folder.write("lab.yaml", "endpoints: [{name: lab, cpus: 4}]")});
            console.waitForText("Ready to simulate");
            const Scenario before = console.context().scenario();
            QCOMPARE(before.endpoints.front().declared.name, "lab");

            console.drop({folder.write("more.csv", "id,duration\nc,5\n"),
                          folder.write("bad.yaml", "endpoints:\n  - name: x\n    cpus: many\n")});
            console.waitForText("bad.yaml, line 3");
            console.click("OK");
            console.drop({folder.write("broken.signalbox", std::string("SQLite format 3\0 and nothing more", 33))});
            console.waitForText("broken.signalbox");
            console.click("OK");
            QCOMPARE(console.context().scenario().workload, before.workload);
            QVERIFY(console.context().scenario().endpoints == before.endpoints);
        });
    }
};

SIGNALBOX_SUITE(FirstRunTest)
#include "first_run_test.moc"
