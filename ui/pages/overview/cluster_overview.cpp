#include "ui/pages/overview/cluster_overview.h"

#include "core/analysis/watch_caveats.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/watch_text.h"
#include "ui/figures/tables/record_table.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/pages/overview/node_map.h"
#include "ui/pages/overview/tile_row.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

class ClusterOverview : public Page {
public:
    explicit ClusterOverview(PageContext& context) : Page(context) {
        mine_->setEmptyText("None of your jobs is waiting or running. The Jobs page lists everyone's.");
        mine_->records().setFilter([](const Snapshot& run) -> RecordTest {
            return [&run](std::size_t job) { return isActive(run.tasks[job]) && isMine(run, TaskId(job)); };
        });
        context.link(*mine_);
        QHBoxLayout* cards = row();
        for (QWidget* card : std::initializer_list<QWidget*>{queue_, use_, nodes_}) {
            card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
            card->setMinimumSize(180, 130);
            cards->addWidget(card);
        }
        mine_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        blindSpots_->setObjectName("blindSpots");
        row(note_, 0, 6, {new IconLabel(16, "warning", Ink::Warning), {blindSpots_, 1}});
        column(this, 8, 8, {tiles_, {mine_, 1}, {cards, 1}, note_});
    }

    void present(const SnapshotPtr& snapshot) override {
        if (std::exchange(shown_, snapshot) == snapshot) {
            return;
        }
        tiles_->present(clusterHeadlinesOf(*snapshot));
        mine_->records().present(snapshot);
        queue_->setChart(queueChart(*snapshot));
        use_->setChart(utilizationChart(*snapshot));
        nodes_->present(snapshot->cluster);
        // The first says that a simulated cluster is one, as the bar above the page does.
        blindSpots_->setText(qsList(watchCaveats(*snapshot)).mid(snapshot->cluster->simulated ? 1 : 0).join(' '));
        note_->setVisible(!blindSpots_->text().isEmpty());
    }

    void reset() override {
        shown_.reset();
        mine_->clear();
        nodes_->present(nullptr);
        queue_->follow();
        use_->follow();
    }

private:
    SnapshotPtr shown_;
    TileRow* tiles_ = new TileRow(2);
    RecordTable* mine_ = new RecordTable(myJobTable());
    ChartView* queue_ = new ChartView;
    ChartView* use_ = new ChartView;
    NodeMap* nodes_ = new NodeMap;
    QWidget* note_ = new QWidget;
    QLabel* blindSpots_ = plainLabel({}, Tone::Muted);
};

} // namespace

Page* makeClusterOverview(PageContext& context) {
    return new ClusterOverview(context);
}

} // namespace signalbox::ui
