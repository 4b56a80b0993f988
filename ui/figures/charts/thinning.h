#pragma once

#include "ui/figures/charts/scale.h"

#include <QList>

#include <span>

namespace signalbox::ui {

/// The polyline, in pixels, through those of `points` that `x` has in view. It is cut at the edges of the plot, since
/// SVG output cannot clip. Of the points in one pixel column only the extremes remain, so that no spike is lost.
/// With `steps`, each value holds until the next point.
QList<QPointF> thinnedPath(std::span<const QPointF> points, bool steps, const Scale& x, const Scale& y);

/// The series' value at `x`, or nothing outside its points.
std::optional<double> valueAt(std::span<const QPointF> points, bool steps, double x);

} // namespace signalbox::ui
