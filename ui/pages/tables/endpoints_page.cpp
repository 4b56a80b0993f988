#include "ui/pages/tables/endpoints_page.h"

#include "ui/figures/tables/record_table.h"
#include "ui/figures/tables/table_specs.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QSplitter>

namespace signalbox::ui {

EndpointsPage::EndpointsPage(PageContext& context)
    : Page(context), endpoints_(new RecordTable(endpointTable())), nodes_(new RecordTable(nodeTable())),
      nodesHeading_(new ElidedLabel) {
    QHBoxLayout* buttons = row(nullptr, 0, 6);
    for (const Command command : {Command::AddEndpoint, Command::DrainEndpoint, Command::BlockEndpoint,
                                  Command::BreakEndpoint, Command::RemoveEndpoint, Command::TestEndpoint}) {
        buttons->addWidget(buttonFor(context.action(command)));
        endpoints_->addAction(context.action(command));
    }
    buttons->addStretch();
    endpoints_->setContextMenuPolicy(Qt::ActionsContextMenu);
    nodes_->setEmptyText("Working…");
    nodesHeading_->setFont(scaled(font(), 1, QFont::DemiBold));

    auto* lower = new QWidget;
    QVBoxLayout* lowerLayout = column(lower, 0, 4);
    lowerLayout->addWidget(nodesHeading_);
    lowerLayout->addWidget(nodes_);
    auto* split = new QSplitter(Qt::Vertical);
    split->setObjectName("endpointsAndNodes");
    split->setChildrenCollapsible(false);
    split->setHandleWidth(8);
    split->addWidget(endpoints_);
    split->addWidget(lower);
    split->setSizes({6000, 4000});
    QVBoxLayout* layout = column(this, 8);
    layout->addLayout(buttons);
    layout->addWidget(split);

    connect(endpoints_, &RecordTable::chosen, this,
            [&context](std::size_t endpoint) { context.selectEndpoint(EndpointId(endpoint)); });
    connect(&context, &PageContext::selectionChanged, this, &EndpointsPage::followSelection);
    followSelection();
}

void EndpointsPage::present(const SnapshotPtr& snapshot) {
    endpoints_->records().present(snapshot);
    nodes_->records().present(snapshot);
}

void EndpointsPage::reset() {
    endpoints_->clear();
    nodes_->clear();
}

void EndpointsPage::followSelection() {
    const EndpointId endpoint = context().selectedEndpoint();
    if (!endpoint) {
        endpoints_->choose(std::nullopt);
        nodesHeading_->setText("All nodes");
        nodes_->records().setFilter({});
        return;
    }
    endpoints_->choose(endpoint.index());
    nodesHeading_->setText("Nodes of " + qs(context().run().latest()->inputs.catalog()[endpoint].name));
    nodes_->records().setFilter([endpoint](const Snapshot& snapshot) -> RecordTest {
        return [&snapshot, endpoint](std::size_t node) {
            return snapshot.inputs.catalog().endpointOf(NodeId(node)) == endpoint;
        };
    });
}

} // namespace signalbox::ui
