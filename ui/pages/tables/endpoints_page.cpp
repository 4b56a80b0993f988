#include "core/analysis/snapshot.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/pages/common/either_page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/tables/filtered_table_page.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QSplitter>

namespace signalbox::ui {

namespace {

/// The endpoints, above their pilots and nodes: all of them, or those of the selected endpoint.
class EndpointsPage : public Page {
public:
    explicit EndpointsPage(PageContext& context) : Page(context) {
        const auto commands = {Command::AddEndpoint,   Command::DrainEndpoint,  Command::BlockEndpoint,
                               Command::BreakEndpoint, Command::RemoveEndpoint, Command::TestEndpoint};
        context.setContextMenu(*endpoints_, commands);
        nodes_->setEmptyText("Working…");
        pilots_->setEmptyText("There are no pilots. One is asked for when a waiting task needs it.");
        pilots_->setSelectionMode(QAbstractItemView::NoSelection);
        for (QLabel* heading : {nodesHeading_, pilotsHeading_}) {
            heading->setFont(scaled(font(), 1, QFont::DemiBold));
        }
        column(pilotPart_, 0, 4, {pilotsHeading_, pilots_});
        pilotPart_->hide();
        auto* upper = new QWidget;
        column(upper, 0, 8, {{endpoints_, 1}, {pilotPart_, 2}});

        auto* lower = new QWidget;
        column(lower, 0, 4, {nodesHeading_, nodes_});
        QSplitter* split = splitter("endpointsAndNodes", upper, lower);
        split->setOrientation(Qt::Vertical);
        split->setHandleWidth(8);
        split->setSizes({6000, 4000});
        buttons_->setLayout(context.buttonRow(commands));
        column(this, 8, 8, {buttons_, {split, 1}});

        connect(endpoints_, &RecordTable::chosen, this,
                [&context](std::size_t endpoint) { context.selectEndpoint(EndpointId(endpoint)); });
        connect(&context, &PageContext::selectionChanged, this, &EndpointsPage::followSelection);
        followSelection();
    }

    void present(const SnapshotPtr& snapshot) override {
        endpoints_->records().present(snapshot);
        nodes_->records().present(snapshot);
        pilots_->records().present(snapshot);
        pilotPart_->setVisible(usesPilots(*snapshot));
        buttons_->setVisible(context().run().active() || context().run().live());
    }

    void reset() override {
        endpoints_->clear();
        nodes_->clear();
        pilots_->clear();
    }

private:
    void followSelection() {
        const EndpointId endpoint = context().selectedEndpoint();
        if (!endpoint) {
            endpoints_->choose(std::nullopt);
            nodesHeading_->setText("All nodes");
            nodes_->records().setFilter({});
            pilotsHeading_->setText("All pilots");
            pilots_->records().setFilter({});
            return;
        }
        endpoints_->choose(endpoint.index());
        const QString name = qs(context().run().latest()->inputs.catalog()[endpoint].name);
        pilotsHeading_->setText("Pilots of " + name);
        pilots_->records().setFilter([endpoint](const Snapshot& snapshot) -> RecordTest {
            return [&snapshot, endpoint](std::size_t pilot) { return snapshot.pilots[pilot].endpoint == endpoint; };
        });
        nodesHeading_->setText("Nodes of " + name);
        nodes_->records().setFilter([endpoint](const Snapshot& snapshot) -> RecordTest {
            return [&snapshot, endpoint](std::size_t node) {
                return snapshot.inputs.catalog().endpointOf(NodeId(node)) == endpoint;
            };
        });
    }

    QWidget* buttons_ = new QWidget;
    RecordTable* endpoints_ = new RecordTable(endpointTable());
    RecordTable* nodes_ = new RecordTable(nodeTable());
    ElidedLabel* nodesHeading_ = new ElidedLabel;
    QWidget* pilotPart_ = new QWidget;
    RecordTable* pilots_ = new RecordTable(pilotTable());
    ElidedLabel* pilotsHeading_ = new ElidedLabel;
};

} // namespace

Page* makeEndpointsPage(PageContext& context) {
    return eitherPage(context, new EndpointsPage(context), makeWatchedNodesPage(context), isWatch);
}

} // namespace signalbox::ui
