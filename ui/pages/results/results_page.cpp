#include "ui/figures/results/status_text.h"
#include "ui/figures/tables/search_keys.h"
#include "ui/pages/common/page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/results/failure_list.h"
#include "ui/pages/results/result_rows.h"
#include "ui/pages/results/results_model.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/text.h"

#include <QElapsedTimer>
#include <QHeaderView>
#include <QLineEdit>

#include <numeric>

namespace signalbox::ui {
namespace {

struct LoadedResults {
    std::shared_ptr<const Results> results;
    std::vector<FailureGroup> failures; ///< Of the latest of the runs.
    std::vector<std::string> caveats;
};

QString scopeOf(const Results& results) {
    QStringList numbers;
    for (const RunSoFar& run : results.runs()) {
        numbers << numberPrefix(run.record.info).trimmed();
    }
    return numbers.size() > 1 ? "Each task's latest result, over runs " + numbers.join(", ") + '.' : QString();
}

/// What a live run and its reruns made of each task, under the causes of its failures.
class ResultsPage : public Page {
public:
    explicit ResultsPage(PageContext& context) : Page(context) {
        table_->setModel(model_);
        QHeaderView& header = *table_->horizontalHeader();
        header.setSortIndicatorShown(true);
        header.setSortIndicatorClearable(true);
        header.setSortIndicator(-1, Qt::AscendingOrder);
        count_->setObjectName("count");
        count_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        column(this, 8, 8,
               {failures_,
                row({{search_, 1}, {count_, 1}, buttonFor(context.action(Command::ExportResults))}),
                {table_, 1},
                notes_});
        leadDownTo(*search_, *table_);
        pause_.setSingleShot(true);
        connect(&pause_, &QTimer::timeout, this, &ResultsPage::loadIfStale);
        connect(search_, &QLineEdit::textChanged, this, &ResultsPage::arrange);
        connect(&header, &QHeaderView::sortIndicatorChanged, this, &ResultsPage::arrange);
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &ResultsPage::inspect);
        connect(table_, &QTableView::doubleClicked, this, &ResultsPage::showContent);
        connect(&context, &PageContext::sessionChanged, this, [this] { loadedAt_.reset(); });
    }

    void present(const SnapshotPtr& /*snapshot*/) override { loadIfStale(); }

    void reset() override {
        loading_.cancel();
        arranging_.cancel();
        fetching_.cancel();
        pause_.stop();
        loadedAt_.reset();
        discardInBackground(std::exchange(results_, nullptr));
        model_->present(nullptr, {});
        failures_->present({}, {});
        search_->clear();
        table_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
        table_->setEmptyText("Reading the results…");
        count_->clear();
        notes_->hide();
    }

    [[nodiscard]] bool followsCursor() const override { return false; }
    [[nodiscard]] bool showsTime() const override { return false; }
    [[nodiscard]] bool appliesTo(const Snapshot& run) const override { return run.inputs.mode() == Mode::Live; }

private:
    using Progress = std::pair<TaskCounts, RunState>;

    void loadIfStale() {
        const RunWatcher& run = context().run();
        if (!isVisible() || !run.live() || loading_.busy() || arranging_.busy() || pause_.isActive()) {
            return;
        }
        const Progress progress{run.latest()->totals.tasks, run.status().state};
        const bool going = results_ && std::ranges::any_of(results_->runs(), [](const RunSoFar& each) {
                               return RunStatus{.state = each.state}.active();
                           });
        if (std::exchange(loadedAt_, progress) == progress && !going) {
            return;
        }
        sinceLoading_.start();
        loading_.start(
            [session = run.status().session, number = run.status().info.number](Job::Control&) {
                const auto results = std::make_shared<const Results>(session, number);
                return LoadedResults{results, failureGroups(*results->runs().back().snapshot), results->caveats()};
            },
            [this](LoadedResults loaded) { take(std::move(loaded)); },
            [this](const QString& problem) {
                table_->setEmptyText(problem);
                notes_->setText(problem);
                notes_->setVisible(model_->rowCount() > 0);
            });
    }

    void take(LoadedResults loaded) {
        discardInBackground(std::exchange(results_, std::move(loaded.results)));
        const RunNumber latest = results_->runs().back().record.info.number;
        failures_->present(QString("Why tasks of run #%1 did not complete").arg(latest), std::move(loaded.failures));
        // Otherwise it would run again what a later run has already done.
        rerun_->setVisible(context().run().shows(latest));
        notes_->setText((QStringList(scopeOf(*results_)) + qsList(loaded.caveats)).join(' ').trimmed());
        notes_->setVisible(!notes_->text().isEmpty());
        arrange();
        // Reading takes the whole session, so a run that is going is left alone for longer than that took.
        pause_.start(static_cast<int>(std::max<qint64>(1000, 4 * sinceLoading_.elapsed())));
    }

