#include "ui/figures/charts/readout.h"

#include "ui/figures/charts/date_ticks.h"
#include "ui/figures/charts/thinning.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

QString formatInterval(double low, double high, Unit unit) {
    return formatValue(low, unit) + " to " + formatValue(high, unit);
}

Readout barsAt(const Chart& chart, double row) {
    Readout readout{.heading = chart.y.categories.value(qRound(row))};
    for (const Series& series : chart.series) {
        for (std::size_t i = 0; i < series.points.size(); ++i) {
            if (std::round(series.points[i].y()) != std::round(row)) {
                continue;
            }
            QString value = formatValue(series.points[i].x(), chart.x.unit);
            if (!series.low.empty() && series.high[i] > series.low[i]) {
                value += " (" + formatInterval(series.low[i], series.high[i], chart.x.unit) + ')';
            }
            readout.rows.push_back({series.inks.empty() ? series.ink : series.inks[i],
                                    series.name.isEmpty() ? chart.x.title : series.name, value});
        }
    }
    return readout;
}

Readout markAt(const Chart& chart, const ChartLayout& layout, QPointF pointer) {
    const auto of = [&](const QString& heading, QPointF point) {
        return Readout{heading,
                       {{{}, chart.x.title, formatValue(point.x(), chart.x.unit)},
                        {{}, chart.y.title, formatValue(point.y(), chart.y.unit)}}};
    };
    if (layout.dense) {
        return of({}, {layout.x.value(pointer.x()), layout.y.value(pointer.y())});
    }
    Readout nearest;
    double distance = 0.6 * layout.line;
    for (const Series& series : chart.series) {
        for (std::size_t i = 0; series.mark == Mark::Scatter && i < series.points.size(); ++i) {
            const QPointF& point = series.points[i];
            const QPointF at(layout.x.clampedPixel(point.x()), layout.y.clampedPixel(point.y()));
            if (const double away = QLineF(at, pointer).length(); away < distance) {
                distance = away;
                nearest = of(series.name, point);
            }
        }
    }
    return nearest;
}

} // namespace

Readout readoutAt(const Chart& chart, const ChartLayout& layout, QPointF pointer) {
    if (!layout.plot.contains(pointer)) {
        return {};
    }
    if (!chart.y.categories.isEmpty()) {
        return barsAt(chart, layout.y.value(pointer.y()));
    }
    const double x = layout.x.value(pointer.x());
    const double resolution = layout.x.value(pointer.x() + 1) - x;
    Readout readout{.heading = chart.overTime ? formatMoment(x, chart.x.calendar.get(), resolution)
                                              : formatValue(x, chart.x.unit),
                    .crosshair = true};
    for (const Series& series : chart.series) {
        const auto value =
            series.mark == Mark::Scatter ? std::nullopt : valueAt(series.points, series.mark != Mark::Line, x);
        if (!value) {
            continue;
        }
        QString text = formatValue(*value, chart.y.unit);
        if (!series.low.empty()) {
            const auto next = std::ranges::upper_bound(series.points, x, {}, &QPointF::x);
            const auto i = static_cast<std::size_t>(next - series.points.begin()) - 1;
            text = formatInterval(series.low[i], series.high[i], chart.y.unit);
        }
        readout.rows.push_back({series.ink, series.name.isEmpty() ? chart.y.title : series.name, text});
    }
    for (const Shading& shading : chart.shadings) {
        const auto period = std::ranges::lower_bound(shading.periods, x - resolution, {}, &Range::to);
        if (period != shading.periods.end() && period->from <= x + resolution) {
            readout.rows.push_back({shading.ink, shading.name, "for " + secondsText(period->length())});
        }
    }
    Readout mark = layout.dense && !readout.rows.empty() ? Readout() : markAt(chart, layout, pointer);
    return mark.rows.empty() ? readout : mark;
}

void paintReadout(QPainter& painter, const Readout& readout, QPointF pointer, const QRectF& bounds, const QFont& font) {
    const QFont bold = scaled(font, 1, QFont::DemiBold);
    const QFontMetricsF metrics(font);
    const double line = metrics.height();
    const double pad = 0.45 * line;
    const double headingHeight = readout.heading.isEmpty() ? 0 : line;
    const auto room = static_cast<std::size_t>(std::max((bounds.height() - 2 * pad - headingHeight) / line, 1.0));
    const auto rows = std::span(readout.rows).first(std::min(readout.rows.size(), room));

    double width = QFontMetricsF(bold).horizontalAdvance(readout.heading) + 1;
    for (const Readout::Row& row : rows) {
        width = std::max(width, metrics.horizontalAdvance(row.name + row.value) + (row.ink ? 2 : 1) * line);
    }
    width = std::min(width, bounds.width() - 2 * pad - 4);
    QRectF box(pointer + QPointF(line, line),
               QSizeF(width + 2 * pad, headingHeight + static_cast<double>(rows.size()) * line + 2 * pad));
    if (box.right() > bounds.right() - 2) {
        box.moveLeft(std::max(pointer.x() - line - box.width(), bounds.left() + 2));
    }
    box.moveTop(std::max(std::min(box.top(), bounds.bottom() - box.height() - 2), bounds.top()));

    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(color(Ink::Border));
    painter.setBrush(color(Ink::Window));
    painter.drawRoundedRect(box, 4, 4);
    QRectF at(box.left() + pad, box.top() + pad, width, line);
    painter.setPen(color(Ink::Text));
    painter.setFont(bold);
    painter.drawText(at, Qt::TextSingleLine, QFontMetricsF(bold).elidedText(readout.heading, Qt::ElideMiddle, width));
    at.translate(0, headingHeight);
    painter.setFont(font);
    for (const Readout::Row& row : rows) {
        if (row.ink) {
            painter.fillRect(QRectF(at.left(), at.top() + 0.2 * line, 0.6 * line, 0.6 * line), color(*row.ink));
        }
        const QRectF name = at.adjusted(row.ink ? line : 0, 0, -metrics.horizontalAdvance(row.value) - pad, 0);
        painter.setPen(color(Ink::MutedText));
        painter.drawText(name, Qt::TextSingleLine, metrics.elidedText(row.name, Qt::ElideMiddle, name.width()));
        painter.setPen(color(Ink::Text));
        painter.drawText(at, Qt::AlignRight | Qt::TextSingleLine, row.value);
        at.translate(0, line);
    }
    painter.restore();
}

} // namespace signalbox::ui
