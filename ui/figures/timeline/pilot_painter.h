#pragma once

// Pilots, in lanes by node. Each is a band below its berth's nodes, which are tinted for as long as it holds them.

#include "ui/figures/timeline/timeline_picture.h"

namespace signalbox::ui {

/// It goes under the bars.
void paintPilotGround(QPainter& painter, const TimelinePicture& picture, Scheme scheme);
void paintPilots(QPainter& painter, const TimelinePicture& picture, Scheme scheme);

/// The pilot whose band or nodes are under the point; null if there is none.
const PilotRecord* pilotAt(const TimelinePicture& picture, QPointF point);

} // namespace signalbox::ui
