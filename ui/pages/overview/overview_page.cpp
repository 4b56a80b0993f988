#include "core/analysis/recorded_states.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/results/guess_note.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/task_bar.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/common/either_page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/overview/cluster_overview.h"
#include "ui/pages/overview/endpoint_panel.h"
#include "ui/pages/overview/tile_row.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QTimer>

namespace signalbox::ui {

namespace {

struct OverviewChart {
    const char* name;
    int row;
    int column;
    Chart (*make)(const Snapshot&);
};

/// Shown only where the window has room for it.
constexpr int spareColumn = 2;

/// A log that was played without forecasts never will have any, so their charts give way.
bool lacksEtas(const Snapshot& run) {
    return isRecorded(run.inputs) && !run.totals.etaSource;
}

constexpr OverviewChart overviewCharts[] = {
    {"utilization", 0, 0, [](const Snapshot& run) { return utilizationChart(run); }},
    {"queue", 1, 0, [](const Snapshot& run) { return queueChart(run); }},
    {"accuracy", 0, 1,
     [](const Snapshot& run) { return lacksEtas(run) ? progressChart(run) : predictedVsActualChart(run, 5'000); }},
    {"error", 0, spareColumn, [](const Snapshot& run) { return etaErrorChart(run); }},
    {"end", 1, spareColumn,
     [](const Snapshot& run) { return isRecorded(run.inputs) ? etaBaselinesChart(run) : predictedEndChart(run); }},
};

class OverviewPage : public Page {
public:
    explicit OverviewPage(PageContext& context) : Page(context) {
        grid_->setSpacing(8);
        const auto place = [this](QWidget* card, int line, int across) {
            card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
            card->setMinimumSize(200, 130);
            grid_->addWidget(card, line, across);
        };
        for (const OverviewChart& chart : overviewCharts) {
            ChartView* view = charts_.emplace_back(new ChartView);
            view->setObjectName(chart.name);
            context.link(*view);
            place(view, chart.row, chart.column);
        }
        place(endpoints_, 1, 1);
        column(this, 8, 8, {tiles_, bar_, scope_, {grid_, 1}, guesses_});

        connect(endpoints_, &EndpointPanel::picked, &context, &PageContext::selectEndpoint);
        connect(&context, &PageContext::selectionChanged, this,
                [this] { endpoints_->setSelected(this->context().selectedEndpoint()); });
        chartTimer_.setInterval(35);
        connect(&chartTimer_, &QTimer::timeout, this, &OverviewPage::refreshNextChart);
    }

    void present(const SnapshotPtr& snapshot) override {
        const RunWatcher& run = context().run();
        const bool over = !run.active() && snapshot == run.latest();
        tiles_->present(headlinesOf(*snapshot, over));
        bar_->present(*snapshot);
        scope_->setText(QString("Counts and waits are of the %1 that waited or ran in this range, whenever they ended.")
                            .arg(qs(wordsOf(*snapshot).task.many)));
        scope_->setVisible(snapshot->range.has_value());
        guesses_->present(run.latest());
        endpoints_->present(snapshot);

        const bool first = !std::exchange(snapshot_, snapshot);
        placeSpareCharts();
        staleCharts_ = charts_.size();
        if (first) {
            while (staleCharts_ > 0) {
                refreshNextChart();
            }
        } else if (!chartTimer_.isActive()) {
            chartTimer_.start();
        }
    }

    void reset() override {
        snapshot_.reset();
        staleCharts_ = 0;
        guesses_->reset();
        endpoints_->present(nullptr);
        for (ChartView* chart : charts_) {
            chart->follow();
        }
    }

protected:
    void resizeEvent(QResizeEvent* event) override {
        placeSpareCharts();
        Page::resizeEvent(event);
    }

private:
    void placeSpareCharts() {
        const bool shown = width() >= fontMetrics().height() * 78 && !(snapshot_ && lacksEtas(*snapshot_));
        for (std::size_t index = 0; index < charts_.size(); ++index) {
            if (overviewCharts[index].column == spareColumn && charts_[index]->isHidden() == shown) {
                charts_[index]->setVisible(shown);
                refreshChart(index);
            }
        }
    }

    void refreshChart(std::size_t index) {
        charts_[index]->setChart(snapshot_ ? overviewCharts[index].make(*snapshot_) : Chart{});
    }

    void refreshNextChart() {
        while (staleCharts_ > 0) {
            --staleCharts_;
            const std::size_t index = std::exchange(nextChart_, (nextChart_ + 1) % charts_.size());
            if (!charts_[index]->isHidden()) {
                refreshChart(index);
                return;
            }
        }
        chartTimer_.stop();
    }

    TileRow* tiles_ = new TileRow(1);
    TaskBar* bar_ = new TaskBar;
    ElidedLabel* scope_ = new ElidedLabel(Ink::MutedText);
    GuessNote* guesses_ = new GuessNote;
    EndpointPanel* endpoints_ = new EndpointPanel;
    QGridLayout* grid_ = new QGridLayout;
    std::vector<ChartView*> charts_;
    SnapshotPtr snapshot_;
    /// Refreshes one chart at each tick, so that no single frame has to draw them all.
    QTimer chartTimer_;
    std::size_t nextChart_ = 0;
    std::size_t staleCharts_ = 0;
};

} // namespace

Page* makeOverviewPage(PageContext& context) {
    return eitherPage(context, new OverviewPage(context), makeClusterOverview(context), looksAhead);
}

} // namespace signalbox::ui
