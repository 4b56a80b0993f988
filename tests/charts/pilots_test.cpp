// Pilots on the Timeline, in tables and in reports, from a run that is written as events.

#include "core/analysis/analysis.h"
#include "core/analysis/cut.h"
#include "core/formats/load.h"
#include "tests/support/suite.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/pages/timeline/task_readout.h"
#include "ui/pages/timeline/timeline_view.h"
#include "ui/reports/reports.h"

using namespace signalbox;
using namespace signalbox::ui;

class PilotFiguresTest : public QObject {
    Q_OBJECT

    /// Two berths of one node with 4 CPUs, over 100 s.
    ///   job 71  queues until 20 and reaches its time limit at 60, which evicts the only task, of 2 CPUs, begun at 30
    ///   job 72  is submitted at 50 to the other berth, starts at 80 and may run until 120; the task runs again in it
    ///   job 73  is submitted at 70, and still waits
    static SnapshotPtr story() {
        Analysis analysis(RunInputs(
            loadScenario({.scenarioText = "endpoints: [{name: hpc, backend: slurm, cpus: 4, pilot: {max: 2}}]\n"
                                          "tasks: [{cpus: 2, duration: 1h}]"})
                .scenario,
            Mode::Live));
        const EndpointId hpc(0);
        const TaskId task(0);
        const auto at = [&](double seconds, auto what) {
            analysis.add(std::array{Event{timeAt(seconds), std::move(what)}});
        };
        const auto run = [&](double seconds, AttemptId attempt, std::size_t node) {
            Allocation allocation;
            allocation.shares.push_back({.node = NodeId(node), .held = {.cpus = Cpus::of(2)}});
            at(seconds, AttemptBound{.attempt = attempt, .endpoint = hpc});
            at(seconds, AttemptSent{attempt, allocation});
            at(seconds, AttemptStarted{attempt});
        };
        using enum PilotPhase;
        const BerthId first(0);
        const BerthId second(1);
        at(0, EndpointChanged{hpc, Health::Alive});
        at(0, TaskArrived{task});
        at(0, PilotChanged{hpc, first, Pending, BatchJobId(71)});
        at(20, PilotChanged{.endpoint = hpc, .berth = first, .phase = Running, .until = timeAt(60), .message = "n07"});
        run(30, {task, 1}, 0);
        at(50, PilotChanged{hpc, second, Pending, BatchJobId(72)});
        at(60, AttemptEnded{{task, 1}, Exit::Evicted});
        at(60, PilotChanged{.endpoint = hpc, .berth = first, .phase = Ended, .end = PilotEnd::TimeLimit});
        at(70, PilotChanged{hpc, first, Pending, BatchJobId(73)});
        at(80,
           PilotChanged{.endpoint = hpc, .berth = second, .phase = Running, .until = timeAt(120), .message = "n09"});
        run(80, {task, 2}, 1);
        at(100, PilotChanged{.endpoint = hpc, .berth = first, .message = "<b>Priority</b>"});
        return analysis.snapshot();
    }

    static QString cells(const TableSpec& table, const Snapshot& run, std::size_t record,
                         std::initializer_list<std::string_view> titles) {
        QStringList texts;
        for (const std::string_view title : titles) {
            texts << std::ranges::find(table.columns, title, &RecordColumn::title)->text(run, record);
        }
        return texts.join('|');
    }

    static QString pilotRow(const Snapshot& run, std::size_t pilot) {
        return cells(pilotTable(), run, pilot,
                     {"Slurm job", "State", "Queued", "Ran", "Time left", "Tasks", "Details"});
    }

private Q_SLOTS:
    void theTableTellsOfEach() {
        const SnapshotPtr run = story();
        QCOMPARE(pilotRow(*run, 0), "71|time limit|20 s|40 s||1|On n07.");
        QCOMPARE(pilotRow(*run, 1), "72|running|30 s|20 s|20 s|1|On n09.");
        QCOMPARE(pilotRow(*run, 2), "73|pending|30 s|||0|Slurm's reason: <b>Priority</b>.");
        QCOMPARE(orderRows(*run, 3, {.key = pilotTable().order}, false).records, (std::vector<std::uint32_t>{1, 2, 0}));
    }

