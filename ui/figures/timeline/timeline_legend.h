#pragma once

#include "ui/figures/timeline/timeline_picture.h"

namespace signalbox::ui {

/// Two lines: what the shapes mean, and what the heights and colours do.
void paintTimelineLegend(QPainter& painter, const TimelinePicture& picture, const BarInks& inks, Scheme scheme);

} // namespace signalbox::ui
