#pragma once

#include "ui/figures/charts/readout.h"
#include "ui/figures/timeline/timeline_picture.h"

namespace signalbox::ui {

/// What the bar or pilot under the pointer stands for, and any reservation or down-time there; no rows if there is
/// neither.
Readout readoutAt(const TimelinePicture& picture, const BarInks& inks, QPointF pointer);

} // namespace signalbox::ui
