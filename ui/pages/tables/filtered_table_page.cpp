#include "ui/pages/tables/filtered_table_page.h"

#include "ui/figures/results/status_text.h"
#include "ui/figures/tables/column_fitter.h"
#include "ui/figures/tables/search_keys.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QLineEdit>
#include <QPushButton>

namespace signalbox::ui {

FilteredTablePage::FilteredTablePage(PageContext& context, TableSpec spec, QString noun, const QString& searchHint,
                                     const QStringList& kinds)
    : Page(context), noun_(std::move(noun)), controls_(row()), search_(searchField(searchHint)),
      kind_(comboBox("Show only", kinds)), endpoint_(narrowComboBox("On endpoint", 13, {"Any endpoint"})),
      count_(new ElidedLabel(Ink::MutedText)), table_(new RecordTable(std::move(spec))) {
    kind_->setMaxVisibleItems(12);
    count_->setObjectName("count");
    count_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    count_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* columns = new QPushButton("Columns");
    columns->setAccessibleName("Columns");
    columns->setToolTip("Choose the columns. Those that do not fit are left out");
    columns->setMenu(table_->columns().menu());
    addItems(controls_, {{search_, 3}, kind_, endpoint_, columns, {count_, 2}});
    leadDownTo(*search_, *table_);
    connect(&table_->columns(), &ColumnFitter::fitted, columns, [columns](int hidden) {
        columns->setText(hidden > 0 ? QString("%1 More Column%2").arg(hidden).arg(hidden > 1 ? "s" : "") : "Columns");
    });
    column(this, 8, 8, {controls_, table_});

    connect(search_, &QLineEdit::textChanged, this, &FilteredTablePage::refilter);
    connect(kind_, &QComboBox::currentIndexChanged, this, &FilteredTablePage::refilter);
    connect(endpoint_, &QComboBox::currentIndexChanged, this, &FilteredTablePage::refilter);
    connect(&table_->records(), &SnapshotModel::reordered, this, &FilteredTablePage::showCount);
}

void FilteredTablePage::present(const SnapshotPtr& snapshot) {
    table_->records().present(snapshot);
    listEndpoints(*snapshot);
}

void FilteredTablePage::reset() {
    table_->clear();
    search_->clear();
    kind_->setCurrentIndex(0);
    endpoint_->setCurrentIndex(0);
    endpoint_->model()->removeRows(1, endpoint_->count() - 1);
    endpointsListed_.clear();
}

void FilteredTablePage::listEndpoints(const Snapshot& snapshot) {
    endpoint_->setItemText(0, "Any " + qs(wordsOf(snapshot).endpoint.one));
    const std::vector<std::string>& names = snapshot.inputs.catalog().endpointNames().all();
    // A run as it was earlier may have fewer. A watch may have others, or the same in another order.
    if (std::ranges::mismatch(names, endpointsListed_).in1 == names.end()) {
        return;
    }
    const int before = endpoint_->currentIndex();
    const QString chosen = endpoint_->currentText();
    {
        const QSignalBlocker quiet(endpoint_);
        endpoint_->model()->removeRows(1, endpoint_->count() - 1);
        endpoint_->addItems(qsList(names));
        endpoint_->setCurrentIndex(std::max(endpoint_->findText(chosen), 0));
    }
    endpointsListed_ = names;
    if (endpoint_->currentIndex() != before) {
        refilter();
    }
}

void FilteredTablePage::refilter() {
    const int endpoint = endpoint_->currentIndex();
    table_->records().setFilter(filter(kind_->currentIndex(),
                                       endpoint > 0 ? EndpointId(static_cast<std::size_t>(endpoint - 1)) : EndpointId(),
                                       search_->text().toStdString()));
    showCount();
}

void FilteredTablePage::addControl(QWidget* control) {
    controls_->insertWidget(controls_->count() - 1, control);
}

void FilteredTablePage::listTasks() {
    context().link(*table_);
    connect(context().action(Command::Find), &QAction::triggered, this, [this] {
        Q_EMIT context().pageRequested(PageId::Tasks);
        if (isVisible()) {
            search_->setFocus();
            search_->selectAll();
        }
    });
    connect(&context(), &PageContext::rangeChanged, this, &FilteredTablePage::refilter);
    connect(&context(), &PageContext::taskFilterChanged, this, &FilteredTablePage::refilter);
}

void FilteredTablePage::showCount() {
    const SnapshotModel& records = table_->records();
    const SnapshotPtr& snapshot = records.snapshot();
    if (!snapshot || snapshot->depth < Depth::Tasks || !records.settled()) {
        count_->setText("Working…");
        table_->setEmptyText("Working…");
        return;
    }
    const std::size_t all = records.spec().count(*snapshot);
    const auto listed = static_cast<std::size_t>(records.rowCount());
    count_->setText((listed == all ? QString() : countText(listed) + " of ") + counted(all, noun_));
    table_->setEmptyText(
        all == 0
            ? QString("There is no %1 yet.").arg(noun_)
            : QString("No %1 matches. Clear the search, or widen the choices or the time range above.").arg(noun_));
}

} // namespace signalbox::ui
