#include "core/analysis/snapshot.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/figures/tables/filters.h"
#include "ui/figures/tables/parameter_columns.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/pages/common/either_page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/tables/filtered_table_page.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QCheckBox>
#include <QLineEdit>

namespace signalbox::ui {

namespace {

constexpr const char* taskSearchHint = "Name, function, user, endpoint, command or value";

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

class TasksPage : public FilteredTablePage {
public:
    explicit TasksPage(PageContext& context)
        : FilteredTablePage(context, taskTable(), "task", taskSearchHint, taskKindTitles()) {
        context.setContextMenu(table(), {Command::CancelTask, Command::RetryTask, Command::EditAndRetry,
                                         Command::CancelListed, Command::RetryListed});
        listTasks();
        connect(context.action(Command::CancelListed), &QAction::triggered, this, [this] { actOnListed(false); });
        connect(context.action(Command::RetryListed), &QAction::triggered, this, [this] { actOnListed(true); });
    }

    void present(const SnapshotPtr& snapshot) override {
        const Vocabulary& words = wordsOf(*snapshot);
        setNoun(qs(words.task.one));
        searchBox().setPlaceholderText(&words == &clusterWords ? "Id, job name, user, account, partition or node"
                                                               : taskSearchHint);
        FilteredTablePage::present(snapshot);
        parameters_.present(snapshot);
    }

    void reset() override {
        choosing_.cancel();
        parameters_.reset();
        FilteredTablePage::reset();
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
        choosing_.start(
            [latest = context().run().latest(), order = records.order(), rows = records.rowCount(),
             retry](Job::Control&) {
                std::vector<TaskId> tasks;
                for (std::size_t line = 0; std::cmp_less(line, rows); ++line) {
                    const TaskId task(order ? order->records[line] : line);
                    const TaskRecord& record = (*latest)[task];
                    if (retry ? canBeRetried(record.phase) : !record.ended()) {
                        tasks.push_back(task);
                    }
                }
                return tasks;
            },
            [this, retry](const std::vector<TaskId>& tasks) { confirmFor(tasks, retry); });
    }

    void confirmFor(const std::vector<TaskId>& tasks, bool retry) {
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

    ParameterColumns parameters_{table()};
    Job choosing_;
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
            entry.task ? context.selectTaskOf(*snapshot, entry.task) : context.selectEndpoint(entry.endpoint);
        });
        onlyTask_->setEnabled(false);
    }

    void present(const SnapshotPtr& snapshot) override {
        onlyTask_->setText(QString("Selected %1 only").arg(qs(wordsOf(*snapshot).task.one)));
        FilteredTablePage::present(snapshot);
    }

    void reset() override {
        onlyTask_->setChecked(false);
        FilteredTablePage::reset();
    }

private:
    [[nodiscard]] RecordFilter filter(int kind, EndpointId endpoint, std::string search) const override {
        return filterOf(LogFilter{static_cast<LogLevel>(static_cast<int>(LogLevel::Info) + kind), endpoint,
                                  onlyTask_->isChecked() ? std::optional(context().selection()) : std::nullopt,
                                  std::move(search)});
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
    return eitherPage(context, new TasksPage(context), makeWatchedJobsPage(context), isWatch);
}

Page* makeLogPage(PageContext& context) {
    return new LogPage(context);
}

} // namespace signalbox::ui
