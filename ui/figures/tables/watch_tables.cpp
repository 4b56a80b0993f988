#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/analysis/task_selection.h"
#include "core/model/quantities.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/figures/tables/table_specs.h"

namespace signalbox::ui {
namespace {

/// One of another table's columns.
RecordColumn borrowedColumn(const TableSpec& table, std::string_view title, int width) {
    RecordColumn column = *std::ranges::find(table.columns, title, &RecordColumn::title);
    column.width = width;
    return column;
}

/// What happened if it has, and otherwise the forecast.
template <Time TaskRecord::* Fact, Estimate JobForecast::* Forecast>
RecordColumn momentColumn(const char* title) {
    return {.title = title,
            .width = 20,
            .text =
                [](const Snapshot& run, std::size_t job) {
                    const Time fact = run.tasks[job].*Fact;
                    return fact != never ? nearTimeText(run, fact)
                                         : forecastText(run, forecastFor(run, TaskId(job)).*Forecast);
                },
            .key = {[](const Snapshot& run, std::size_t job) {
                const Time fact = run.tasks[job].*Fact;
                return secondsOrNone(fact != never ? fact : (forecastFor(run, TaskId(job)).*Forecast).expected);
            }},
            .tip = "A time marked ≈ is a forecast. Four in five should fall in the range that follows it"};
}

template <Time (*Moment)(const Snapshot&, TaskId)>
RecordColumn timeColumn(const char* title, int dropOrder, const char* tip) {
    return {.title = title,
            .width = 10,
            .text = [](const Snapshot& run, std::size_t job) { return nearTimeText(run, Moment(run, TaskId(job))); },
            .key = {[](const Snapshot& run, std::size_t job) { return secondsOrNone(Moment(run, TaskId(job))); }},
            .tip = tip,
            .dropOrder = dropOrder};
}

RecordColumn jobStateColumn(const TableSpec& tasks) {
    RecordColumn column = borrowedColumn(tasks, "State", 12);
    column.text = [](const Snapshot& run, std::size_t job) {
        return isHeld(run, TaskId(job)) ? QString("held") : qs(stateNameOf(run, TaskId(job)));
    };
    column.icon = [](const Snapshot& run, std::size_t job) {
        return iconOf(isHeld(run, TaskId(job)) ? Badge{Ink::Neutral, "‖"}
                                               : badgeOf(shownState(run.inputs, TaskId(job), run.tasks[job]).phase));
    };
    return column;
}

template <std::string NodeStatus::* Words>
RecordColumn statusColumn(const char* title, int width) {
    static constexpr auto words = [](const Snapshot& run, std::size_t node) {
        const NodeStatus* status = statusOf(run, NodeId(node));
        return status != nullptr ? status->*Words : std::string();
    };
    return {.title = title,
            .width = width,
            .text = [](const Snapshot& run, std::size_t node) { return qs(words(run, node)); },
            .key = {.text = words},
            .applies = knowsNodeStates};
}

RecordColumn slurmEstimateColumn() {
    RecordColumn column =
        timeColumn<slurmEstimateFor>("Slurm's start", 2, "Slurm's own estimate of the start, as squeue gives it");
    column.applies = [](const Snapshot& run) {
        const auto estimated = [](const QueueEntry& entry) { return entry.batchEstimate != never; };
        return run.cluster &&
               (run.totals.starts.batchSystem.error.count > 0 || std::ranges::any_of(run.cluster->queue, estimated));
    };
    return column;
}

/// When it is expected to start, or else to finish.
double nextMomentOfJob(const Snapshot& run, std::size_t job) {
    const JobForecast forecast = forecastFor(run, TaskId(job));
    return secondsOrNone(run.tasks[job].phase == TaskPhase::Waiting ? forecast.start.expected
                                                                    : forecast.finish.expected);
}

std::string partitionsOfNode(const Snapshot& run, std::size_t node) {
    const Catalog& catalog = run.inputs.catalog();
    return joined(catalog[catalog.endpointOf(NodeId(node))].partitions).toStdString();
}

} // namespace

TableSpec myJobTable() {
    const TableSpec tasks = taskTable();
    RecordColumn name = borrowedColumn(tasks, "Function", 9);
    name.icon = nullptr;
    RecordColumn id = borrowedColumn(tasks, "Task", 12);
    id.title = "My job";
    id.noun = nullptr;
    return {"My jobs",
            tasks.count,
            {id, name, jobStateColumn(tasks), momentColumn<&TaskRecord::start, &JobForecast::start>("Start"),
             momentColumn<&TaskRecord::finish, &JobForecast::finish>("Finish"), slurmEstimateColumn(),
             borrowedColumn(tasks, "Why", 30)},
            {nextMomentOfJob}};
}

TableSpec jobTable() {
    const TableSpec tasks = taskTable();
    TableSpec spec = myJobTable();
    spec.name = "Jobs";
    spec.order = {};
    spec.columns.front() = borrowedColumn(tasks, "Task", 12);
    spec.columns.insert(spec.columns.begin() + 2, borrowedColumn(tasks, "User", 6));
    spec.columns.insert(spec.columns.end(),
                        {borrowedColumn(tasks, "Partition", 8), borrowedColumn(tasks, "Request", 16),
                         borrowedColumn(tasks, "Time limit", 6), timeColumn<submissionOf>("Submitted", 7, ""),
                         borrowedColumn(tasks, "Wait", 10), borrowedColumn(tasks, "Run time", 10),
                         borrowedColumn(tasks, "Account", 8), borrowedColumn(tasks, "QOS", 8),
                         borrowedColumn(tasks, "Exit code", 3), borrowedColumn(tasks, "Nodes", 16)});
    return spec;
}

TableSpec watchedNodeTable() {
    using Run = const Snapshot&;
    const TableSpec nodes = nodeTable();
    return {"Watched nodes",
            nodes.count,
            {borrowedColumn(nodes, "Node", 9),
             {.title = "State",
              .width = 13,
              .text = [](Run run, std::size_t node) { return qs(wordFor(nodeStateOf(run, NodeId(node)))); },
              .key = {[](Run run, std::size_t node) { return static_cast<double>(nodeStateOf(run, NodeId(node))); }},
              .icon = [](Run run, std::size_t node) { return iconOf(badgeOf(nodeStateOf(run, NodeId(node)))); },
              .applies = knowsNodeStates},
             borrowedColumn(nodes, "CPUs", 12),
             borrowedColumn(nodes, "Memory", 19),
             borrowedColumn(nodes, "GPUs", 8),
             {.title = "Partitions",
              .width = 12,
              .text = [](Run run, std::size_t node) { return qs(partitionsOfNode(run, node)); },
              .key = {.text = partitionsOfNode}},
             statusColumn<&NodeStatus::slurmState>("Slurm's state", 14),
             statusColumn<&NodeStatus::reason>("Reason", 20)}};
}

} // namespace signalbox::ui
