#include "ui/figures/charts/chart_view.h"
#include "ui/figures/charts/summary_table.h"
#include "ui/figures/results/eta_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/pages/common/page.h"
#include "ui/widgets/job.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QComboBox>
#include <QGridLayout>

#include <array>

namespace signalbox::ui {

namespace {

/// Whether the predictions can be trusted.
class EtaPage : public Page {
public:
    explicit EtaPage(PageContext& context) : Page(context) {
        auto* grid = new QGridLayout;
        grid->setSpacing(8);
        for (int place = 0; ChartView * &chart : charts_) {
            chart = new ChartView;
            chart->setMinimumHeight(12 * fontMetrics().height());
            context.link(*chart);
            grid->addWidget(chart, place / 2, place % 2);
            ++place;
        }
        scores_->fitRows(static_cast<int>(allEtaSources.size()));
        scores_->setToolTip(literalRichText(etaScoreExplanation()));
        breakdown_->fitRows(10);
        for (const Dimension dimension : allDimensions) {
            dimension_->addItem(QString("By %1").arg(qs(nameOf(dimension))));
        }
        connect(dimension_, &QComboBox::currentIndexChanged, this, &EtaPage::refreshBreakdown);

        QVBoxLayout* layout = scrollingColumn(this, 8, 8, {verdict_, scores_, {grid, 1}});
        layout->addWidget(dimension_, 0, Qt::AlignLeft);
        layout->addWidget(breakdown_);
        layout->addWidget(
            plainLabel(etaScoreExplanation() + " A baseline's column gives its mean error.", Tone::Muted));
    }

    void present(const SnapshotPtr& snapshot) override {
        run_ = snapshot;
        const Totals& totals = run_->totals;
        QString verdict = etaVerdict(totals);
        if (verdict.isEmpty()) {
            verdict =
                totals.tasks.ended() < totals.tasks.total
                    ? "Each task's ETA is scored when the task completes. None has yet."
                    : "No task that completed had an ETA. Check that the setting eta is not off. A task gets an ETA "
                      "only if something is known of its function, or it has a time limit.";
        }
        verdict_->setText(verdict);
        scores_->setTable(etaScoreTable(totals));
        charts_[0]->setChart(predictedVsActualChart(*run_));
        charts_[1]->setChart(etaErrorChart(*run_));
        charts_[2]->setChart(etaCoverageChart(*run_));
        charts_[3]->setChart(predictedEndChart(*run_));
        if (!breakdownJob_.busy()) {
            refreshBreakdown();
        }
    }

    void reset() override {
        breakdownJob_.cancel();
        run_.reset();
        breakdown_->setTable({});
        std::ranges::for_each(charts_, [](ChartView* chart) { chart->setChart({}); });
    }

private:
    /// Takes a pass over the tasks, so it runs in the background, and catches up with the run when it is done.
    void refreshBreakdown() {
        if (!run_ || run_->depth < Depth::Tasks) {
            return;
        }
        const Dimension dimension = allDimensions[static_cast<std::size_t>(dimension_->currentIndex())];
        breakdownJob_.start([run = run_, dimension](Job::Control&) { return etaSliceTable(*run, dimension); },
                            [this, used = run_](Table table) {
                                breakdown_->setTable(std::move(table));
                                if (run_ != used) {
                                    refreshBreakdown();
                                }
                            });
    }

    QLabel* verdict_ = plainLabel();
    SummaryTable* scores_ = new SummaryTable("ETA accuracy by source");
    std::array<ChartView*, 4> charts_{};
    QComboBox* dimension_ = comboBox("Break down by");
    SummaryTable* breakdown_ = new SummaryTable("ETA accuracy in detail");
    std::shared_ptr<const Snapshot> run_;
    Job breakdownJob_;
};

} // namespace

Page* makeEtaPage(PageContext& context) {
    return new EtaPage(context);
}

} // namespace signalbox::ui
