#pragma once

class QAbstractItemView;

namespace signalbox::ui {

/// Has a list of strategies show a heading above each family, and each one's summary beside its name. An item's text is
/// a strategy's name, and the items are in the order of allStrategies(). Summaries wrap at the view's minimum width.
void showStrategiesByFamily(QAbstractItemView& view);

} // namespace signalbox::ui
