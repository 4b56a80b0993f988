#include "ui/figures/tables/search_keys.h"

#include <QAbstractItemView>
#include <QLineEdit>
#include <QShortcut>

namespace signalbox::ui {

void leadDownTo(QLineEdit& search, QAbstractItemView& table) {
    const auto goDown = [&table] {
        table.setFocus(Qt::ShortcutFocusReason);
        if (!table.selectionModel()->hasSelection()) {
            table.setCurrentIndex(table.model()->index(0, 0));
        }
    };
    new QShortcut(QKeySequence(Qt::Key_Down), &search, &table, goDown, Qt::WidgetShortcut);
}

} // namespace signalbox::ui
