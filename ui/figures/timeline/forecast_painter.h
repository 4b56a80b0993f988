#pragma once

// The part of a watch's timeline that lies after its latest poll. These do nothing for a run that does not look ahead.

#include "ui/figures/timeline/timeline_picture.h"

namespace signalbox::ui {

/// The tint that sets it apart. It goes under everything else.
void paintForecastGround(QPainter& painter, const TimelinePicture& picture, Scheme scheme);
/// The rest of each running job, and the waiting jobs with their ranges.
void paintForecast(QPainter& painter, const TimelinePicture& picture, const BarInks& inks, Scheme scheme);
/// The line between fact and forecast, and its flag on the axis.
void paintNowLine(QPainter& painter, const TimelinePicture& picture, Scheme scheme);
/// Outlines the job's forecast, and gives a running one its range.
void paintForecastHighlight(QPainter& painter, const TimelinePicture& picture, TaskId job, const QColor& outline);

/// The job whose forecast is under the point, or who waits in the lane there; else none.
TaskId forecastAt(const TimelinePicture& picture, QPointF point);

} // namespace signalbox::ui
