#pragma once

// A small table of figures as plain data, for the window and for reports alike.

#include "ui/figures/charts/chart.h"

namespace signalbox::ui {

struct Cell {
    QString text;
    std::optional<double> number; ///< What it sorts by.
    std::optional<Ink> swatch;
    bool strong = false;

    bool operator==(const Cell&) const = default;
};

struct Column {
    QString title;
    bool numeric = true; ///< Set to the right.

    bool operator==(const Column&) const = default;
};

struct Table {
    std::vector<Column> columns;
    std::vector<std::vector<Cell>> rows;
};

/// A dash if it is empty.
inline Cell cellOf(std::optional<double> value, Unit unit) {
    return {value ? formatValue(*value, unit) : QString("–"), value};
}

inline Cell cellOf(std::size_t count) {
    return cellOf(static_cast<double>(count), Unit::Count);
}

} // namespace signalbox::ui
