#include "ui/figures/charts/summary_table.h"

#include <QHeaderView>
#include <QScrollBar>
#include <QSortFilterProxyModel>

#include <numeric>

namespace signalbox::ui {

class SummaryModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setTable(Table table) {
        const int before = rowCount();
        const auto after = static_cast<int>(table.rows.size());
        if (table.columns.size() != table_.columns.size()) {
            beginResetModel();
            table_ = std::move(table);
            endResetModel();
            return;
        }
        // Rows come and go with the old contents in place, and only then do the contents change.
        if (after != before) {
            after > before ? beginInsertRows({}, before, after - 1) : beginRemoveRows({}, after, before - 1);
            table_.rows.resize(table.rows.size(), std::vector<Cell>(table_.columns.size()));
            after > before ? endInsertRows() : endRemoveRows();
        }
        table_ = std::move(table);
        if (columnCount() > 0) {
            Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
        }
        if (after > 0) {
            Q_EMIT dataChanged(index(0, 0), index(after - 1, columnCount() - 1));
        }
    }

    [[nodiscard]] const Cell& cellAt(const QModelIndex& index) const {
        return table_.rows[static_cast<std::size_t>(index.row())][static_cast<std::size_t>(index.column())];
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(table_.rows.size());
    }

    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid()) {
            return {};
        }
        const Cell& cell = cellAt(index);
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

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
            return {};
        }
        const Column& column = table_.columns[static_cast<std::size_t>(section)];
        if (role == Qt::TextAlignmentRole) {
            return static_cast<int>(Qt::AlignVCenter | (column.numeric ? Qt::AlignRight : Qt::AlignLeft));
        }
        return role == Qt::DisplayRole ? column.title : QVariant();
    }

private:
    Table table_;
};

namespace {

/// Sorts cells by their numbers. Those without one come last in both directions, in order of their text.
class CellSorter : public QSortFilterProxyModel {
public:
    using QSortFilterProxyModel::QSortFilterProxyModel;

protected:
    [[nodiscard]] bool lessThan(const QModelIndex& left, const QModelIndex& right) const override {
        const auto* cells = static_cast<const SummaryModel*>(sourceModel());
        const Cell& a = cells->cellAt(left);
        const Cell& b = cells->cellAt(right);
        if (a.number.has_value() != b.number.has_value()) {
            return a.number.has_value() == (sortOrder() == Qt::AscendingOrder);
        }
        return a.number ? a.number < b.number : a.text.compare(b.text, Qt::CaseInsensitive) < 0;
    }
};

} // namespace

SummaryTable::SummaryTable(const QString& name) : model_(new SummaryModel(this)), sorted_(new CellSorter(this)) {
    setAccessibleName(name);
    sorted_->setSourceModel(model_);
    setModel(sorted_);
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

void SummaryTable::setTable(Table table) {
    model_->setTable(std::move(table));
    fitColumns();
}

std::vector<std::size_t> SummaryTable::selectedSourceRows() const {
    std::vector<std::size_t> rows;
    for (int row = 0; row < model_->rowCount(); ++row) {
        if (selectionModel()->isRowSelected(row)) {
            rows.push_back(static_cast<std::size_t>(sorted_->mapToSource(sorted_->index(row, 0)).row()));
        }
    }
    return rows;
}

void SummaryTable::fitRows(int most) {
    mostRows_ = most;
    fitColumns();
}

void SummaryTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
}

void SummaryTable::fitColumns() {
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
