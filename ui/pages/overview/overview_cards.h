// What the Overview can show, and which of it suits a run.
#pragma once

#include "core/analysis/snapshot.h"
#include "ui/figures/charts/chart.h"

namespace signalbox::ui {

struct OverviewCard {
    const char* name;
    /// Null for the panel of endpoints. It may take a pass over the tasks.
    Chart (*make)(const Snapshot& run);
};

std::span<const OverviewCard> overviewCards();

/// The positions in overviewCards() of those that say something about the run, the most telling first. `over` says
/// that the run will not go on.
std::vector<std::size_t> cardsSuiting(const Snapshot& run, bool over);

} // namespace signalbox::ui
