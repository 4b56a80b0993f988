#pragma once

#include "ui/figures/charts/table.h"

#include <QTableView>

class QSortFilterProxyModel;

namespace signalbox::ui {

class SummaryModel;

/// Shows a Table that the user can sort. It keeps its order, selection and scroll position as the table is replaced.
class SummaryTable : public QTableView {
public:
    explicit SummaryTable(const QString& name);

    void setTable(Table table);
    /// Their positions in the table as it was given, in the order in which they are shown.
    [[nodiscard]] std::vector<std::size_t> selectedSourceRows() const;
    /// Takes the height of its rows, up to this many.
    void fitRows(int most);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitColumns();

    SummaryModel* model_;
    QSortFilterProxyModel* sorted_;
    int mostRows_ = 0;
};

} // namespace signalbox::ui
