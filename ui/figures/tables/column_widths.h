#pragma once

#include <span>
#include <vector>

namespace signalbox::ui {

/// In pixels. Both widths are 0 for a column that is not to be shown.
struct ColumnNeed {
    int least = 0;
    int wanted = 0;
    int dropOrder = 0; ///< See RecordColumn::dropOrder.
};

/// A width for each column, or 0 if it is left out. They add up to more than `room` only if those that cannot be left
/// out do.
std::vector<int> columnWidthsFor(std::span<const ColumnNeed> needs, int room);

} // namespace signalbox::ui
