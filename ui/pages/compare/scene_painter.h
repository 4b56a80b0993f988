#pragma once

// The parts of a racer's card that a timeline does not draw.

#include "ui/figures/timeline/timeline_picture.h"
#include "ui/pages/compare/race_scene.h"

namespace signalbox::ui {

/// Right of the picture's moment: the rest of each running task, pale, and the planned tasks, dashed.
void paintFuture(QPainter& painter, const TimelinePicture& picture, const RaceScene& scene, const BarInks& inks);

/// The queue, on the picture's scale, as far as it fits in `area`. `waiting` counts the blocks that are not given too.
void paintQueue(QPainter& painter, const TimelinePicture& picture, const QRectF& area, const RaceScene& scene,
                std::size_t waiting, const BarInks& inks);

/// The scene's board, with each task in its own colour.
void paintSceneBoard(QPainter& painter, const QRectF& area, const QFont& font, const RaceScene& scene,
                     const BarInks& inks);

} // namespace signalbox::ui
