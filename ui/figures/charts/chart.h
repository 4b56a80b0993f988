#pragma once

// A chart as plain data. ChartView shows one, and chart_export.h puts one in a file or on a page.
// Every string is plain text, and is never read as markup.

#include "ui/theme/theme.h"

#include <QPointF>
#include <QStringList>

#include <memory>
#include <optional>
#include <vector>

namespace signalbox {
class Calendar;
}

namespace signalbox::ui {

struct Range {
    double from = 0;
    double to = 1;

    bool operator==(const Range&) const = default;

    [[nodiscard]] double length() const { return to - from; }
    [[nodiscard]] bool contains(double value) const { return value >= from && value <= to; }
};

/// What the numbers on an axis mean, which decides where its ticks fall and how they read.
enum class Unit : std::uint8_t {
    Number,
    Count,   ///< Ticks are whole.
    Share,   ///< From 0 to 1, shown as a percentage.
    Seconds, ///< A duration, or time on the run's axis: "90 s", "2 h".
    Bytes,
};

struct Axis {
    QString title;
    Unit unit = Unit::Number;
    bool log = false; ///< Values that are not positive are drawn at the low end.
    /// Where one is missing, it follows the data; a linear y axis then includes 0.
    std::optional<double> min;
    std::optional<double> max;
    QStringList categories; ///< On the y axis, for Mark::Bars: the rows from the top.
    /// On an x axis of the run's time: its ticks and readouts are dates.
    std::shared_ptr<const Calendar> calendar;

    bool operator==(const Axis&) const = default;
};

enum class Mark : std::uint8_t {
    Line,
    Steps,   ///< Each value holds until the next point.
    Area,    ///< Steps, filled. With a point at each bin's edge it is a histogram.
    Band,    ///< Filled between `low` and `high`.
    Scatter, ///< A density image when the chart has more than `mostScatterMarks`.
    Bars,    ///< Horizontal: a point is (value, row), with `low` and `high` as whiskers if given.
};

inline constexpr std::size_t mostScatterMarks = 500;

struct Series {
    QString name; ///< Empty keeps it out of the legend.
    Mark mark = Mark::Line;
    Ink ink = Ink::Blue;
    Qt::PenStyle stroke = Qt::SolidLine;
    /// In order of x, except for scatter and bars. Any number: drawing keeps the extremes of each pixel column.
    /// Points that are not finite are left out.
    std::vector<QPointF> points;
    std::vector<double> low; ///< With `high`: empty, or one for each point.
    std::vector<double> high;
    std::vector<Ink> inks; ///< Bars: empty, or one for each point.

    bool operator==(const Series&) const = default;
};

/// A labelled reference line.
struct Guide {
    enum class Kind : std::uint8_t { Horizontal, Vertical, Diagonal };

    Kind kind = Kind::Horizontal;
    double value = 0; ///< The diagonal is y = x, and has none.
    QString label;

    bool operator==(const Guide&) const = default;
};

/// Stretches of the x axis that are tinted behind the series.
struct Shading {
    QString name; ///< For the legend and the readout.
    Ink ink = Ink::Neutral;
    std::vector<Range> periods; ///< In order, and apart.

    bool operator==(const Shading&) const = default;
};

struct Chart {
    QString title;
    QString note; ///< A few words beside the title, such as the headline figure.
    Axis x;
    Axis y;
    std::vector<Series> series;
    std::vector<Guide> guides;
    std::vector<Shading> shadings;
    /// Areas and bars lie on those before them. Stacked areas have the same x values.
    bool stacked = false;
    /// x is the run's clock, so the chart shows the cursor and a click moves it.
    bool overTime = false;
    QString emptyText; ///< Shown while there are no points: say what would bring some.

    bool operator==(const Chart&) const = default;

    [[nodiscard]] bool empty() const;
};

/// A value as a person would say it: "1,240", "91%", "3 min 20 s".
QString formatValue(double value, Unit unit);

inline QString secondsText(double seconds) {
    return formatValue(seconds, Unit::Seconds);
}

/// What the chart shows, in sentences, for screen readers.
QString describe(const Chart& chart);

/// Every point as tab-separated text, for the clipboard.
QString tabulate(const Chart& chart);

} // namespace signalbox::ui
