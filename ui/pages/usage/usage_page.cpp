#include "core/run/guesses.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/charts/summary_table.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/usage/usage_figures.h"
#include "ui/pages/common/page.h"
#include "ui/widgets/job.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QScopedValueRollback>

namespace signalbox::ui {
namespace {

constexpr std::size_t idleRowsShown = 5;

/// All that the page shows. It takes several passes over the tasks, so it is made in the background.
struct UsageContent {
    QString summary;
    bool hasGpus = false;
    Chart chart;
    Table table;
    std::vector<TaskSelection> selections; ///< By row of the table.
    QString explanation;
    QString idleSummary;
    std::vector<IdlePeriod> idlePeriods;
    Table idle;
    Table causes;
    QString caveats;
};

QString sentences(std::vector<std::string> parts) {
    std::erase(parts, "");
    return qsList(parts).join(' ');
}

/// `resource` is the one to chart; none leaves it to the run.
UsageContent usageContentOf(const Snapshot& run, Grouping by, std::optional<Resource> resource) {
    const Usage usage = usageOf(run, by);
    const IdleTime idle = idleWhileWaiting(run);
    const bool hasGpus = usage.total.gpuHours > 0;
    const Resource charted = hasGpus ? resource.value_or(usage.main) : Resource::Cpu;
    UsageContent content{
        .summary = sentences({usageOverview(run, usage), whoUsedMost(run, usage), whoWaitedLongest(run, usage)}),
        .hasGpus = hasGpus,
        .chart = usageChart(run, usage, charted, idle),
        .table = usageTable(run, usage, charted),
        .explanation = qs(explainColumns(run, usage)),
        .idleSummary = qs(idleSentence(run, idle, sizeIsGuessed(run.inputs))),
        .idlePeriods = largestPeriods(run, idle, idleRowsShown),
        .causes = waitCausesTable(run),
        .caveats = sentences(caveatsAbout(run))};
    content.idle = idleTable(run, content.idlePeriods);
    for (const UsageRow& row : usage.rows) {
        content.selections.push_back(row.group.selection);
    }
    return content;
}

/// Who used the machine, who waited, and what stood idle.
class UsagePage : public Page {
public:
    explicit UsagePage(PageContext& context) : Page(context) {
        for (const Grouping grouping : allGroupings) {
            grouping_->addItem(QString("By %1").arg(qs(wordFor(grouping))));
        }
        resource_->hide();
        summary_->setObjectName("usageSummary");
        summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        chart_->setMinimumHeight(13 * fontMetrics().height());
        context.link(*chart_);
        table_->fitRows(12);
        table_->setSelectionMode(QAbstractItemView::SingleSelection);
        idle_->fitRows(idleRowsShown);
        idle_->setToolTip("Double-click a period to make it the time range.");
        causes_->fitRows(10);
        scrollingColumn(this, 8, 8,
                        {row({grouping_, resource_, {hint_, 1}, showTasks_, showTimeline_}),
                         summary_,
                         {chart_, 1},
                         table_,
                         explanation_,
                         caveats_,
                         idleSummary_,
                         idle_,
                         causes_});

        connect(grouping_, &QComboBox::currentIndexChanged, this, &UsagePage::refresh);
        connect(resource_, &QComboBox::activated, this, [this](int index) {
            charted_ = index == 0 ? Resource::Cpu : Resource::Gpu;
            refresh();
        });
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &UsagePage::filterBySelection);
        connect(table_, &QAbstractItemView::activated, this,
                [&context] { Q_EMIT context.pageRequested(PageId::Tasks); });
        connect(idle_, &QAbstractItemView::activated, this, &UsagePage::showIdlePeriod);
        connect(&context, &PageContext::taskFilterChanged, this, &UsagePage::dropStaleSelection);
    }

    void present(const SnapshotPtr& snapshot) override {
        if (std::exchange(run_, snapshot) != snapshot && !job_.busy()) {
            refresh();
        }
    }

