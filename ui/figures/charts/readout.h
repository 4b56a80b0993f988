#pragma once

// The box of values that follows the pointer. It is painted, not a tooltip, so it stays current on a moving chart.

#include "ui/figures/charts/chart_layout.h"

class QPainter;

namespace signalbox::ui {

struct Readout {
    struct Row {
        std::optional<Ink> ink;
        QString name;
        QString value;
    };

    QString heading;
    std::vector<Row> rows;
    bool crosshair = false; ///< The values are those of the pointer's x.
};

/// What lies under `pointer`; no rows if nothing does.
Readout readoutAt(const Chart& chart, const ChartLayout& layout, QPointF pointer);

/// Draws it beside the pointer, within `bounds`.
void paintReadout(QPainter& painter, const Readout& readout, QPointF pointer, const QRectF& bounds, const QFont& font);

} // namespace signalbox::ui
