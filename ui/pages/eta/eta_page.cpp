#include "ui/pages/eta/eta_page.h"

#include "ui/figures/results/eta_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QComboBox>
#include <QGridLayout>

namespace signalbox::ui {

EtaPage::EtaPage(PageContext& context)
    : Page(context), verdict_(plainLabel()), scores_(new SummaryTable("ETA accuracy by source")),
      dimension_(comboBox("Break down by")), breakdown_(new SummaryTable("ETA accuracy in detail")) {
    auto* grid = new QGridLayout;
    grid->setSpacing(8);
    for (int place = 0; ChartView * &chart : charts_) {
        chart = new ChartView;
        chart->setMinimumHeight(12 * fontMetrics().height());
        connect(chart, &ChartView::timePicked, &context, [&context](Time time) { context.setCursor(time); });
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
    layout->addWidget(plainLabel(etaScoreExplanation() + " A baseline's column gives its mean error.", Tone::Muted));
}

void EtaPage::present(const SnapshotPtr& snapshot) {
    run_ = snapshot;
    const Totals& totals = run_->totals;
    QString verdict = etaVerdict(totals);
    if (verdict.isEmpty()) {
        verdict = totals.tasks.ended() < totals.tasks.total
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

void EtaPage::reset() {
    breakdownJob_.cancel();
    run_.reset();
    breakdown_->setTable({});
    std::ranges::for_each(charts_, [](ChartView* chart) { chart->setChart({}); });
}

void EtaPage::refreshBreakdown() {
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

} // namespace signalbox::ui
