#pragma once

#include <QTableView>

namespace signalbox::ui {

/// A read-only table of whole rows, whose cost does not grow with their number. Ctrl+C copies the selected row.
class TableView : public QTableView {
public:
    explicit TableView(const QString& name);

    /// Shown while there are no rows.
    void setEmptyText(const QString& text);
    /// In digits.
    void setColumnDigits(int column, int digits);

protected:
    /// A pale selection, on which the colours of states and functions still show.
    void initViewItemOption(QStyleOptionViewItem* option) const override;
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    /// Qt 6.4 visits every cell of a changed range to find those in sight.
    void dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& roles) override;

private:
    QString emptyText_;
};

} // namespace signalbox::ui
