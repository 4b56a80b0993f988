#pragma once

#include "ui/figures/charts/chart_export.h"
#include "ui/figures/timeline/bar_inks.h"
#include "ui/figures/timeline/lanes.h"

namespace signalbox::ui {

/// A bar in pixels, cut to the plot.
struct Bar {
    QRectF area;
    AttemptIndex attempt;
};

/// One frame of a timeline: what is in view, and where. It refers to the runs and the lanes, which must outlive it.
struct TimelinePicture {
    struct Options {
        const Snapshot* overlay = nullptr; ///< Another run of the same tasks, drawn in outline.
        std::optional<Range> times;        ///< Seconds; by default the whole run.
        std::optional<Range> rows;         ///< By default all, but no taller than suits a label.
        Time until = never;                ///< Nothing later is drawn.
        bool legend = true;
        bool current = false; ///< A watch's latest poll can be called "now".
    };

    TimelinePicture(const Snapshot& snapshot, const Lanes& allLanes, const QRectF& area, const QFont& base,
                    const Options& options);

    /// From the first arrival to now, of both runs; in a watch, on through most of the forecast.
    static Range wholeRun(const Snapshot& run, const Snapshot* overlay = nullptr);

    [[nodiscard]] QString laneName(std::size_t lane) const;
    /// Null outside the lanes.
    [[nodiscard]] const Strip* stripAt(QPointF point) const;
    /// For lanes by task: those of the strip's bars that are in view, in `shown`, which is the run or the overlay.
    [[nodiscard]] std::vector<Bar> barsOfTask(const Snapshot& shown, const Strip& strip) const;
    /// For lanes by node: calls `visit` with each Bar of the lane that touches these seconds.
    template <typename Visit>
    void forEachBar(const Snapshot& shown, std::size_t lane, Range seconds, Visit visit) const {
        const NodeBars& bars = lanes.barsOf(shown);
        const Time last = lastMomentOf(shown);
        const double top = lanes.top(lane);
        if (lane >= bars.laneCount() || seconds.from > toSeconds(last)) {
            return;
        }
        bars.forEach(NodeId(lane), timeAt(seconds.from), std::min(timeAt(seconds.to), last), [&](const NodeBar& bar) {
            if (top + bar.bottom > y.values().from && top + bar.top < y.values().to) {
                visit(Bar{QRectF(QPointF(x.clampedPixel(toSeconds(bar.from)), y.clampedPixel(top + bar.top)),
                                 QPointF(x.clampedPixel(toSeconds(std::min(bar.to, last))),
                                         y.clampedPixel(top + bar.bottom))),
                          bar.attempt});
            }
        });
    }
    [[nodiscard]] Time lastMomentOf(const Snapshot& shown) const { return &shown == &run ? until : shown.now; }
    /// The bar under the point, or within a few pixels of it.
    [[nodiscard]] std::optional<Bar> barAt(QPointF point) const;

    const Snapshot& run;
    const Snapshot* overlay;
    const Lanes& lanes;
    Time until;
    bool current;
    QFont font;
    double line; ///< The height of a line of text.
    QRectF frame;
    QRectF plot;
    QRectF legend;
    Scale x; ///< Seconds.
    Scale y; ///< Rows.
    std::vector<Strip> strips;
};

/// Draws the axis, lanes, bars and legend, and leaves the background to the caller.
void paintTimeline(QPainter& painter, const TimelinePicture& picture, BarInks& inks, Scheme scheme);

/// A line down the plot, with a flag on the axis; nothing if the time is out of view.
void paintMoment(QPainter& painter, const TimelinePicture& picture, Time time, const QString& flagText,
                 const QColor& ink);

/// The rows in which an attempt that has been sent lies; those of neighbouring nodes are joined.
std::vector<Range> rowsOf(const TimelinePicture& picture, AttemptIndex attempt);

/// Outlines every bar of the task, and draws the whole wait and transfer before each.
void paintHighlight(QPainter& painter, const TimelinePicture& picture, TaskId task, const QColor& outline);

/// The whole run by node, as tall as its lanes need, up to `most`.
Figure timelineFigure(SnapshotPtr run, QSize most, std::optional<Range> times = {});

} // namespace signalbox::ui