    void arrange() {
        if (!results_) {
            return;
        }
        const QHeaderView& header = *table_->horizontalHeader();
        ResultQuery query{.search = search_->text().toStdString(),
                          .only = failures_->chosenTasks(),
                          .descending = header.sortIndicatorOrder() == Qt::DescendingOrder};
        if (header.sortIndicatorSection() >= 0 && results_->headings() == model_->headings()) {
            query.sortColumn = static_cast<std::size_t>(header.sortIndicatorSection());
        }
        arranging_.start([results = results_,
                          query](Job::Control& control) { return resultRows(*results, query, control.cancelled); },
                         [this](std::vector<std::size_t> rows) {
                             showRows(std::move(rows));
                             loadIfStale();
                         });
    }

    void showRows(std::vector<std::size_t> rows) {
        const QModelIndexList selected = table_->selectionModel()->selectedRows();
        const auto record = selected.isEmpty() ? std::nullopt : std::optional(model_->recordAt(selected.front().row()));
        const bool reshaped = results_->headings() != model_->headings();
        const std::size_t listed = rows.size();
        const QSignalBlocker quiet(table_->selectionModel());
        model_->present(results_, std::move(rows));
        table_->selectionModel()->select(model_->index(record ? model_->rowOf(*record) : -1, 0),
                                         QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
        if (reshaped) {
            placeColumns();
            fitColumns();
        }
        count_->setText((listed == results_->size() ? QString() : countText(listed) + " of ") +
                        counted(results_->size(), "task"));
        table_->setEmptyText(results_->size() == 0 ? "There is no task yet." : "No task matches. Clear the search.");
    }

    /// To a sample of the rows; and to what a state, an error and a value will need once tasks have ended.
    void fitColumns() {
        constexpr int samples = 20;
        constexpr qsizetype widest = 26;
        const std::map<std::string_view, qsizetype> least{{"state", 12},    {"error", widest}, {"run_s", 10},
                                                          {"endpoint", 10}, {"value", 20},     {"output", 20}};
        const int rows = model_->rowCount();
        for (int index = 0; const std::string& heading : model_->headings()) {
            qsizetype digits = least.contains(heading) ? least.at(heading) : std::ssize(heading) + 1;
            for (int line = rows - 1; line >= 0; line -= 1 + rows / samples) {
                digits = std::max(digits, model_->index(line, index).data().toString().size());
            }
            table_->setColumnDigits(index++, static_cast<int>(std::min(digits, widest)));
        }
    }

    /// What came of a task goes beside its parameters, and its command, which repeats them, goes last.
    void placeColumns() {
        const std::vector<std::string>& headings = model_->headings();
        std::vector<int> order(headings.size());
        std::iota(order.begin(), order.end(), 0);
        const auto command = std::ranges::find(headings, "command") - headings.begin();
        std::ranges::stable_sort(order.begin() + command, order.end(), {}, [&](int section) {
            const std::string& heading = headings[static_cast<std::size_t>(section)];
            return heading == "state" || heading == "value" || heading == "output" ? 0 : heading == "command" ? 2 : 1;
        });
        QHeaderView& header = *table_->horizontalHeader();
        for (int place = 0; const int section : order) {
            header.moveSection(header.visualIndex(section), place++);
        }
    }

    /// The inspector knows only the tasks of the run that is shown.
    void inspect(const QItemSelection& selected) {
        if (!selected.isEmpty()) {
            const TaskResult result = model_->results()->row(model_->recordAt(selected.front().top()));
            const RunWatcher& run = context().run();
            const bool known = run.shows(result.run) && result.task.index() < run.latest()->tasks.size();
            context().selectTask(known ? result.task : TaskId());
        }
    }

    void showContent(const QModelIndex& index) {
        constexpr std::size_t mostBytes = std::size_t{1} << 18U;
        const TaskResult result = model_->results()->row(model_->recordAt(index.row()));
        fetching_.start([result](Job::Control&) { return qs(contentText(result, mostBytes)); },
                        [this, result](const QString& content) {
                            const QString text = (qs(result.error) + "\n\n" + content).trimmed();
                            showText(this, "Task " + firstLine(qs(result.id), 60),
                                     text.isEmpty() ? "It has no value or output." : text);
                        });
    }

    QAbstractButton* rerun_ = buttonFor(context().action(Command::RerunFailed));
    FailureList* failures_ = new FailureList(rerun_, [this] { arrange(); });
    QLineEdit* search_ = searchField("Words in any column");
    ElidedLabel* count_ = new ElidedLabel(Ink::MutedText);
    TableView* table_ = new TableView("Results");
    ResultsModel* model_ = new ResultsModel(this);
    QLabel* notes_ = plainLabel({}, Tone::Muted);

    std::shared_ptr<const Results> results_; ///< The latest, which the model gets once its rows are chosen.
    std::optional<Progress> loadedAt_;
    QElapsedTimer sinceLoading_;
    QTimer pause_;
    Job loading_;
    Job arranging_;
    Job fetching_;
};

} // namespace

Page* makeResultsPage(PageContext& context) {
    return new ResultsPage(context);
}

} // namespace signalbox::ui
