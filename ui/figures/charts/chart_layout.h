#pragma once

#include "ui/figures/charts/scale.h"

#include <QRectF>

namespace signalbox::ui {

struct LegendEntry {
    std::size_t series = 0; ///< The shadings are counted after the series.
    QString label;
    QRectF box; ///< The key, then the label.
};

/// Where everything in a chart goes at one size.
struct ChartLayout {
    /// `zoom` replaces the range of x.
    ChartLayout(const Chart& chart, QSizeF size, const QFont& base, std::optional<Range> zoom);

    QFont titleFont;
    QFont font;
    double line = 0; ///< The height of a line in `font`, which is the unit of all spacing.
    QRectF frame;
    QRectF heading;
    QRectF plot;
    Range extent; ///< Of x, without zoom.
    Scale x;
    Scale y; ///< With categories, row n lies from n - 0.5 to n + 0.5.
    std::vector<Tick> xTicks;
    std::vector<Tick> yTicks;
    std::vector<LegendEntry> legend;
    QString legendOverflow; ///< Such as "+3 more", drawn after the last entry.
    bool dense = false;     ///< Scatter series are drawn as one density image.

    bool zoomed = false;

    /// The width of a legend's key, with the gap after it.
    [[nodiscard]] double keyWidth() const { return 1.6 * line; }
};

/// The top of a series, which on a stacked chart includes those before it.
std::vector<QPointF> stackedPoints(const Chart& chart, std::size_t index);

/// Where a bar starts: 0, or on a stacked chart the total of those before it in its row.
double barBase(const Chart& chart, std::size_t index, double row);

} // namespace signalbox::ui
