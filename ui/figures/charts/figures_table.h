#pragma once

#include "ui/figures/charts/table.h"

#include <QAbstractTableModel>
#include <QTableView>

namespace signalbox::ui {

/// Keeps its order, and the view its selection and scroll position, as the table is replaced.
class FiguresModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setTable(Table table);
    /// The row's position in the table as it was given.
    [[nodiscard]] std::size_t sourceRow(int row) const { return order_[static_cast<std::size_t>(row)]; }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    /// Column -1 restores the given order. Empty figures always come last.
    void sort(int column, Qt::SortOrder order) override;

private:
    [[nodiscard]] std::vector<std::size_t> orderOf(const Table& table) const;

    Table table_;
    std::vector<std::size_t> order_;
    int sortColumn_ = -1;
    Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
};

class FiguresTable : public QTableView {
public:
    explicit FiguresTable(const QString& name, QWidget* parent = nullptr);

    void setTable(Table table);
    /// As FiguresModel::sourceRow() counts them, from the top.
    [[nodiscard]] std::vector<std::size_t> selectedSourceRows() const;
    /// Takes the height of its rows, up to this many.
    void fitRows(int most);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitColumns();

    FiguresModel* model_;
    int mostRows_ = 0;
};

} // namespace signalbox::ui
