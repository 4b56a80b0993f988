#pragma once

#include "ui/figures/charts/chart_layout.h"

#include <memory>

class QChart;
class QGraphicsScene;
class QAbstractSeries;
class QPainter;

namespace signalbox::ui {

/// Draws a chart's lines, areas, bands and scatter marks with Qt Charts; no other file uses it. Its own axes cannot
/// put ticks on round times and read their labels as HTML, so they stay hidden and ChartPainter draws the frame.
class SeriesScene {
public:
    SeriesScene();
    ~SeriesScene();
    SeriesScene(const SeriesScene&) = delete;
    SeriesScene& operator=(const SeriesScene&) = delete;

    void paint(QPainter& painter, const Chart& chart, const ChartLayout& layout, Scheme scheme);

private:
    /// Reuses the next of the series that earlier frames made, or else makes one.
    template <typename Kind>
    Kind& take();

    void addLine(const Series& series, const QList<QPointF>& path, const QColor& shade, double width);
    void addFill(const QList<QPointF>& upper, const QList<QPointF>& lower, const QColor& shade);
    void addMarks(const Series& series, std::size_t shape, const ChartLayout& layout, QColor shade);
    void dropUnused();
    /// From pixels to the unit square that the hidden axes span.
    [[nodiscard]] QList<QPointF> normalised(QList<QPointF> path) const;

    std::unique_ptr<QGraphicsScene> scene_;
    QChart* chart_;
    std::vector<QAbstractSeries*> series_;
    std::size_t used_ = 0;
    QRectF plot_;
};

} // namespace signalbox::ui
