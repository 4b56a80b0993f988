#include "ui/figures/charts/chart_painter.h"

#include <QPainter>
#include <QPainterPath>

#include <array>

namespace signalbox::ui {
namespace {

/// Where a bar lies, cut to the plot.
QRectF barRect(const Chart& chart, const ChartLayout& layout, std::size_t series, std::size_t bar) {
    const QPointF& point = chart.series[series].points[bar];
    const auto inRow = [&](const Series& other) {
        return std::ranges::count(other.points, point.y(), &QPointF::y) > 0;
    };
    const auto place = std::ranges::count_if(chart.series | std::views::take(series), inRow);
    const auto abreast = chart.stacked ? 1.0 : static_cast<double>(std::ranges::count_if(chart.series, inRow));
    const double pitch = std::min(0.8 * (layout.y.pixel(1) - layout.y.pixel(0)) / abreast, 1.5 * layout.line);
    const double top =
        layout.y.pixel(point.y()) + pitch * ((chart.stacked ? 0 : static_cast<double>(place)) - abreast / 2);
    const double base = barBase(chart, series, point.y());
    return QRectF(QPointF(layout.x.clampedPixel(base), top),
                  QPointF(layout.x.clampedPixel(base + point.x()), top + pitch * 0.92))
        .normalized();
}

class ChartPainter {
public:
    ChartPainter(QPainter& painter, const Chart& chart, const ChartLayout& layout, Scheme scheme)
        : painter_(painter), chart_(chart), layout_(layout), plot_(layout.plot), line_(layout.line), scheme_(scheme),
          metrics_(layout.font) {}

    void heading() {
        const QFontMetricsF titleMetrics(layout_.titleFont);
        const QString title = titleMetrics.elidedText(chart_.title, Qt::ElideRight, layout_.heading.width());
        painter_.setFont(layout_.titleFont);
        text(layout_.heading, Qt::AlignLeft, title, Ink::Text);
        painter_.setFont(layout_.font);
        const QRectF rest = layout_.heading.adjusted(titleMetrics.horizontalAdvance(title) + 0.8 * line_, 1, 0, 0);
        if (!chart_.empty() && rest.width() > 4 * line_) {
            // The note is about all the data, which a zoomed chart does not show.
            const QString note = layout_.zoomed ? QString("zoomed in") : chart_.note;
            text(rest, Qt::AlignLeft, metrics_.elidedText(note, Qt::ElideRight, rest.width()));
        }
    }

    void emptyText() {
        painter_.setPen(shade(Ink::MutedText));
        painter_.drawText(layout_.frame.adjusted(2 * line_, layout_.heading.bottom(), -2 * line_, -line_),
                          Qt::AlignCenter | Qt::TextWordWrap, chart_.emptyText);
    }

    /// Periods that share a pixel are joined, and none is thinner than one.
    void shading(const Shading& shading) {
        QList<QRectF> bands;
        for (const Range& period : shading.periods) {
            if (period.to < layout_.x.values().from || period.from > layout_.x.values().to) {
                continue;
            }
            const double left = layout_.x.clampedPixel(period.from);
            const double right = std::max(layout_.x.clampedPixel(period.to), left + 1);
            if (bands.isEmpty() || left > bands.back().right()) {
                bands.append({left, plot_.top(), 0, plot_.height()});
            }
            bands.back().setRight(right);
        }
        for (const QRectF& band : bands) {
            painter_.fillRect(band, tintOf(shading));
        }
    }

