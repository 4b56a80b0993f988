#include "ui/figures/tables/snapshot_model.h"

#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/widgets/text.h"

#include <QElapsedTimer>

namespace signalbox::ui {

SnapshotModel::SnapshotModel(TableSpec spec, QObject* parent) : QAbstractTableModel(parent), spec_(std::move(spec)) {
    reorderTimer_.setSingleShot(true);
    connect(&reorderTimer_, &QTimer::timeout, this, &SnapshotModel::startOrdering);
}

void SnapshotModel::present(SnapshotPtr snapshot) {
    if (snapshot == latest_) {
        return;
    }
    latest_ = std::move(snapshot);
    if (query_.trivial()) {
        install(latest_, nullptr);
        return;
    }
    // The cells show the new snapshot at once, in the old order until the new one is ready.
    if (order_ && suitsLatest(*order_)) {
        install(latest_, order_);
    }
    if (!ordering_.busy() && !reorderTimer_.isActive()) {
        reorderTimer_.start(static_cast<int>(nextSortAllowed_.remainingTime()));
    }
}

bool SnapshotModel::suitsLatest(const RowOrder& order) const {
    return !isWatch(*latest_) && spec_.count(*latest_) >= order.rows.size();
}

void SnapshotModel::clear() {
    latest_.reset();
    requery();
}

void SnapshotModel::setFilter(RecordFilter filter) {
    query_.filter = std::move(filter);
    requery();
}

void SnapshotModel::addColumn(int position, RecordColumn column) {
    beginInsertColumns({}, position, position);
    spec_.columns.insert(spec_.columns.begin() + position, std::move(column));
    endInsertColumns();
}

void SnapshotModel::dropColumn(int position) {
    beginRemoveColumns({}, position, position);
    spec_.columns.erase(spec_.columns.begin() + position);
    endRemoveColumns();
}

void SnapshotModel::sort(int column, Qt::SortOrder order) {
    const bool known = column >= 0 && column < columnCount();
    query_.key = known ? spec_.columns[static_cast<std::size_t>(column)].key : spec_.order;
    query_.descending = known && order == Qt::DescendingOrder;
    requery();
}

void SnapshotModel::requery() {
    reorderTimer_.stop();
    ordering_.cancel();
    queryChanged_ = latest_ && !query_.trivial();
    if (queryChanged_) {
        startOrdering();
    } else {
        install(latest_, nullptr);
    }
}

void SnapshotModel::startOrdering() {
    QElapsedTimer clock;
    clock.start();
    ordering_.start(
        [snapshot = latest_, count = spec_.count(*latest_), query = query_](Job::Control& control) {
            return std::make_shared<const RowOrder>(orderRows(*snapshot, count, query, control.cancelled));
        },
        [this, snapshot = latest_, clock](std::shared_ptr<const RowOrder> order) {
            // Waiting three times as long as the sort took keeps an active run from occupying a whole core.
            nextSortAllowed_.setRemainingTime(3 * clock.elapsed());
            queryChanged_ = false;
            const bool fits = suitsLatest(*order);
            install(fits ? latest_ : snapshot, std::move(order));
            if (snapshot != latest_) {
                reorderTimer_.start(static_cast<int>(nextSortAllowed_.remainingTime()));
            }
        });
}

void SnapshotModel::install(SnapshotPtr snapshot, std::shared_ptr<const RowOrder> order) {
    Q_EMIT aboutToReorder();
    const int rows = static_cast<int>(order ? order->records.size() : snapshot ? spec_.count(*snapshot) : 0);
    if (rows < rows_) {
        beginRemoveRows({}, rows, rows_ - 1);
        rows_ = rows;
        endRemoveRows();
    }
    discardInBackground(std::exchange(shown_, std::move(snapshot)));
    order_ = std::move(order);
    if (const Vocabulary* words = shown_ ? &wordsOf(*shown_) : words_; words != words_) {
        words_ = words;
        Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    }
    if (rows_ > 0) {
        Q_EMIT dataChanged(index(0, 0), index(rows_ - 1, columnCount() - 1));
    }
    if (rows > rows_) {
        beginInsertRows({}, rows_, rows - 1);
        rows_ = rows;
        endInsertRows();
    }
    Q_EMIT reordered();
}

std::size_t SnapshotModel::recordAt(int row) const {
    const auto position = static_cast<std::size_t>(row);
    return order_ ? order_->records[position] : position;
}

int SnapshotModel::rowOf(std::size_t record) const {
    if (!order_) {
        return std::cmp_less(record, rows_) ? static_cast<int>(record) : -1;
    }
    const bool listed = record < order_->rows.size() && order_->rows[record] != RowOrder::hidden;
    return listed ? static_cast<int>(order_->rows[record]) : -1;
}

std::optional<Meter> SnapshotModel::meterAt(const QModelIndex& index) const {
    const RecordColumn& column = spec_.columns[static_cast<std::size_t>(index.column())];
    return column.meter != nullptr ? column.meter(*shown_, recordAt(index.row())) : std::nullopt;
}

int SnapshotModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : rows_;
}

int SnapshotModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(spec_.columns.size());
}

QVariant SnapshotModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const RecordColumn& column = spec_.columns[static_cast<std::size_t>(index.column())];
    const std::size_t record = recordAt(index.row());
    switch (role) {
    case Qt::DisplayRole:
        return firstLine(column.text(*shown_, record), 400);
    case Qt::ToolTipRole: {
        const QString text = column.text(*shown_, record).left(2000);
        return text.size() > column.width - 4 ? literalRichText(text) : QVariant();
    }
    case Qt::DecorationRole: {
        const QIcon drawing = column.icon != nullptr ? column.icon(*shown_, record) : QIcon();
        return drawing.isNull() ? QVariant() : drawing;
    }
    case Qt::TextAlignmentRole:
        return headerData(index.column(), Qt::Horizontal, role);
    default:
        return {};
    }
}

QVariant SnapshotModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    const RecordColumn& column = spec_.columns[static_cast<std::size_t>(section)];
    switch (role) {
    case Qt::DisplayRole:
        return qs(column.noun != nullptr ? (words_->*column.noun).title : std::string_view(column.title));
    case Qt::ToolTipRole:
        return QString(column.tip);
    case Qt::TextAlignmentRole:
        return (Qt::AlignVCenter | (column.numeric ? Qt::AlignRight : Qt::AlignLeft)).toInt();
    default:
        return {};
    }
}

} // namespace signalbox::ui

#include "moc_snapshot_model.cpp"
