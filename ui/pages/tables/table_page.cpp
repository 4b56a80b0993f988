#include "core/analysis/snapshot.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/tables/filters.h"
#include "ui/figures/tables/record_table.h"
#include "ui/figures/tables/row_order.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/pages/common/page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>

namespace signalbox::ui {

namespace {

constexpr const char* taskSearchHint = "Name, function, user, endpoint or command";

const std::vector<std::pair<const char*, std::vector<TaskPhase>>>& taskKinds() {
    using enum TaskPhase;
    static const std::vector<std::pair<const char*, std::vector<TaskPhase>>> kinds{
        {"Any state", {}},          {"Waiting", {Waiting}},
        {"Running", {Running}},     {"Waiting or running", {Waiting, Running}},
        {"Completed", {Completed}}, {"Did not complete", {Failed, Rejected, Cancelled, Lost}},
        {"Failed", {Failed}},       {"Rejected", {Rejected}},
        {"Cancelled", {Cancelled}}, {"Lost", {Lost}},
        {"Yet to arrive", {Future}}};
    return kinds;
}

QStringList taskKindTitles() {
    QStringList titles;
    for (const auto& [title, phases] : taskKinds()) {
        titles << title;
    }
    return titles;
}

/// A page that is one table under a search box, a choice of kind and a choice of endpoint.
class FilteredTablePage : public Page {
public:
    void present(const SnapshotPtr& snapshot) override {
        const std::span<const std::string> names = snapshot->inputs.catalog().endpointNames().all();
        const auto listed = static_cast<std::size_t>(endpoint_->count() - 1);
        endpoint_->addItems(qsList(names.subspan(std::min(listed, names.size()))));
        endpoint_->setItemText(0, "Any " + qs(wordsOf(*snapshot).endpoint.one));
        table_->records().present(snapshot);
    }

    void reset() override {
        table_->clear();
        search_->clear();
        kind_->setCurrentIndex(0);
        endpoint_->setCurrentIndex(0);
        endpoint_->model()->removeRows(1, endpoint_->count() - 1);
    }

protected:
    /// `kinds` are the choices of the first box, of which the first keeps everything.
    FilteredTablePage(PageContext& context, TableSpec spec, const QString& noun, const QString& searchHint,
                      const QStringList& kinds)
        : Page(context), noun_(noun), kind_(comboBox("Show only", kinds)), table_(new RecordTable(std::move(spec))) {
        search_->setAccessibleName("Search");
        search_->setPlaceholderText(searchHint);
        search_->setClearButtonEnabled(true);
        search_->addAction(icon("search"), QLineEdit::LeadingPosition)->setText("Search");
        kind_->setMaxVisibleItems(12);
        count_->setObjectName("count");
        count_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        count_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

        addItems(controls_, {{search_, 3}, kind_, endpoint_, {count_, 2}});
        column(this, 8, 8, {controls_, table_});

        connect(search_, &QLineEdit::textChanged, this, &FilteredTablePage::refilter);
        connect(kind_, &QComboBox::currentIndexChanged, this, &FilteredTablePage::refilter);
        connect(endpoint_, &QComboBox::currentIndexChanged, this, &FilteredTablePage::refilter);
        connect(&table_->records(), &SnapshotModel::reordered, this, &FilteredTablePage::showCount);
    }

    [[nodiscard]] virtual RecordFilter filter(int kind, EndpointId endpoint, std::string search) const = 0;
    void refilter() {
        const int endpoint = endpoint_->currentIndex();
        table_->records().setFilter(filter(
            kind_->currentIndex(), endpoint > 0 ? EndpointId(static_cast<std::size_t>(endpoint - 1)) : EndpointId(),
            search_->text().toStdString()));
        showCount();
    }

    /// What a row stands for.
    void setNoun(const QString& noun) { noun_ = noun; }

    /// Puts a control after the boxes.
    void addControl(QWidget* control) { controls_->insertWidget(controls_->count() - 1, control); }

    [[nodiscard]] RecordTable& table() const { return *table_; }

    [[nodiscard]] QLineEdit& searchBox() const { return *search_; }

private:
    void showCount() {
        const SnapshotModel& records = table_->records();
        const SnapshotPtr& snapshot = records.snapshot();
        if (!snapshot || snapshot->depth < Depth::Tasks || !records.settled()) {
            count_->setText("Working…");
            table_->setEmptyText("Working…");
            return;
        }
        const std::size_t all = records.spec().count(*snapshot);
        const auto listed = static_cast<std::size_t>(records.rowCount());
        count_->setText((listed == all ? QString() : countText(listed) + " of ") + counted(all, noun_));
        table_->setEmptyText(
            all == 0
                ? QString("There is no %1 yet.").arg(noun_)
                : QString("No %1 matches. Clear the search, or widen the choices or the time range above.").arg(noun_));
    }

