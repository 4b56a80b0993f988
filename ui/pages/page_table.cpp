#include "ui/pages/page_table.h"

namespace signalbox::ui {
namespace {

template <typename Kind>
Page* makePage(PageContext& context) {
    return new Kind(context);
}

} // namespace

std::span<const PageRow> pageTable() {
    // Overview, Timeline, Tasks, Endpoints, ETA, Compare, Policy, Log.
    static const std::vector<PageRow> rows{};
    return rows;
}

} // namespace signalbox::ui
