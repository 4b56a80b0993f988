#pragma once

#include "ui/pages/common/page.h"

#include <span>

namespace signalbox::ui {

/// What a page has to show when there is no run.
enum class WithoutRun : std::uint8_t {
    Hint,   ///< Nothing: the window shows what the page is for, and how to start a run, in its place.
    Itself, ///< It works from the set-up alone.
    Hidden, ///< It has no tab until a run comes that it applies to.
};

struct PageRow {
    PageId id;
    const char* title;
    const char* icon;     ///< The name of a file in resources/icons, without ".svg".
    const char* question; ///< What the page answers: its tooltip, and the heading of its empty state.
    WithoutRun withoutRun;
    Page* (*make)(PageContext& context);
    const char* manual; ///< The part of the manual that F1 opens, as a link from its folder.
};

/// The pages, in the order of their tabs.
std::span<const PageRow> pageTable();

} // namespace signalbox::ui
