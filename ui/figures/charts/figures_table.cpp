#include "ui/figures/charts/figures_table.h"

#include <QHeaderView>
#include <QScrollBar>

#include <numeric>

namespace signalbox::ui {

std::vector<std::size_t> FiguresModel::orderOf(const Table& table) const {
    std::vector<std::size_t> order(table.rows.size());
    std::iota(order.begin(), order.end(), 0);
    if (sortColumn_ < 0 || sortColumn_ >= std::ssize(table.columns)) {
        return order;
    }
    std::ranges::stable_sort(order, [&](std::size_t first, std::size_t second) {
        const Cell& a = table.rows[first][static_cast<std::size_t>(sortColumn_)];
        const Cell& b = table.rows[second][static_cast<std::size_t>(sortColumn_)];
        if (a.number.has_value() != b.number.has_value()) {
            return a.number.has_value();
        }
        const double sign = a.number ? *a.number - *b.number : a.text.compare(b.text, Qt::CaseInsensitive);
        return sortOrder_ == Qt::AscendingOrder ? sign < 0 : sign > 0;
    });
    return order;
}

void FiguresModel::setTable(Table table) {
    const int before = rowCount();
    const auto after = static_cast<int>(table.rows.size());
    const auto take = [&] {
        order_ = orderOf(table);
        table_ = std::move(table);
    };
    if (table.columns.size() != table_.columns.size()) {
        beginResetModel();
        take();
        endResetModel();
        return;
    }
    // Rows come and go with the old contents in place, and only then do the contents change.
    if (after > before) {
        beginInsertRows({}, before, after - 1);
        table_.rows.emplace_back(table_.columns.size());
        order_.resize(table.rows.size(), table_.rows.size() - 1);
        endInsertRows();
    } else if (after < before) {
        beginRemoveRows({}, after, before - 1);
        order_.resize(table.rows.size());
        endRemoveRows();
    }
    take();
    if (columnCount() > 0) {
        Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    }
    if (after > 0) {
        Q_EMIT dataChanged(index(0, 0), index(after - 1, columnCount() - 1));
    }
}

int FiguresModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(order_.size());
}

int FiguresModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant FiguresModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Cell& cell = table_.rows[sourceRow(index.row())][static_cast<std::size_t>(index.column())];
    switch (role) {
    case Qt::DisplayRole:
        return cell.text;
    case Qt::ToolTipRole:
        return cell.number ? QVariant() : literalRichText(cell.text);
    case Qt::DecorationRole:
        return cell.swatch ? swatchOf(*cell.swatch) : QVariant();
    case Qt::FontRole: {
        QFont bold;
        bold.setBold(true);
        return cell.strong ? bold : QVariant();
    }
    case Qt::TextAlignmentRole:
        return headerData(index.column(), Qt::Horizontal, role);
    default:
        return {};
    }
}

QVariant FiguresModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    const Column& column = table_.columns[static_cast<std::size_t>(section)];
    if (role == Qt::TextAlignmentRole) {
        return static_cast<int>(Qt::AlignVCenter | (column.numeric ? Qt::AlignRight : Qt::AlignLeft));
    }
    return role == Qt::DisplayRole ? column.title : QVariant();
}

void FiguresModel::sort(int column, Qt::SortOrder order) {
    Q_EMIT layoutAboutToBeChanged();
    sortColumn_ = column;
    sortOrder_ = order;
    const std::vector<std::size_t> old = std::exchange(order_, orderOf(table_));
    for (const QModelIndex& held : persistentIndexList()) {
        const auto moved = std::ranges::find(order_, old[static_cast<std::size_t>(held.row())]);
        changePersistentIndex(held, index(static_cast<int>(moved - order_.begin()), held.column()));
    }
    Q_EMIT layoutChanged();
}

FiguresTable::FiguresTable(const QString& name, QWidget* parent) : QTableView(parent), model_(new FiguresModel(this)) {
    setAccessibleName(name);
    setModel(model_);
    setSelectionBehavior(SelectRows);
    setAlternatingRowColors(true);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() * 3 / 2);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setResizeContentsPrecision(40);
    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);
}

void FiguresTable::setTable(Table table) {
    model_->setTable(std::move(table));
    fitColumns();
}

std::vector<std::size_t> FiguresTable::selectedSourceRows() const {
    std::vector<std::size_t> rows;
    for (int row = 0; row < model_->rowCount(); ++row) {
        if (selectionModel()->isRowSelected(row)) {
            rows.push_back(model_->sourceRow(row));
        }
    }
    return rows;
}

void FiguresTable::fitRows(int most) {
    mostRows_ = most;
    fitColumns();
}

void FiguresTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
}

void FiguresTable::fitColumns() {
    // The header's own hint keeps room for a sort arrow in every column, which a narrow window cannot spare.
    const int line = fontMetrics().height();
    std::vector<int> widths;
    for (int column = 0; column < model_->columnCount(); ++column) {
        const QString title = model_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        widths.push_back(std::max(std::min(sizeHintForColumn(column), 24 * line) + line / 3,
                                  fontMetrics().horizontalAdvance(title) + line));
    }
    const int spare = viewport()->width() - std::reduce(widths.begin(), widths.end());
    for (int column = 0; column < model_->columnCount(); ++column) {
        setColumnWidth(column, widths[static_cast<std::size_t>(column)] + std::max(spare, 0) / model_->columnCount());
    }
    if (mostRows_ > 0) {
        setFixedHeight(2 * frameWidth() + horizontalHeader()->sizeHint().height() +
                       std::clamp(model_->rowCount(), 1, mostRows_) * verticalHeader()->defaultSectionSize() +
                       (spare < 0 ? horizontalScrollBar()->sizeHint().height() : 0));
    }
}

} // namespace signalbox::ui