    QString noun_;
    QHBoxLayout* controls_ = row();
    QLineEdit* search_ = new QLineEdit;
    QComboBox* kind_;
    QComboBox* endpoint_ = narrowComboBox("On endpoint", 10, {"Any endpoint"});
    ElidedLabel* count_ = new ElidedLabel(Ink::MutedText);
    RecordTable* table_;
};

class TasksPage : public FilteredTablePage {
public:
    explicit TasksPage(PageContext& context)
        : FilteredTablePage(context, taskTable(), "task", taskSearchHint, taskKindTitles()) {
        context.setContextMenu(table(),
                               {Command::CancelTask, Command::RetryTask, Command::CancelListed, Command::RetryListed});
        connect(&table(), &RecordTable::chosen, this,
                [&context](std::size_t task) { context.selectTask(TaskId(task)); });
        connect(&context, &PageContext::selectionChanged, this, [this, &context] {
            const TaskId task = context.selectedTask();
            table().choose(task ? std::optional<std::size_t>(task.index()) : std::nullopt);
        });
        connect(context.action(Command::Find), &QAction::triggered, this, [this, &context] {
            Q_EMIT context.pageRequested(PageId::Tasks);
            searchBox().setFocus();
            searchBox().selectAll();
        });
        connect(context.action(Command::CancelListed), &QAction::triggered, this, [this] { actOnListed(false); });
        connect(context.action(Command::RetryListed), &QAction::triggered, this, [this] { actOnListed(true); });
        connect(&context, &PageContext::rangeChanged, this, &TasksPage::refilter);
        connect(&context, &PageContext::taskFilterChanged, this, &TasksPage::refilter);
    }

    void present(const SnapshotPtr& snapshot) override {
        const Vocabulary& words = wordsOf(*snapshot);
        setNoun(qs(words.task.one));
        searchBox().setPlaceholderText(&words == &clusterWords ? "Id, job name, user or node" : taskSearchHint);
        FilteredTablePage::present(snapshot);
    }

    [[nodiscard]] bool takesWholeRun() const override { return true; }
    [[nodiscard]] bool followsTaskFilter() const override { return true; }

private:
    [[nodiscard]] RecordFilter filter(int kind, EndpointId endpoint, std::string search) const override {
        return filterOf(TaskFilter{taskKinds().at(static_cast<std::size_t>(kind)).second, endpoint, std::move(search),
                                   context().taskFilter(), context().range()});
    }

    void actOnListed(bool retry) {
        Q_EMIT context().pageRequested(PageId::Tasks);
        const SnapshotModel& records = table().records();
        if (!records.settled()) {
            Q_EMIT context().messagePosted("The list is still being filtered. Try again in a moment.");
            return;
        }
        const SnapshotPtr latest = context().run().latest();
        std::vector<TaskId> tasks;
        for (int line = 0; line < records.rowCount(); ++line) {
            const TaskId task(records.recordAt(line));
            const TaskRecord& record = (*latest)[task];
            if (retry ? canBeRetried(record.phase) : !record.ended()) {
                tasks.push_back(task);
            }
        }
        if (tasks.empty()) {
            Q_EMIT context().messagePosted(retry ? "None of the listed tasks can be retried."
                                                 : "All the listed tasks have ended.");
            return;
        }
        const QString verb = (retry ? "Retry " : "Cancel ") + counted(tasks.size(), "task");
        const auto send = [run = context().run().handle(), tasks, retry] {
            startInBackground([run, tasks, retry] {
                for (const TaskId task : tasks) {
                    run->send(retry ? RunRequest(request::RetryTask{task}) : RunRequest(request::CancelTask{task}));
                }
            });
        };
        ask(this, retry ? "Retry Tasks" : "Cancel Tasks", verb + " of those that are listed?", {{verb, send}});
    }
};

class LogPage : public FilteredTablePage {
public:
    explicit LogPage(PageContext& context)
        : FilteredTablePage(context, logTable(), "event", "Words in the message",
                            {"Any level", "Warnings and errors", "Errors"}) {
        table().followTail();
        addControl(onlyTask_);
        connect(onlyTask_, &QCheckBox::toggled, this, &LogPage::refilter);
        connect(&context, &PageContext::selectionChanged, this, &LogPage::followSelection);
        connect(&table(), &RecordTable::chosen, this, [this, &context](std::size_t record) {
            const SnapshotPtr snapshot = table().records().snapshot();
            const LogEntry& entry = snapshot->log[record];
            entry.task ? context.selectTask(entry.task) : context.selectEndpoint(entry.endpoint);
        });
        onlyTask_->setEnabled(false);
    }

    void reset() override {
        onlyTask_->setChecked(false);
        FilteredTablePage::reset();
    }

private:
    [[nodiscard]] RecordFilter filter(int kind, EndpointId endpoint, std::string search) const override {
        return filterOf(LogFilter{static_cast<LogLevel>(static_cast<int>(LogLevel::Info) + kind), endpoint,
                                  onlyTask_->isChecked() ? context().selectedTask() : TaskId(), std::move(search)});
    }

    void followSelection() {
        const bool hasTask = static_cast<bool>(context().selectedTask());
        onlyTask_->setEnabled(hasTask);
        if (onlyTask_->isChecked()) {
            hasTask ? refilter() : onlyTask_->setChecked(false);
        }
    }

    QCheckBox* onlyTask_ = new QCheckBox("Selected task only");
};

} // namespace

Page* makeTasksPage(PageContext& context) {
    return new TasksPage(context);
}

Page* makeLogPage(PageContext& context) {
    return new LogPage(context);
}

} // namespace signalbox::ui
