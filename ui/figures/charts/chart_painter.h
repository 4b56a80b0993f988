#pragma once

#include "ui/figures/charts/series_scene.h"

namespace signalbox::ui {

/// Draws a whole chart, the same on a screen, in SVG and in PDF. It leaves the background to the caller.
void paintChart(QPainter& painter, const Chart& chart, const ChartLayout& layout, Scheme scheme, SeriesScene& scene);

} // namespace signalbox::ui
