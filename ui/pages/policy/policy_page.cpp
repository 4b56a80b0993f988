#include "ui/figures/charts/chart_view.h"
#include "ui/figures/policy/policy_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/pages/common/page.h"
#include "ui/widgets/job.h"
#include "ui/widgets/panels.h"

#include <QGridLayout>

namespace signalbox::ui {

namespace {

/// What a far-memory, elastic or GPU-sharing policy is doing.
class PolicyPage : public Page {
public:
    explicit PolicyPage(PageContext& context)
        : Page(context), board_(new BoardView([&context](TaskId task) { context.selectTask(task); })) {
        totals_->setObjectName("policyTotals");
        board_->setObjectName("policyBoard");
        grid_->setSpacing(8);
        scrollingColumn(this, 8, 8, {totals_, board_, {grid_, 1}});

        connect(&context, &PageContext::selectionChanged, this, [this, &context] {
            board_->setSelected(context.selectedTask());
            if (isVisible()) {
                refresh();
            }
        });
    }

    void present(const SnapshotPtr& snapshot) override {
        run_ = snapshot;
        if (!refreshing_.busy()) {
            refresh();
        }
    }

    void reset() override {
        refreshing_.cancel();
        run_.reset();
        display({});
        std::ranges::for_each(charts_, &ChartView::follow);
    }

    [[nodiscard]] bool appliesTo(const Snapshot& snapshot) const override { return policyKindOf(snapshot).has_value(); }

private:
    /// Takes a pass over the attempts, so it runs in the background, and catches up with the run when it is done.
    void refresh() {
        const std::optional<PolicyKind> kind = run_ && run_->depth == Depth::Full ? policyKindOf(*run_) : std::nullopt;
        if (!kind) {
            return;
        }
        refreshing_.start(
            [run = run_, kind, focus = context().selectedTask()](Job::Control&) {
                PolicyFigures figures = policyFigures(*run, *kind, focus);
                figures.charts.push_back(queueChart(*run));
                figures.charts.push_back(utilizationChart(*run));
                return figures;
            },
            [this, shown = run_](PolicyFigures figures) {
                display(std::move(figures));
                if (run_ != shown) {
                    refresh();
                }
            });
    }

    void display(PolicyFigures figures) {
        constexpr int chartsInARow = 3;
        QStringList totals;
        for (const auto& [name, value] : figures.totals) {
            totals << QString(name + ": " + value).replace(' ', QChar::Nbsp);
        }
        totals_->setText(totals.join("  ·  "));
        board_->setBoard(std::move(figures.board));
        while (charts_.size() < figures.charts.size()) {
            const int place = static_cast<int>(charts_.size());
            auto* chart = charts_.emplace_back(new ChartView);
            chart->setMinimumHeight(13 * fontMetrics().height());
            chart->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
            context().link(*chart);
            grid_->addWidget(chart, place / chartsInARow, place % chartsInARow);
        }
        for (std::size_t place = 0; place < charts_.size(); ++place) {
            charts_[place]->setVisible(place < figures.charts.size());
            charts_[place]->setChart(place < figures.charts.size() ? std::move(figures.charts[place]) : Chart());
        }
    }

    QLabel* totals_ = plainLabel();
    BoardView* board_;
    QGridLayout* grid_ = new QGridLayout;
    std::vector<ChartView*> charts_;
    std::shared_ptr<const Snapshot> run_;
    Job refreshing_;
};

} // namespace

Page* makePolicyPage(PageContext& context) {
    return new PolicyPage(context);
}

} // namespace signalbox::ui
