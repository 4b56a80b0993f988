#include "ui/figures/charts/series_scene.h"

#include "ui/figures/charts/thinning.h"

#include <QAreaSeries>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLineSeries>
#include <QPainter>
#include <QScatterSeries>
#include <QValueAxis>

#include <array>

namespace signalbox::ui {
namespace {

QColor translucent(QColor shade, float opacity) {
    shade.setAlphaF(opacity);
    return shade;
}

std::vector<QPointF> withHeights(std::vector<QPointF> points, const std::vector<double>& heights) {
    for (std::size_t i = 0; i < points.size() && i < heights.size(); ++i) {
        points[i].setY(heights[i]);
    }
    return points;
}

} // namespace

SeriesScene::SeriesScene() : scene_(std::make_unique<QGraphicsScene>()), chart_(new QChart) {
    scene_->setItemIndexMethod(QGraphicsScene::NoIndex);
    scene_->addItem(chart_);
    chart_->legend()->hide();
    chart_->setBackgroundVisible(false);
    chart_->setMargins({});
    chart_->layout()->setContentsMargins(0, 0, 0, 0);
    for (const auto side : {Qt::AlignBottom, Qt::AlignLeft}) {
        auto* axis = new QValueAxis;
        axis->setRange(0, 1);
        axis->hide();
        chart_->addAxis(axis, side);
    }
}

SeriesScene::~SeriesScene() = default;

template <typename Kind>
Kind& SeriesScene::take() {
    if (used_ < series_.size() && qobject_cast<Kind*>(series_[used_]) == nullptr) {
        dropUnused();
    }
    if (used_ == series_.size()) {
        auto* series = new Kind;
        if constexpr (std::is_same_v<Kind, QAreaSeries>) {
            series->setUpperSeries(new QLineSeries(series));
            series->setLowerSeries(new QLineSeries(series));
        }
        chart_->addSeries(series);
        for (QAbstractAxis* axis : chart_->axes()) {
            series->attachAxis(axis);
            axis->setRange(0, 1);
        }
        series_.push_back(series);
    }
    return *static_cast<Kind*>(series_[used_++]);
}

void SeriesScene::dropUnused() {
    for (; series_.size() > used_; series_.pop_back()) {
        chart_->removeSeries(series_.back());
        delete series_.back();
    }
}

QList<QPointF> SeriesScene::normalised(QList<QPointF> path) const {
    for (QPointF& point : path) {
        point = {std::clamp((point.x() - plot_.left()) / plot_.width(), 0.0, 1.0),
                 std::clamp((plot_.bottom() - point.y()) / plot_.height(), 0.0, 1.0)};
    }
    return path;
}

void SeriesScene::addLine(const Series& series, const QList<QPointF>& path, const QColor& shade, double width) {
    // Pens wider than a pixel take several times as long, and a busy line reads better thin.
    const bool busy = path.size() > 500;
    auto& line = take<QLineSeries>();
    line.setPen(QPen(shade, busy ? 1 : width, series.stroke, Qt::FlatCap, Qt::BevelJoin));
    line.setPointsVisible(path.size() == 1);
    line.replace(normalised(path));
}

void SeriesScene::addFill(const QList<QPointF>& upper, const QList<QPointF>& lower, const QColor& shade) {
    auto& area = take<QAreaSeries>();
    area.setPen(QPen(Qt::NoPen));
    area.setBrush(shade);
    area.lowerSeries()->replace(normalised(lower));
    area.upperSeries()->replace(normalised(upper));
}

void SeriesScene::addMarks(const Series& series, std::size_t shape, const ChartLayout& layout, QColor shade) {
    static constexpr std::array shapes{QScatterSeries::MarkerShapeCircle, QScatterSeries::MarkerShapeRectangle,
                                       QScatterSeries::MarkerShapeTriangle,
                                       QScatterSeries::MarkerShapeRotatedRectangle};
    QList<QPointF> marks;
    for (const QPointF& point : series.points) {
        const double across = layout.x.isLog() ? std::max(point.x(), layout.extent.from) : point.x();
        if (layout.x.values().contains(across) && std::isfinite(point.y())) {
            marks.append({layout.x.pixel(across), layout.y.clampedPixel(point.y())});
        }
    }
    auto& scatter = take<QScatterSeries>();
    scatter.setMarkerShape(shapes[shape % shapes.size()]);
    scatter.setMarkerSize(std::round(0.48 * layout.line));
    scatter.setPen(QPen(Qt::NoPen));
    scatter.setBrush(translucent(shade, 0.75F));
    scatter.replace(normalised(marks));
}

void SeriesScene::paint(QPainter& painter, const Chart& chart, const ChartLayout& layout, Scheme scheme) {
    // Qt Charts clips to its plot area, which would halve a line or a mark on the edge.
    plot_ = layout.plot.adjusted(-5, -5, 5, 5);
    chart_->setGeometry(layout.frame);
    chart_->setPlotArea(plot_);
    chart_->layout()->activate();

    used_ = 0;
    const double width = 0.12 * layout.line;
    QList<QPointF> below;
    for (std::size_t index = 0; index < chart.series.size(); ++index) {
        const Series& series = chart.series[index];
        const QColor shade = color(series.ink, scheme);
        const auto pathOf = [&](std::span<const QPointF> points) {
            return thinnedPath(points, series.mark == Mark::Steps || series.mark == Mark::Area, layout.x, layout.y);
        };
        if (series.mark == Mark::Line || series.mark == Mark::Steps) {
            addLine(series, pathOf(series.points), shade, width);
        } else if (series.mark == Mark::Band) {
            addFill(pathOf(withHeights(series.points, series.high)), pathOf(withHeights(series.points, series.low)),
                    translucent(shade, 0.22F));
        } else if (series.mark == Mark::Scatter && !layout.dense) {
            addMarks(series, index, layout, shade);
        } else if (series.mark == Mark::Area) {
            const QList<QPointF> top = pathOf(stackedPoints(chart, index));
            if ((below.isEmpty() || !chart.stacked) && !top.isEmpty()) {
                const double floor = layout.y.clampedPixel(0);
                below = {{top.front().x(), floor}, {top.back().x(), floor}};
            }
            addFill(top, top.isEmpty() ? top : below, translucent(shade, chart.stacked ? 0.55F : 0.2F));
            addLine(series, top, shade, chart.stacked ? 1 : width);
            below = top;
        }
    }
    dropUnused();
    scene_->render(&painter, layout.frame, layout.frame);
}

} // namespace signalbox::ui
