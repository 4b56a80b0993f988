#include "ui/widgets/table_view.h"

#include "ui/theme/theme.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>

namespace signalbox::ui {

TableView::TableView(const QString& name) {
    setObjectName(name);
    setAccessibleName(name);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setEditTriggers(NoEditTriggers);
    setHorizontalScrollMode(ScrollPerPixel);
    setTabKeyNavigation(false);
    setAlternatingRowColors(true);
    setShowGrid(false);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 9);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setStretchLastSection(true);
}

void TableView::setEmptyText(const QString& text) {
    if (std::exchange(emptyText_, text) != text) {
        viewport()->update();
    }
}

void TableView::setColumnDigits(int column, int digits) {
    setColumnWidth(column, digits * fontMetrics().horizontalAdvance('0') + 18);
}

void TableView::initViewItemOption(QStyleOptionViewItem* option) const {
    QTableView::initViewItemOption(option);
    option->palette.setColor(QPalette::Highlight, blend(color(Ink::Accent), color(Ink::Surface), 0.22));
    option->palette.setColor(QPalette::HighlightedText, color(Ink::Text));
}

void TableView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model() != nullptr && model()->rowCount() == 0) {
        QPainter painter(viewport());
        painter.setPen(color(Ink::MutedText));
        painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, emptyText_);
    }
}

void TableView::keyPressEvent(QKeyEvent* event) {
    if (event != QKeySequence::Copy || !currentIndex().isValid()) {
        QTableView::keyPressEvent(event);
        return;
    }
    QStringList cells;
    for (int column = 0; column < model()->columnCount(); ++column) {
        cells << currentIndex().siblingAtColumn(column).data().toString();
    }
    QApplication::clipboard()->setText(cells.join('\t'));
}

void TableView::dataChanged(const QModelIndex& /*first*/, const QModelIndex& /*last*/, const QList<int>& /*roles*/) {
    viewport()->update();
}

} // namespace signalbox::ui