    void axes() {
        const bool rows = !chart_.y.categories.isEmpty();
        for (const Tick& tick : layout_.yTicks) {
            const double y = std::floor(layout_.y.pixel(tick.value)) + 0.5;
            if (!rows) {
                rule({plot_.left(), y, plot_.right(), y}, tick.value == 0 ? Ink::Border : Ink::Grid);
            }
            text({0, y - line_, plot_.left() - 0.4 * line_, 2 * line_}, Qt::AlignRight, tick.label,
                 rows ? Ink::Text : Ink::MutedText);
        }
        for (const Tick& tick : layout_.xTicks) {
            const double x = std::floor(layout_.x.pixel(tick.value)) + 0.5;
            rule({x, plot_.top(), x, plot_.bottom()}, Ink::Grid);
            rule({x, plot_.bottom(), x, plot_.bottom() + 0.25 * line_}, Ink::Border);
            const double width = metrics_.horizontalAdvance(tick.label);
            const double left = std::max(std::min(x - width / 2, layout_.frame.right() - width - 3), 3.0);
            text({left, plot_.bottom() + 0.3 * line_, width + 1, line_}, Qt::AlignLeft, tick.label);
        }
        rule({plot_.left(), plot_.bottom() + 0.5, plot_.right(), plot_.bottom() + 0.5}, Ink::Border);
        text({plot_.left(), plot_.bottom() + 1.4 * line_, plot_.width(), line_}, Qt::AlignHCenter,
             metrics_.elidedText(chart_.x.title, Qt::ElideRight, plot_.width()));
        painter_.save();
        painter_.translate(layout_.heading.left(), plot_.center().y());
        painter_.rotate(-90);
        const double room = plot_.height() + 1.5 * line_;
        text({-room / 2, -0.1 * line_, room, line_}, Qt::AlignHCenter,
             metrics_.elidedText(chart_.y.title, Qt::ElideRight, room));
        painter_.restore();
    }

    void legend() {
        for (const LegendEntry& entry : layout_.legend) {
            key(entry);
            text(entry.box.adjusted(layout_.keyWidth(), 0, 1, 0), Qt::AlignLeft, entry.label, Ink::Text);
        }
        if (!layout_.legendOverflow.isEmpty()) {
            const QRectF last = layout_.legend.back().box;
            text({last.right() + 0.8 * line_, last.top(), 5 * line_, line_}, Qt::AlignLeft, layout_.legendOverflow);
        }
    }

    void guide(const Guide& guide) {
        const Range xs = layout_.x.values();
        const Range ys = layout_.y.values();
        Range along = guide.kind == Guide::Kind::Vertical ? ys : xs;
        if (guide.kind == Guide::Kind::Diagonal) {
            along = {std::max(xs.from, ys.from), std::min(xs.to, ys.to)};
        } else if (!(guide.kind == Guide::Kind::Vertical ? xs : ys).contains(guide.value)) {
            return;
        }
        if (along.length() <= 0) {
            return;
        }
        const auto at = [&](double value) {
            return QPointF(layout_.x.pixel(guide.kind == Guide::Kind::Vertical ? guide.value : value),
                           layout_.y.pixel(guide.kind == Guide::Kind::Horizontal ? guide.value : value));
        };
        const QLineF stroke(at(along.from), at(along.to));
        painter_.setPen(QPen(shade(Ink::MutedText), 1, Qt::DashLine));
        painter_.drawLine(stroke);
        if (!guide.label.isEmpty()) {
            QRectF box(0, 0, metrics_.horizontalAdvance(guide.label) + 6, line_);
            box.moveRight(std::max(stroke.x2() - 2, plot_.left() + box.width()));
            box.moveBottom(std::max(std::min(stroke.y1(), stroke.y2()) - 1, plot_.top() + 0.3 * line_));
            painter_.fillRect(box, shade(Ink::Surface));
            text(box, Qt::AlignHCenter, guide.label);
        }
    }

