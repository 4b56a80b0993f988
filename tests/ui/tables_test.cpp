#include "core/formats/load.h"
#include "core/run/simulations.h"
#include "tests/support/suite.h"
#include "ui/figures/tables/filters.h"
#include "ui/figures/tables/record_table.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/pages/setup/task_preview.h"
#include "ui/shell/controllers/run_list.h"

#include <QAbstractItemModelTester>
#include <QScrollBar>
#include <QSignalSpy>

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::ui;

class TablesTest : public QObject {
    Q_OBJECT

    RunHandlePtr run_;

    static void settle(const SnapshotModel& model, int rows) {
        QTRY_VERIFY_WITH_TIMEOUT(model.settled() && (rows < 0 || model.rowCount() == rows), 60'000);
    }

    static std::vector<std::size_t> recordsOf(const SnapshotModel& model) {
        std::vector<std::size_t> records;
        records.reserve(static_cast<std::size_t>(model.rowCount()));
        for (int row = 0; row < model.rowCount(); ++row) {
            records.push_back(model.recordAt(row));
        }
        return records;
    }

private Q_SLOTS:
    /// Task n arrives at 10n seconds and takes 25. Every fifth exceeds its limit, and the last is rejected.
    void initTestCase() {
        std::string text =
            "strategy: first-fit\nendpoints: [{name: zeta, cpus: 2}, {name: alpha, nodes: 2, gpus: 1}]\ntasks:\n";
        for (int task = 0; task < 60; ++task) {
            text += fmt::format(
                "  - {{id: job{}, function: {}, user: u{}, arrival: {}, duration: 25, time_limit: {}, cpus: {}}}\n",
                task, task % 2 == 0 ? "Even" : "Odd", task % 3, 10 * task, task % 5 == 0 ? 20 : 50,
                task == 59 ? 99 : 1);
        }
        run_ = startSimulation(loadScenario({.scenario = "tables.yaml", .scenarioText = text}).scenario);
        QVERIFY(run_->waitUntilOver(std::chrono::minutes(2)));
    }

    void everyTablePassesTheModelTester() {
        for (const TableSpec& spec : {taskTable(), endpointTable(), nodeTable(), logTable()}) {
            SnapshotModel model(spec);
            const QAbstractItemModelTester tester(&model);
            for (int column = -1; column < model.columnCount(); ++column) {
                model.sort(column, column % 2 == 0 ? Qt::DescendingOrder : Qt::AscendingOrder);
                for (const double time : {300.0, 1e6, 40.0}) {
                    const SnapshotPtr snapshot = run_->snapshotAt(timeAt(time));
                    model.present(snapshot);
                    settle(model, static_cast<int>(spec.count(*snapshot)));
                    QVERIFY(model.rowCount() == 0 || model.index(0, 0).data().isValid());
                }
            }
            model.clear();
            QCOMPARE(model.rowCount(), 0);
        }
    }

    void aShownFieldHasAColumnThatSortsWhereTasksSetIt() {
        const TableSpec spec = taskTable();
        for (const TaskFieldInfo& field : taskFields | std::views::filter(&TaskFieldInfo::isShown)) {
            const std::string text =
                fmt::format("tasks: [{{duration: 1}}, {{duration: 1, {0}: 7}}, {{duration: 1, {0}: 3}}]", field.name);
            const Snapshot run(RunInputs(loadScenario({.scenarioText = text}).scenario, Mode::Simulated));
            const auto column = std::ranges::find(spec.columns, std::string_view(field.title), &RecordColumn::title);
            QVERIFY(column != spec.columns.end());
            QCOMPARE(column->text(run, 1), "7");
            QVERIFY(column->applies(run) && !column->applies(*run_->snapshotAt(timeAt(1))));
            QCOMPARE(orderRows(run, 3, {.key = column->key}, false).records, (std::vector<std::uint32_t>{2, 1, 0}));
        }
    }

    void theOtherModelsPassIt() {
        TaskPreview preview;
        const QAbstractItemModelTester previewTester(&preview);
        preview.setInputs(run_->snapshot()->inputs);
        QCOMPARE(preview.index(3, 0).data(), "job3");
        preview.setInputs(std::nullopt);

        RunList runs;
        const QAbstractItemModelTester runsTester(&runs);
        runs.setSaved({{.info = {.number = 1, .name = "a"}}, {.info = {.number = 4, .name = "b"}}});
        runs.setSaved({{.info = {.number = 2, .name = "c"}}, {.info = {.number = 4, .name = "renamed"}}});
        QCOMPARE(runs.index(0).data(), "#4  renamed");
        QCOMPARE(runs.rowOf(1), -1);
        const QSignalSpy ended(&runs, &RunList::ended);
        runs.adopt(run_);
        QTRY_COMPARE(ended.size(), 1);
        QVERIFY(!runs.runs().back().handle);
        runs.clear();
        QCOMPARE(runs.rowCount(), 0);
    }

    void sortsNamesAndPutsMissingValuesLast() {
        constexpr int endpointColumn = 4;
        SnapshotModel model(taskTable());
        model.present(run_->snapshot());
        for (const auto& [order, first] : {std::pair{Qt::AscendingOrder, "alpha"}, {Qt::DescendingOrder, "zeta"}}) {
            model.sort(endpointColumn, order);
            settle(model, 60);
            QCOMPARE(model.index(0, endpointColumn).data(), first);
            QVERIFY(model.recordAt(0) < model.recordAt(1));
            QCOMPARE(model.recordAt(59), 59U);
        }
    }

    void filtersByStateAndEveryWord() {
        SnapshotModel model(taskTable());
        model.present(run_->snapshot());
        model.setFilter(filterOf(TaskFilter{.phases = {TaskPhase::Failed}, .search = " U0  even "}));
        settle(model, -1);
        QCOMPARE(recordsOf(model), std::vector<std::size_t>({0, 30}));
        model.setFilter(filterOf(TaskFilter{.search = "job5 odd"}));
        settle(model, -1);
        QCOMPARE(recordsOf(model), std::vector<std::size_t>({5, 51, 53, 55, 57, 59}));
    }

    void selectionAndScrollSurviveUpdates() {
        RecordTable table(taskTable());
        table.resize(600, 300);
        table.show();
        SnapshotModel& model = table.records();
        const QSignalSpy chosen(&table, &RecordTable::chosen);
        const auto selected = [&] {
            const QModelIndexList rows = table.selectionModel()->selectedRows();
            return rows.isEmpty() ? QString() : rows.front().data().toString();
        };
        model.present(run_->snapshotAt(timeAt(100)));
        table.choose(41);
        table.verticalScrollBar()->setValue(7);
        model.present(run_->snapshotAt(timeAt(200)));
        table.sortByColumn(0, Qt::DescendingOrder);
        settle(model, 60);
        QCOMPARE(selected(), "job41");
        QCOMPARE(table.verticalScrollBar()->value(), 7);

        model.setFilter(filterOf(TaskFilter{.phases = {TaskPhase::Completed}}));
        settle(model, -1);
        QCOMPARE(selected(), "");
        model.present(run_->snapshot());
        settle(model, 47);
        QCOMPARE(selected(), "job41");
        QCOMPARE(chosen.size(), 0);
    }
};

SIGNALBOX_SUITE(TablesTest)
#include "tables_test.moc"
