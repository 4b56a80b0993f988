#include "ui/pages/common/page_context.h"

#include "ui/figures/charts/chart_view.h"
#include "ui/figures/tables/record_table.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/common/setup.h"
#include "ui/widgets/panels.h"

namespace signalbox::ui {

PageContext::PageContext(QObject* parent)
    : QObject(parent), run_(std::make_unique<RunWatcher>()), setup_(std::make_unique<Setup>()),
      actions_(makeActions(this)) {
    connect(setup_.get(), &Setup::changed, this, &PageContext::scenarioChanged);
    connect(run_.get(), &RunWatcher::replaced, this, [this] {
        selectTask({});
        setCursor({});
        setTaskFilter({});
        Q_EMIT rangeChanged();
    });
    // Connected before any page is, so that none sees the id that a watch's job had in an earlier snapshot.
    connect(run_.get(), &RunWatcher::updated, this, [this] {
        if (task_ && run_->watched()) {
            selectTask(taskKey_.in(*run_->latest()));
        }
    });
}

PageContext::~PageContext() = default;

void PageContext::setContextMenu(QWidget& widget, std::initializer_list<Command> commands) const {
    widget.setContextMenuPolicy(Qt::ActionsContextMenu);
    for (const Command command : commands) {
        widget.addAction(action(command));
    }
}

QHBoxLayout* PageContext::buttonRow(std::initializer_list<Command> commands) const {
    QHBoxLayout* layout = row(nullptr, 0, 6);
    for (const Command command : commands) {
        layout->addWidget(buttonFor(action(command)));
    }
    layout->addStretch();
    return layout;
}

void PageContext::selectTask(TaskId task) {
    taskKey_ = run_->latest() ? TaskKey(*run_->latest(), task) : TaskKey();
    if (task != task_ || endpoint_) {
        task_ = task;
        endpoint_ = {};
        Q_EMIT selectionChanged();
    }
}

void PageContext::selectTaskOf(const Snapshot& snapshot, TaskId task) {
    selectTask(run_->latest() ? TaskKey(snapshot, task).in(*run_->latest()) : TaskId());
}

void PageContext::selectEndpoint(EndpointId endpoint) {
    if (run_->watched()) {
        selectTask({});
    } else if (endpoint != endpoint_ || task_) {
        endpoint_ = endpoint;
        task_ = {};
        taskKey_ = {};
        Q_EMIT selectionChanged();
    }
}

void PageContext::setCursor(std::optional<Time> cursor) {
    if (cursor != cursor_) {
        cursor_ = cursor;
        run_->setCursor(cursor);
        Q_EMIT cursorChanged();
    }
}

const std::optional<TimeRange>& PageContext::range() const {
    return run_->range();
}

void PageContext::setRange(std::optional<TimeRange> range) {
    if (range == run_->range()) {
        return;
    }
    if (range && cursor_ && !range->contains(*cursor_)) {
        setCursor({});
    }
    run_->setRange(range);
    Q_EMIT rangeChanged();
}

void PageContext::setTaskFilter(TaskSelection filter) {
    if (filter != taskFilter_) {
        taskFilter_ = std::move(filter);
        Q_EMIT taskFilterChanged();
    }
}

void PageContext::link(ChartView& chart) {
    chart.shareRange();
    connect(&chart, &ChartView::timePicked, this, &PageContext::setCursor);
    connect(&chart, &ChartView::rangePicked, this, [this](Time from, Time to) {
        const Snapshot& run = *run_->latest();
        const bool whole = from <= run.begin && to >= run.now;
        setRange(whole ? std::nullopt : std::optional(roundedRange(from, to, run.calendar.get())));
    });
    connect(this, &PageContext::rangeChanged, &chart, &ChartView::follow);
}

void PageContext::link(RecordTable& tasks) {
    const auto follow = [this, &tasks](bool reveal) {
        const SnapshotPtr& listed = tasks.records().snapshot();
        const TaskId task = listed ? taskKey_.in(*listed) : task_;
        tasks.choose(task ? std::optional<std::size_t>(task.index()) : std::nullopt, reveal);
    };
    connect(&tasks, &RecordTable::chosen, this,
            [this, &tasks](std::size_t task) { selectTaskOf(*tasks.records().snapshot(), TaskId(task)); });
    connect(this, &PageContext::selectionChanged, &tasks, [follow] { follow(true); });
    connect(&tasks.records(), &SnapshotModel::reordered, this, [follow] { follow(false); });
}

const Scenario& PageContext::scenario() const {
    return setup_->scenario();
}

void PageContext::setScenario(Scenario scenario) {
    setup_->edit("Change Set-up", [&](Draft& draft) {
        if (scenario.workload != draft.scenario.workload) {
            draft = {};
        }
        if (scenario.workload != draft.scenario.workload || scenario.endpoints != draft.scenario.endpoints ||
            scenario.functions != draft.scenario.functions) {
            draft.arguments.reset();
        }
        draft.endpointsAssumed = draft.endpointsAssumed && scenario.endpoints == draft.scenario.endpoints;
        draft.scenario = std::move(scenario);
    });
}

} // namespace signalbox::ui

#include "moc_page_context.cpp"