    void bars(std::size_t index) {
        const Series& series = chart_.series[index];
        for (std::size_t i = 0; i < series.points.size(); ++i) {
            const QPointF& point = series.points[i];
            if (!std::isfinite(point.x())) {
                continue;
            }
            const QRectF bar = barRect(chart_, layout_, index, i);
            painter_.fillRect(bar, shade(series.inks.empty() ? series.ink : series.inks[i]));
            double end = bar.right();
            if (!series.low.empty() && series.high[i] > series.low[i]) {
                const double from = layout_.x.clampedPixel(series.low[i]);
                const double to = layout_.x.clampedPixel(series.high[i]);
                const double y = bar.center().y();
                const double cap = bar.height() / 4;
                rule({from, y, to, y}, Ink::Text);
                rule({from, y - cap, from, y + cap}, Ink::Text);
                rule({to, y - cap, to, y + cap}, Ink::Text);
                end = std::max(end, to);
            }
            const double reached = point.x() + barBase(chart_, index, point.y());
            const bool last = !chart_.stacked || reached >= barBase(chart_, chart_.series.size(), point.y());
            if (last && bar.height() >= 0.62 * line_ && (point.x() != 0 || !chart_.stacked)) {
                text({end + 0.3 * line_, bar.center().y() - line_, 8 * line_, 2 * line_}, Qt::AlignLeft,
                     formatValue(reached, chart_.x.unit));
            }
        }
    }

    /// Cells are shaded by the logarithm of their count, so that a lone outlier still shows.
    void density() {
        const double side = std::round(0.36 * line_);
        const auto columns = static_cast<std::size_t>(std::max(plot_.width() / side, 1.0));
        const auto rows = static_cast<std::size_t>(std::max(plot_.height() / side, 1.0));
        const std::vector<double> counts = countCells(columns, rows);
        const double most = std::max(std::ranges::max(counts), 2.0);
        const QSizeF cell(plot_.width() / static_cast<double>(columns), plot_.height() / static_cast<double>(rows));
        const auto corner = [&](std::size_t column, std::size_t row) {
            return QPointF(std::round(plot_.left() + static_cast<double>(column) * cell.width()),
                           std::round(plot_.top() + static_cast<double>(row) * cell.height()));
        };
        std::array<QList<QRectF>, 6> levels;
        for (std::size_t i = 0; i < counts.size(); ++i) {
            if (counts[i] > 0) {
                const double level = std::log(std::max(counts[i], 1.0)) / std::log(most) * (levels.size() - 1);
                levels[static_cast<std::size_t>(std::lround(level))].append(
                    QRectF(corner(i % columns, i / columns), corner(i % columns + 1, i / columns + 1)));
            }
        }
        const QString caption = "1 to " + formatValue(std::ranges::max(counts), Unit::Count) + " in a cell";
        QRectF key(layout_.heading.right() - metrics_.horizontalAdvance(caption) - 4 * line_, plot_.top() - 1.6 * line_,
                   0.6 * line_, 0.6 * line_);
        painter_.save();
        painter_.setRenderHint(QPainter::Antialiasing, false);
        painter_.setPen(Qt::NoPen);
        for (std::size_t level = 0; level < levels.size(); ++level) {
            const double depth = static_cast<double>(level) / (levels.size() - 1);
            const QColor pale = blend(shade(Ink::Blue), shade(Ink::Surface), std::min(0.3 + 1.1 * depth, 1.0));
            painter_.setBrush(blend(shade(Ink::Text), pale, std::max(0.0, 1.5 * (depth - 0.6))));
            painter_.drawRects(levels[level]);
            painter_.drawRect(key);
            key.translate(key.width(), 0);
        }
        painter_.restore();
        text({key.left() + 0.3 * line_, key.center().y() - line_, 20 * line_, 2 * line_}, Qt::AlignLeft, caption);
    }

private:
    [[nodiscard]] QColor shade(Ink ink) const { return color(ink, scheme_); }

    [[nodiscard]] QColor tintOf(const Shading& shading) const {
        return blend(shade(shading.ink), shade(Ink::Surface), 0.2);
    }

    void text(const QRectF& box, int alignment, const QString& words, Ink ink = Ink::MutedText) {
        painter_.setPen(shade(ink));
        painter_.drawText(box, alignment | Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip, words);
    }

