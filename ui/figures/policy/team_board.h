#pragma once

#include "core/analysis/stage_use.h"
#include "ui/figures/policy/board.h"

namespace signalbox::ui {

/// The teams that are running, each with a lane for each stage. A simulated one shows its cycle; a live one shows only
/// what its trainers have measured.
Board teamBoard(const Snapshot& run, const TrainerPaces& paces);

} // namespace signalbox::ui
