#pragma once

class QAbstractItemView;
class QLineEdit;

namespace signalbox::ui {

/// Makes Down in the search box go to the table, and select its first row unless one is selected.
void leadDownTo(QLineEdit& search, QAbstractItemView& table);

} // namespace signalbox::ui