    void onlyRunningPilotsCountAsCapacity() {
        const SnapshotPtr run = story();
        QCOMPARE(cells(endpointTable(), *run, 0, {"CPUs"}), "2 of 4");
        QCOMPARE(cells(nodeTable(), *run, 0, {"CPUs"}), "no pilot running");
        QCOMPARE(cells(nodeTable(), *run, 1, {"CPUs"}), "2 of 4");
        // 2 CPUs for 30 s and 20 s, of 4 for 40 s and 20 s.
        QCOMPARE(endpointLoadChart(*run).series.front().points.front().x(), 100.0 / 240);
    }

    void aRangeHasThemAsItEnded() {
        const SnapshotPtr early = cutTo(*story(), {timeAt(10), timeAt(25)});
        QCOMPARE(early->pilots.size(), 1U);
        QCOMPARE(pilotRow(*early, 0), "71|running|20 s|5 s|35 s|0|On n07.");
        QCOMPARE(cells(endpointTable(), *early, 0, {"CPUs"}), "mean 0% of its pilots'");

        const SnapshotPtr between = cutTo(*story(), {timeAt(62), timeAt(68)});
        QCOMPARE(between->pilots.size(), 1U);
        QCOMPARE(pilotRow(*between, 0), "72|pending|18 s|||0|");
        QCOMPARE(cells(endpointTable(), *between, 0, {"State", "CPUs"}), "pending|no pilot ran");

        const SnapshotPtr busy = cutTo(*story(), {timeAt(30), timeAt(60)});
        QCOMPARE(busy->totals.utilization.cpu, 0.5);
        QCOMPARE(cells(nodeTable(), *busy, 0, {"CPUs"}), "mean 50% of its pilots'");
    }

    void theTimelineDrawsAndExplainsThem() {
        applyTheme(ThemeChoice::Light);
        TimelineView view;
        view.resize(900, 400);
        view.setRun(story());
        const TimelinePicture& picture = view.picture();
        const auto pointAt = [&](double seconds, double row) {
            return QPointF(picture.x.pixel(seconds), picture.y.pixel(row)).toPoint();
        };
        const auto readoutOf = [&](double seconds, double row) {
            QStringList rows;
            for (const Readout::Row& each : readoutAt(picture, BarInks(), pointAt(seconds, row)).rows) {
                rows << each.name + ' ' + each.value;
            }
            return rows.join(", ");
        };
        // Each lane has four rows for its CPUs, and then one for the band.
        QCOMPARE(picture.lanes.rows(), 10);
        QCOMPARE(readoutOf(10, 4.2), "State time limit, Slurm job 71, Hosts n07, Queued 20 s, Ran 40 s, "
                                     "Time limit at 00:01:00, Tasks 1");
        QCOMPARE(readoutOf(90, 4.2), "State pending, Slurm job 73, Queued 30 s, Slurm's reason <b>Priority</b>");
        QCOMPARE(readoutOf(65, 4.2), "");
        QVERIFY(readoutOf(45, 1).endsWith("State evicted"));

        const std::array points{pointAt(12, 3), pointAt(25, 3), pointAt(60, 3) - QPoint(2, 0), pointAt(59, 0.2)};
        const QImage image = view.grab().toImage();
        QCOMPARE(image.pixelColor(points[0]), color(Ink::Surface));
        QVERIFY(image.pixelColor(points[1]) != color(Ink::Surface));
        QCOMPARE(image.pixelColor(points[2]), color(Ink::Text));
        QCOMPARE(image.pixelColor(points[3]), color(Ink::Text));
    }

    void theReportListsThem() {
        const QByteArray html = toHtml(runReport({.info = {.mode = Mode::Live}, .snapshot = story()}, {}));
        QVERIFY(html.contains("The run asked for 3 pilot jobs."));
        QVERIFY(html.contains("The end of a pilot stopped 1 attempt."));
        QVERIFY(html.contains("&lt;b&gt;Priority") && !html.contains("<b>Priority"));
    }
};

SIGNALBOX_SUITE(PilotFiguresTest)
#include "pilots_test.moc"
