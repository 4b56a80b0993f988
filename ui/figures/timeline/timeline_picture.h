#pragma once

#include "ui/figures/charts/chart_export.h"
#include "ui/figures/timeline/lanes.h"

namespace signalbox::ui {

enum class ColourBy : std::uint8_t { Function, User, Task };

/// The colour of each attempt of one run. Looking up a task is slow beside drawing its bar, so answers are kept.
class BarInks {
public:
    explicit BarInks(ColourBy by = ColourBy::Function) : by_(by) {}

    /// The colouring that best tells the run's tasks apart, given how few colours there are.
    static ColourBy bestFor(const Snapshot& run);

    [[nodiscard]] ColourBy by() const { return by_; }
    [[nodiscard]] Ink of(const Snapshot& run, TaskId task) const;
    Ink of(const Snapshot& run, AttemptIndex attempt) {
        if (attempt.index() >= known_.size()) {
            known_.resize(run.attempts.size(), unknown);
        }
        Ink& ink = known_[attempt.index()];
        return ink != unknown ? ink : ink = of(run, run[attempt].id.task);
    }

private:
    static constexpr Ink unknown = Ink::Window;

    ColourBy by_;
    std::vector<Ink> known_;
};

/// One frame of a timeline: what is in view, and where. It refers to the runs and the lanes, which must outlive it.
struct TimelinePicture {
    struct Options {
        const Snapshot* overlay = nullptr; ///< Another run of the same tasks, drawn in outline.
        std::optional<Range> times;        ///< Seconds; by default the whole run.
        std::optional<Range> rows;         ///< By default all, but no taller than suits a label.
        Time until = never;                ///< Nothing later is drawn.
        bool legend = true;
    };

    TimelinePicture(const Snapshot& snapshot, const Lanes& allLanes, const QRectF& area, const QFont& base,
                    const Options& options);

    /// From the first arrival to now, of both runs.
    static Range wholeRun(const Snapshot& run, const Snapshot* overlay = nullptr);

    [[nodiscard]] QString laneName(std::size_t lane) const;
    /// Null outside the lanes.
    [[nodiscard]] const Strip* stripAt(QPointF point) const;
    /// The bar under the point, or within a few pixels of it.
    [[nodiscard]] std::optional<Bar> barAt(QPointF point) const;

    const Snapshot& run;
    const Snapshot* overlay;
    const Lanes& lanes;
    Time until;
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

/// The rows in which an attempt that has been sent lies; those of neighbouring nodes are joined.
std::vector<Range> rowsOf(const TimelinePicture& picture, AttemptIndex attempt);

/// Outlines every bar of the task, and draws the whole wait and transfer before each.
void paintHighlight(QPainter& painter, const TimelinePicture& picture, TaskId task, const QColor& outline);

/// The whole run by node, as tall as its lanes need, up to `most`.
Figure timelineFigure(SnapshotPtr run, QSize most, std::optional<Range> times = {});

} // namespace signalbox::ui
