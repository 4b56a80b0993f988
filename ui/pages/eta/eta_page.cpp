#include "core/analysis/recorded_states.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/charts/summary_table.h"
#include "ui/figures/results/eta_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/slice_figures.h"
#include "ui/figures/results/start_figures.h"
#include "ui/figures/results/status_text.h"
#include "ui/pages/common/page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/widgets/job.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QComboBox>
#include <QGridLayout>
#include <QTabBar>
#include <QTimer>

#include <array>

namespace signalbox::ui {

namespace {

/// In the order of the page's tabs.
enum class Predicted : std::uint8_t { Starts, Finishes };

/// What takes a pass over the tasks.
struct EtaDetails {
    Table breakdown;
    std::array<Chart, 4> charts;
};

EtaDetails etaDetailsOf(const Snapshot& run, Predicted predicted, Dimension dimension) {
    constexpr std::size_t mostTasksDrawn = 20'000;
    if (predicted == Predicted::Starts) {
        auto [waits, error, coverage, contest] = startCharts(run, mostTasksDrawn);
        return {startSliceTable(run, dimension),
                {std::move(waits), std::move(contest), std::move(error), std::move(coverage)}};
    }
    return {etaSliceTable(run, dimension),
            {predictedVsActualChart(run, mostTasksDrawn), etaErrorChart(run), etaCoverageChart(run),
             isRecorded(run.inputs) ? etaBaselinesChart(run) : predictedEndChart(run)}};
}

QString whyNoFinishScores(const Snapshot& run) {
    if (isRecorded(run.inputs)) {
        return run.totals.starts.own.error.count == 0
                   ? whyNoStartScores(run)
                   : "Each job's predicted finish is scored when the job ends. None has yet.";
    }
    return (run.totals.tasks.ended() < run.totals.tasks.total
                ? QString("Each %1's ETA is scored when the %1 completes. None has yet.")
                : QString("No %1 that completed was given an ETA as it arrived. A %1 gets one only if forecasts are "
                          "switched on in the settings, and it has a time limit or others like it have run."))
        .arg(qs(wordsOf(run).task.one));
}

void showIfAny(QLabel* label, const QString& text) {
    label->setText(text);
    label->setVisible(!text.isEmpty());
}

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
        predicted_->setAccessibleName("Which predictions");
        predicted_->setExpanding(false);
        predicted_->addTab("Starts");
        predicted_->addTab("Finishes");
        connect(predicted_, &QTabBar::currentChanged, this, [this] {
            clearFigures();
            refresh();
        });
        nextChart_.setInterval(35);
        connect(&nextChart_, &QTimer::timeout, this, &EtaPage::showNextChart);
        scores_->fitRows(5);
        breakdown_->fitRows(10);
        nameDimensions(*dimension_, taskWords, "By %1");
        connect(dimension_, &QComboBox::currentIndexChanged, this, &EtaPage::refreshDetails);

        QVBoxLayout* layout =
            scrollingColumn(this, 8, 8, {predicted_, verdict_, slurmVerdict_, provenance_, scores_, {grid, 1}});
        layout->addWidget(dimension_, 0, Qt::AlignLeft);
        addItems(layout, {breakdown_, explanation_, emptySpace()});
    }

    void present(const SnapshotPtr& snapshot) override {
        if (!std::exchange(run_, snapshot)) {
            // On a real cluster the wait is what people ask about, and what Slurm estimates.
            const Predicted first = isRecorded(run_->inputs) ? Predicted::Starts : Predicted::Finishes;
            predicted_->setCurrentIndex(static_cast<int>(first));
            nameDimensions(*dimension_, wordsOf(*run_), "By %1");
        }
        refresh();
    }

    void reset() override {
        run_.reset();
        clearFigures();
    }

private:
    [[nodiscard]] Predicted predicted() const { return static_cast<Predicted>(predicted_->currentIndex()); }

    void clearFigures() {
        detailsJob_.cancel();
        nextChart_.stop();
        breakdown_->setTable({});
        for (ChartView* chart : charts_) {
            chart->setChart({});
            chart->follow();
        }
    }

    void refresh() {
        if (!run_) {
            return;
        }
        const Totals& totals = run_->totals;
        const bool starts = predicted() == Predicted::Starts;
        const QString verdict = starts ? startVerdict(*run_) : etaVerdict(*run_);
        const bool scored = !verdict.isEmpty();
        verdict_->setText(scored ? verdict : starts ? whyNoStartScores(*run_) : whyNoFinishScores(*run_));
        showIfAny(slurmVerdict_, starts ? slurmVerdict(*run_) : QString());
        showIfAny(provenance_, scored ? forecastProvenance(*run_) : QString());
        const QString explanation = starts ? startScoreExplanation(totals) : etaScoreExplanation();
        explanation_->setText(explanation + " A baseline's column gives its mean error.");
        scores_->setToolTip(literalRichText(explanation));
        scores_->setTable(starts ? startScoreTable(*run_) : etaScoreTable(totals, wordsOf(*run_).task));
        for (QWidget* figures : std::initializer_list<QWidget*>{scores_, dimension_, breakdown_, explanation_}) {
            figures->setVisible(scored);
        }
        detailsStale_ = true;
        if (!detailsJob_.busy() && !nextChart_.isActive()) {
            refreshDetails();
        }
    }

    /// Runs in the background, and catches up with the run once its last chart is shown.
    void refreshDetails() {
        if (!run_) {
            return;
        }
        detailsStale_ = false;
        const Dimension dimension = allDimensions[static_cast<std::size_t>(dimension_->currentIndex())];
        detailsJob_.start([run = run_, predicted = predicted(),
                           dimension](Job::Control&) { return etaDetailsOf(*run, predicted, dimension); },
                          [this](EtaDetails details) {
                              breakdown_->setTable(std::move(details.breakdown));
                              setCharts(std::move(details.charts));
                          });
    }

    void setCharts(std::array<Chart, 4> charts) {
        for (std::size_t place = 0; place < charts.size(); ++place) {
            // Once the run is over, nothing will come to fill an empty one.
            charts_[place]->setVisible(!charts[place].empty() || context().run().active());
        }
        made_ = std::move(charts);
        shown_ = 0;
        nextChart_.start();
    }

    /// One at a time, so that no frame has to draw them all.
    void showNextChart() {
        charts_.at(shown_)->setChart(std::move(made_.at(shown_)));
        if (++shown_ == charts_.size()) {
            nextChart_.stop();
            if (detailsStale_) {
                refreshDetails();
            }
        }
    }

    QTabBar* predicted_ = new QTabBar;
    QLabel* verdict_ = plainLabel();
    QLabel* slurmVerdict_ = plainLabel();
    QLabel* provenance_ = plainLabel({}, Tone::Muted);
    SummaryTable* scores_ = new SummaryTable("ETA accuracy by source");
    std::array<ChartView*, 4> charts_{};
    QComboBox* dimension_ = comboBox("Break down by");
    SummaryTable* breakdown_ = new SummaryTable("ETA accuracy in detail");
    QLabel* explanation_ = plainLabel({}, Tone::Muted);
    std::shared_ptr<const Snapshot> run_;
    Job detailsJob_;
    bool detailsStale_ = false;
    std::array<Chart, 4> made_;
    std::size_t shown_ = 0; ///< How many of `made_` have gone to their views.
    QTimer nextChart_;
};

} // namespace

Page* makeEtaPage(PageContext& context) {
    return new EtaPage(context);
}

} // namespace signalbox::ui
