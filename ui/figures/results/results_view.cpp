#include "ui/figures/results/results_view.h"

#include "ui/figures/results/comparison_figures.h"
#include "ui/figures/results/slice_figures.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QComboBox>
#include <QGridLayout>

namespace signalbox::ui {
namespace {

QLabel* labelFor(QComboBox* box, const QString& text) {
    auto* label = new QLabel(text);
    label->setBuddy(box);
    return label;
}

} // namespace

ResultsView::ResultsView()
    : buttons_(row()), verdict_(plainLabel()), metric_(narrowComboBox("Rank by", 13)),
      baseline_(narrowComboBox("Baseline", 13)), ranking_(new SummaryTable("Ranking")),
      footnote_(plainLabel({}, Tone::Muted)), differencesHeading_(plainLabel({}, Tone::Heading)),
      dimension_(narrowComboBox("By", 13)), differences_(new SummaryTable("Differences from the baseline")) {
    verdict_->setObjectName("verdict");
    verdict_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    for (const MetricSpec& metric : allMetrics()) {
        metric_->addItem(qs(metric.title));
    }
    nameDimensions(*dimension_, taskWords, "%1");
    dimension_->setCurrentIndex(static_cast<int>(Dimension::Width));
    ranking_->fitRows(12);
    differences_->fitRows(12);

    QHBoxLayout* choices =
        row({labelFor(metric_, "Ran&k by"), metric_, labelFor(baseline_, "&Baseline"), baseline_, emptySpace()});
    auto* grid = new QGridLayout;
    grid->setSpacing(8);
    for (std::size_t place = 0; place < charts_.size(); ++place) {
        charts_[place] = new ChartView;
        charts_[place]->setMinimumHeight(14 * fontMetrics().height());
        grid->addWidget(charts_[place], static_cast<int>(place / 2), static_cast<int>(place % 2));
        for (ChartView* earlier : std::span(charts_).first(place)) {
            charts_[place]->zoomWith(*earlier);
        }
        connect(charts_[place], &ChartView::timePicked, this, [this](Time time) {
            std::ranges::for_each(charts_, [time](ChartView* chart) { chart->setTimeCursor(time); });
        });
    }
    QHBoxLayout* slicing = row({{differencesHeading_, 1}, labelFor(dimension_, "B&y"), dimension_});

    auto* content = new QWidget;
    column(content, 8, 8, {verdict_, choices, ranking_, footnote_, {grid, 1}, slicing, differences_});
    buttons_->setContentsMargins(8, 6, 8, 8);
    buttons_->addStretch();
    column(this, 0, 0, {scrolling(content), buttons_});

    connect(metric_, &QComboBox::currentIndexChanged, this, &ResultsView::rank);
    connect(metric_, &QComboBox::currentIndexChanged, this, [this] { Q_EMIT rankedBy(comparison_.rankBy); });
    connect(baseline_, &QComboBox::currentIndexChanged, this, &ResultsView::rank);
    connect(dimension_, &QComboBox::currentIndexChanged, this, &ResultsView::showDifferences);
    connect(ranking_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &ResultsView::selectionChanged);
    connect(this, &ResultsView::selectionChanged, this, &ResultsView::drawCharts);
    connect(this, &ResultsView::selectionChanged, this, &ResultsView::showDifferences);
}

void ResultsView::addButton(QWidget* button) {
    buttons_->addWidget(button);
}

void ResultsView::setComparison(Comparison comparison) {
    ranking_->clearSelection();
    comparison_ = std::move(comparison);
    const QSignalBlocker quietMetric(metric_);
    const QSignalBlocker quietBaseline(baseline_);
    nameDimensions(*dimension_, wordsOf(*comparison_.contenders.front().snapshot), "%1");
    baseline_->clear();
    for (const Contender& contender : comparison_.contenders) {
        baseline_->addItem(labelOf(contender));
    }
    baseline_->setCurrentIndex(static_cast<int>(comparison_.baseline));
    metric_->setCurrentIndex(static_cast<int>(comparison_.rankBy));
    std::ranges::for_each(charts_, [](ChartView* chart) { chart->setChart({.emptyText = "Drawing…"}); });
    rank();
}

std::vector<std::size_t> ResultsView::selected() const {
    std::vector<std::size_t> contenders = ranking_->selectedSourceRows();
    const std::vector<std::size_t> ranking = comparison_.ranking(comparison_.rankBy);
    std::ranges::for_each(contenders, [&](std::size_t& row) { row = ranking[row]; });
    return contenders;
}

void ResultsView::rank() {
    ranking_->clearSelection();
    comparison_.rankBy = static_cast<Metric>(metric_->currentIndex());
    comparison_.baseline = static_cast<std::size_t>(baseline_->currentIndex());
    const Contender& baseline = comparison_.contenders[comparison_.baseline];
    const bool replay = baseline.distance && !baseline.recorded();
    verdict_->setText(
        (replay ? distanceSentence(labelOf(baseline), *baseline.distance, wordsOf(*baseline.snapshot).task) + '\n'
                : QString()) +
        verdictOf(comparison_));
    ranking_->setTable(rankingTable(comparison_));
    footnote_->setText((rankingFootnote(comparison_) + " Select rows to chart, race or launch them.").trimmed());

    drawCharts();
    showDifferences();
}

Comparison ResultsView::selectedOrAll() const {
    const std::vector<std::size_t> chosen = selected();
    if (chosen.empty()) {
        return comparison_;
    }
    Comparison some{.contenders = {comparison_.contenders[comparison_.baseline]}, .rankBy = comparison_.rankBy};
    for (const std::size_t index : chosen) {
        if (index != comparison_.baseline) {
            some.contenders.push_back(comparison_.contenders[index]);
        }
    }
    return some;
}

void ResultsView::drawCharts() {
    drawing_.start(
        [all = comparison_, some = selectedOrAll()](Job::Control&) {
            return std::array{rankingChart(all),
                              overlaidCurves(some, Curve::Completed),
                              overlaidCurves(some, Curve::Queued),
                              overlaidCurves(some, mainUseCurve(all)),
                              overlaidDistributions(some, TaskFigure::Wait),
                              overlaidDistributions(some, TaskFigure::Jct)};
        },
        [this](std::array<Chart, 6> charts) {
            for (std::size_t place = 0; place < charts.size(); ++place) {
                charts_[place]->setChart(std::move(charts[place]));
            }
        });
}

void ResultsView::showDifferences() {
    if (comparison_.contenders.empty()) {
        return;
    }
    std::vector<std::size_t> chosen = selected();
    std::erase(chosen, comparison_.baseline);
    const std::size_t contender = chosen.empty() ? challengerOf(comparison_) : chosen.front();
    const Dimension dimension = allDimensions[static_cast<std::size_t>(dimension_->currentIndex())];
    const QString heading =
        QString("%1 against %2")
            .arg(labelOf(comparison_.contenders[contender]), labelOf(comparison_.contenders[comparison_.baseline]));
    differencesJob_.start([all = comparison_, contender,
                           dimension](Job::Control&) { return differencesTable(all, contender, dimension); },
                          [this, heading](Table table) {
                              differencesHeading_->setText(heading);
                              differences_->setTable(std::move(table));
                          });
}

} // namespace signalbox::ui
