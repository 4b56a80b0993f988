#pragma once

#include "ui/figures/charts/readout.h"
#include "ui/figures/timeline/timeline_picture.h"

namespace signalbox::ui {

/// What the bar under the pointer stands for; no rows if there is none.
Readout readoutAt(const TimelinePicture& picture, const BarInks& inks, QPointF pointer);

} // namespace signalbox::ui
