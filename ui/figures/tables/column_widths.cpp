#include "ui/figures/tables/column_widths.h"

#include <algorithm>
#include <numeric>

namespace signalbox::ui {

std::vector<int> columnWidthsFor(std::span<const ColumnNeed> needs, int room) {
    std::vector<std::size_t> order(needs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t column) { return needs[column].dropOrder; });
    std::vector<int> widths(needs.size());
    int lacking = 0;
    for (const std::size_t column : order) {
        if (const ColumnNeed& need = needs[column]; need.dropOrder == 0 || need.least <= room) {
            widths[column] = need.least;
            room -= need.least;
            lacking += need.wanted - need.least;
        }
    }
    const int spare = std::clamp(room, 0, lacking);
    for (std::size_t column = 0; column < needs.size() && spare > 0; ++column) {
        widths[column] += widths[column] > 0 ? (needs[column].wanted - needs[column].least) * spare / lacking : 0;
    }
    return widths;
}

} // namespace signalbox::ui