    void rule(const QLineF& stroke, Ink ink) {
        painter_.setPen(QPen(shade(ink), 1));
        painter_.drawLine(stroke);
    }

    [[nodiscard]] std::vector<double> countCells(std::size_t columns, std::size_t rows) const {
        const Scale across(layout_.x.values(), {0, static_cast<double>(columns) - 1e-6}, layout_.x.isLog());
        const Scale down(layout_.y.values(), {static_cast<double>(rows) - 1e-6, 0}, layout_.y.isLog());
        std::vector<double> counts(columns * rows);
        for (const Series& series : chart_.series) {
            for (std::size_t i = 0; series.mark == Mark::Scatter && i < series.points.size(); ++i) {
                const QPointF& point = series.points[i];
                const double x = across.isLog() ? std::max(point.x(), layout_.extent.from) : point.x();
                if (across.values().contains(x) && std::isfinite(point.y())) {
                    counts[static_cast<std::size_t>(down.clampedPixel(point.y())) * columns +
                           static_cast<std::size_t>(across.pixel(x))] += 1;
                }
            }
        }
        return counts;
    }

    void key(const LegendEntry& entry) {
        const QRectF box(entry.box.left(), entry.box.top() + 0.2 * line_, 1.25 * line_, 0.6 * line_);
        if (entry.series >= chart_.series.size()) {
            painter_.fillRect(box.adjusted(0, -0.15 * line_, 0, 0.15 * line_),
                              tintOf(chart_.shadings[entry.series - chart_.series.size()]));
            return;
        }
        const Series& series = chart_.series[entry.series];
        const QColor ink = shade(series.ink);
        if (series.mark == Mark::Line || series.mark == Mark::Steps) {
            painter_.setPen(QPen(ink, 0.12 * line_, series.stroke, Qt::FlatCap));
            painter_.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()));
        } else if (series.mark == Mark::Scatter) {
            // The shapes that SeriesScene gives the marks.
            const double r = 0.27 * line_;
            std::array<QPainterPath, 4> shapes;
            shapes[0].addEllipse(QPointF(), r, r);
            shapes[1].addRect(-r, -r, 2 * r, 2 * r);
            shapes[2].addPolygon(QList<QPointF>{{0, -r}, {r, r}, {-r, r}});
            shapes[3].addPolygon(QList<QPointF>{{0, -r}, {r, 0}, {0, r}, {-r, 0}});
            painter_.fillPath(shapes[entry.series % shapes.size()].translated(box.right() - r, box.center().y()), ink);
        } else {
            const double strength = series.mark == Mark::Bars ? 1 : chart_.stacked ? 0.55 : 0.22;
            painter_.fillRect(box, blend(ink, shade(Ink::Surface), strength));
            if (series.mark == Mark::Area) {
                painter_.setPen(QPen(ink, 0.12 * line_, series.stroke, Qt::FlatCap));
                painter_.drawLine(box.topLeft(), box.topRight());
            }
        }
    }

    QPainter& painter_;
    const Chart& chart_;
    const ChartLayout& layout_;
    QRectF plot_;
    double line_;
    Scheme scheme_;
    QFontMetricsF metrics_;
};

} // namespace

void paintChart(QPainter& painter, const Chart& chart, const ChartLayout& layout, Scheme scheme, SeriesScene& scene) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    ChartPainter parts(painter, chart, layout, scheme);
    parts.heading();
    if (chart.empty()) {
        parts.emptyText();
    } else {
        for (const Shading& shading : chart.shadings) {
            parts.shading(shading);
        }
        parts.axes();
        parts.legend();
        if (layout.dense) {
            parts.density();
        }
        for (std::size_t index = 0; index < chart.series.size(); ++index) {
            if (chart.series[index].mark == Mark::Bars) {
                parts.bars(index);
            }
        }
        scene.paint(painter, chart, layout, scheme);
        for (const Guide& guide : chart.guides) {
            parts.guide(guide);
        }
    }
    painter.restore();
}

} // namespace signalbox::ui