    void reset() override {
        job_.cancel();
        run_.reset();
        charted_.reset();
        display({});
    }

private:
    /// It catches up with a moving run when it is done.
    void refresh() {
        if (!run_) {
            return;
        }
        if (run_->depth < Depth::Full) {
            return display({.chart = {.emptyText = "Reading the run…"}});
        }
        const Grouping by = allGroupings.at(static_cast<std::size_t>(grouping_->currentIndex()));
        job_.start([run = run_, by,
                    resource = charted_](Job::Control&) { return usageContentOf(*usagePeriod(run), by, resource); },
                   [this, used = run_](UsageContent content) {
                       display(std::move(content));
                       if (run_ != used) {
                           refresh();
                       }
                   });
    }

    void display(UsageContent content) {
        const Noun& tasks = (run_ ? wordsOf(*run_) : taskWords).task;
        showTasks_->setText(QString("Show %1").arg(qs(tasks.manyTitle)));
        hint_->setText(QString("Click a row to filter %1 and the Timeline.").arg(qs(tasks.manyTitle)));
        for (const auto& [label, text] : {std::pair{summary_, content.summary},
                                          {explanation_, content.explanation},
                                          {idleSummary_, content.idleSummary},
                                          {caveats_, content.caveats}}) {
            label->setText(text);
            label->setVisible(!text.isEmpty());
        }
        resource_->setVisible(content.hasGpus);
        resource_->setCurrentText(content.chart.y.title);
        chart_->setChart(std::move(content.chart));
        const QScopedValueRollback quiet(updating_, true);
        for (const auto& [view, table] :
             {std::pair{table_, &content.table}, {idle_, &content.idle}, {causes_, &content.causes}}) {
            view->setVisible(!table->rows.empty());
            view->setTable(std::move(*table));
        }
        selections_ = std::move(content.selections);
        idlePeriods_ = std::move(content.idlePeriods);
        dropStaleSelection();
    }

    [[nodiscard]] TaskSelection selected() const {
        const std::vector<std::size_t> rows = table_->selectedSourceRows();
        return rows.empty() ? TaskSelection() : selections_.at(rows.front());
    }

    void filterBySelection() {
        if (!updating_) {
            context().setTaskFilter(selected());
        }
    }

    /// The filter may be changed on another page, and the rows of a moving run change places.
    void dropStaleSelection() {
        if (selected() != context().taskFilter()) {
            const QScopedValueRollback quiet(updating_, true);
            table_->clearSelection();
        }
    }

    void showIdlePeriod() {
        if (const std::vector<std::size_t> rows = idle_->selectedSourceRows(); !rows.empty()) {
            const IdlePeriod& period = idlePeriods_.at(rows.front());
            context().setRange(TimeRange{period.from, period.to});
        }
    }

    QComboBox* grouping_ = comboBox("Add up by");
    QComboBox* resource_ = comboBox("Resource to chart", {"CPUs", "GPUs"});
    ElidedLabel* hint_ = new ElidedLabel(Ink::MutedText);
    QPushButton* showTasks_ = button("Show Tasks", "tasks", [this] { Q_EMIT context().pageRequested(PageId::Tasks); });
    QPushButton* showTimeline_ =
        button("Show Timeline", "timeline", [this] { Q_EMIT context().pageRequested(PageId::Timeline); });
    QLabel* summary_ = plainLabel();
    ChartView* chart_ = new ChartView;
    SummaryTable* table_ = new SummaryTable("Usage by group");
    QLabel* explanation_ = plainLabel({}, Tone::Muted);
    QLabel* caveats_ = plainLabel({}, Tone::Muted);
    QLabel* idleSummary_ = plainLabel();
    SummaryTable* idle_ = new SummaryTable("Idle periods");
    SummaryTable* causes_ = new SummaryTable("Causes of waiting");

    SnapshotPtr run_;
    std::optional<Resource> charted_; ///< The user's choice.
    std::vector<TaskSelection> selections_;
    std::vector<IdlePeriod> idlePeriods_;
    bool updating_ = false; ///< A change of selection is then not the user's.
    Job job_;
};

} // namespace

Page* makeUsagePage(PageContext& context) {
    return new UsagePage(context);
}

} // namespace signalbox::ui
