#include "ui/figures/charts/chart_layout.h"

#include <QFontMetricsF>

#include <limits>

namespace signalbox::ui {
namespace {

/// The smallest and largest of the values that an axis can show.
struct Extent {
    bool log = false;
    double least = std::numeric_limits<double>::infinity();
    double most = -std::numeric_limits<double>::infinity();

    void add(double value) {
        if (std::isfinite(value) && (!log || value > 0)) {
            least = value < least ? value : least;
            most = value > most ? value : most;
        }
    }

    /// Never empty. `padded` leaves room for marks at the ends.
    [[nodiscard]] Range range(const Axis& axis, bool padded) const {
        Range range = least <= most ? Range{least, most} : Range{log ? 1.0 : 0.0, log ? 10.0 : 1.0};
        if (padded && log) {
            const double margin = std::max(std::pow(range.to / range.from, 0.04), 1.1);
            range = {range.from / margin, range.to * margin};
        } else if (padded) {
            const double margin = 0.04 * range.length();
            range = {range.from == 0 ? 0 : range.from - margin, range.to + margin};
        }
        range = {axis.min && (!log || *axis.min > 0) ? *axis.min : range.from, axis.max.value_or(range.to)};
        if (!(range.length() > 1e-12 * std::abs(range.from))) {
            range.to = log ? range.from * 10 : range.from + std::max(1.0, 1e-9 * std::abs(range.from));
        }
        return range;
    }
};

bool hasMark(const Chart& chart, Mark mark) {
    return std::ranges::any_of(chart.series, [mark](const Series& series) { return series.mark == mark; });
}

void addGuides(Extent& extent, const Chart& chart, Guide::Kind kind) {
    for (const Guide& guide : chart.guides) {
        if (guide.kind == kind) {
            extent.add(guide.value);
        }
    }
}

Extent extentAcross(const Chart& chart) {
    Extent extent{chart.x.log};
    for (std::size_t index = 0; index < chart.series.size(); ++index) {
        const Series& series = chart.series[index];
        const bool bars = series.mark == Mark::Bars;
        for (const QPointF& point : series.points) {
            extent.add(point.x() + (bars ? barBase(chart, index, point.y()) : 0));
        }
        if (bars) {
            extent.add(0);
            std::ranges::for_each(series.low, [&](double value) { extent.add(value); });
            std::ranges::for_each(series.high, [&](double value) { extent.add(value); });
        }
    }
    addGuides(extent, chart, Guide::Kind::Vertical);
    return extent;
}

/// Of the points in view, and of their neighbours, to which lines lead.
Extent extentUp(const Chart& chart, Range view) {
    Extent extent{chart.y.log};
    for (std::size_t index = 0; index < chart.series.size(); ++index) {
        const Series& series = chart.series[index];
        const bool stacked = chart.stacked && series.mark == Mark::Area;
        const std::vector<QPointF> tops = stacked ? stackedPoints(chart, index) : std::vector<QPointF>();
        const std::vector<QPointF>& points = stacked ? tops : series.points;
        for (std::size_t i = 0; i < points.size(); ++i) {
            const std::size_t reach = series.mark == Mark::Scatter ? 0 : 1;
            if (points[std::min(i + reach, points.size() - 1)].x() < view.from ||
                points[i - std::min(i, reach)].x() > view.to) {
                continue;
            }
            extent.add(points[i].y());
            if (!series.low.empty()) {
                extent.add(series.low[i]);
                extent.add(series.high[i]);
            }
        }
    }
    extent.add(0);
    addGuides(extent, chart, Guide::Kind::Horizontal);
    return extent;
}

/// Widened to round values, so that a live chart changes its range in steps.
Range roundedOut(Range range, const Axis& axis, double ticks) {
    if (axis.log) {
        return range;
    }
    const double step = roundStep(range.length() / std::max(ticks, 1.0), axis.unit);
    return {axis.min.value_or(std::floor(range.from / step + 1e-9) * step),
            axis.max ? range.to : std::ceil(range.to / step - 1e-9) * step};
}

/// Returns the bottom of the legend. Labels are cut to `widestShare` of its width.
double placeLegend(ChartLayout& layout, const Chart& chart, double top, double widestShare) {
    const QFontMetricsF metrics(layout.font);
    const int mostRows = std::max(2, static_cast<int>(layout.frame.height() / (2.6 * layout.line)));
    layout.legend.clear();
    layout.legendOverflow.clear();
    std::vector<std::size_t> named;
    for (std::size_t i = 0; i < chart.series.size(); ++i) {
        const Series& series = chart.series[i];
        if (!series.name.isEmpty() && !series.points.empty() && (!layout.dense || series.mark != Mark::Scatter)) {
            named.push_back(i);
        }
    }
    for (std::size_t i = 0; i < chart.shadings.size(); ++i) {
        if (!chart.shadings[i].periods.empty()) {
            named.push_back(chart.series.size() + i);
        }
    }
    QPointF at(layout.heading.left(), top);
    int row = 1;
    for (const std::size_t index : named) {
        const QString& name =
            index < chart.series.size() ? chart.series[index].name : chart.shadings[index - chart.series.size()].name;
        const QString label = metrics.elidedText(name.simplified(), Qt::ElideMiddle,
                                                 std::max(layout.heading.width() * widestShare, layout.line));
        const double width = layout.keyWidth() + metrics.horizontalAdvance(label);
        const double reserve = row == mostRows && index != named.back() ? 5 * layout.line : 0;
        if (at.x() + width + reserve > layout.heading.right() && !layout.legend.empty()) {
            if (row++ == mostRows) {
                layout.legendOverflow = QStringLiteral("+%1 more").arg(named.size() - layout.legend.size());
                break;
            }
            at = {layout.heading.left(), at.y() + 1.1 * layout.line};
        }
        layout.legend.push_back({index, label, QRectF(at, QSizeF(width, layout.line))});
        at.rx() += width + 0.8 * layout.line;
    }
    return named.empty() && !layout.dense ? top : at.y() + layout.line;
}

std::vector<Tick> categoryTicks(const ChartLayout& layout, const QStringList& categories) {
    const QFontMetricsF metrics(layout.font);
    const double rowHeight = std::max(std::abs(layout.y.pixel(1) - layout.y.pixel(0)), 0.01);
    const auto every = static_cast<qsizetype>(std::ceil(0.85 * layout.line / rowHeight));
    std::vector<Tick> ticks;
    for (qsizetype row = 0; row < categories.size(); row += every) {
        ticks.push_back({static_cast<double>(row), metrics.elidedText(categories[row].simplified(), Qt::ElideMiddle,
                                                                      0.38 * layout.frame.width())});
    }
    return ticks;
}

} // namespace

ChartLayout::ChartLayout(const Chart& chart, QSizeF size, const QFont& base, std::optional<Range> zoom)
    : titleFont(scaled(base, 1, QFont::DemiBold)), font(scaled(base, 0.88)), line(QFontMetricsF(font).height()),
      frame(QPointF(), size) {
    const QFontMetricsF metrics(font);
    const double margin = 0.75 * line;
    heading = QRectF(margin, 0.6 * line, size.width() - 2 * margin, chart.title.isEmpty() ? 0 : 1.4 * line);

    std::size_t marks = 0;
    for (const Series& series : chart.series) {
        marks += series.mark == Mark::Scatter ? series.points.size() : 0;
    }
    dense = marks > mostScatterMarks;
    zoomed = zoom.has_value();
    double top = 0;
    for (const double widestShare : {0.85, 0.36, 0.2}) {
        top = std::round(placeLegend(*this, chart, heading.bottom(), widestShare) + 0.8 * line);
        if (legendOverflow.isEmpty()) {
            break;
        }
    }
    const double bottom = std::max(std::round(size.height() - (chart.x.title.isEmpty() ? 1.9 : 2.9) * line), top + 1);

    const bool scatter = hasMark(chart, Mark::Scatter);
    const bool bars = hasMark(chart, Mark::Bars);
    const bool square = std::ranges::count(chart.guides, Guide::Kind::Diagonal, &Guide::kind) > 0;
    Extent across = extentAcross(chart);
    Extent up = bars ? Extent{} : extentUp(chart, zoom.value_or(Range{across.least, across.most}));
    if (square && !zoom) {
        across.least = up.least = std::min(across.least, up.least);
        across.most = up.most = std::max(across.most, up.most);
    }
    extent = across.range(chart.x, scatter || bars);

    if (bars) {
        const auto rows = static_cast<double>(std::max<qsizetype>(chart.y.categories.size(), 1));
        y = Scale({-0.5, rows - 0.5}, {top, bottom});
        yTicks = categoryTicks(*this, chart.y.categories);
    } else {
        const double spacing = (chart.y.log ? 1.3 : 1.7) * line;
        const Range range = up.range(chart.y, scatter || chart.y.log);
        y = Scale(roundedOut(range, chart.y, (bottom - top) / spacing), {bottom, top}, chart.y.log);
        yTicks = ticksOf(y, chart.y.unit, spacing);
    }

    double labelWidth = 1.5 * line;
    for (const Tick& tick : yTicks) {
        labelWidth = std::max(labelWidth, metrics.horizontalAdvance(tick.label));
    }
    const double left = std::round(margin + (chart.y.title.isEmpty() ? 0 : 1.2 * line) + labelWidth + 0.4 * line);
    // A bar's value is written after its end.
    const double right = std::max(std::round(size.width() - (bars ? 5.6 : 1.5) * line), left + 1);
    plot = QRectF(QPointF(left, top), QPointF(right, bottom));
    x = Scale(zoom.value_or(extent), {left, right}, chart.x.log);
    xTicks = ticksAcross(x, chart.x.unit, metrics, chart.x.calendar.get());
}

std::vector<QPointF> stackedPoints(const Chart& chart, std::size_t index) {
    std::vector<QPointF> tops = chart.series[index].points;
    for (std::size_t below = 0; chart.stacked && below < index; ++below) {
        const Series& series = chart.series[below];
        for (std::size_t i = 0; series.mark == Mark::Area && i < std::min(tops.size(), series.points.size()); ++i) {
            tops[i].ry() += series.points[i].y();
        }
    }
    return tops;
}

double barBase(const Chart& chart, std::size_t index, double row) {
    double base = 0;
    for (std::size_t before = 0; chart.stacked && before < index; ++before) {
        for (const QPointF& bar : chart.series[before].points) {
            base += bar.y() == row && std::isfinite(bar.x()) ? bar.x() : 0;
        }
    }
    return base;
}

} // namespace signalbox::ui
