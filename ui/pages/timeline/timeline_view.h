#pragma once

#include "ui/figures/results/task_key.h"
#include "ui/figures/timeline/forecast_times.h"
#include "ui/figures/timeline/timeline_picture.h"
#include "ui/widgets/job.h"

#include <QWidget>

class QScrollBar;

namespace signalbox::ui {

/// A run's timeline. The wheel zooms time, with Ctrl the rows, and with Shift it scrolls them; dragging pans. A click
/// selects a task, or by its name a lane, and a click or drag along the axis moves the cursor.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    explicit TimelineView(QWidget* parent = nullptr);

    /// A later snapshot of the same run; call reset() before one of another. A watch's is shown once it has been
    /// laid out, in the background.
    void setRun(SnapshotPtr run);
    /// The one that is shown, whose ids those of the signals are. It may be null.
    [[nodiscard]] const SnapshotPtr& run() const { return run_; }
    /// Whether a watch's latest poll is recent enough to be called "now".
    void setCurrent(bool current);
    /// Another run of the same tasks, such as a rehearsal, drawn in outline. Null removes it.
    void setOverlay(SnapshotPtr overlay);
    void reset();

    void setLaneKind(LaneKind laneKind);
    void setColourBy(ColourBy by);
    /// Tasks that do not match are grey in a node's lane, and have no lane of their own.
    void setFilter(TaskSelection filter);
    /// The view stays within it.
    void setRange(const std::optional<TimeRange>& range);
    void setSelectedTask(TaskKey task);
    void setTimeCursor(std::optional<Time> cursor);

    /// About the middle of the view. A factor above 1 magnifies.
    void zoomTime(double factor);
    void zoomRows(double factor);
    /// Brings the task's bars into view.
    void reveal(TaskId task);
    void revealSelected() { reveal(selected_); }
    /// Shows the whole run or range again, as it grows; of a watch, the time around now.
    void follow();
    [[nodiscard]] bool following() const { return !times_ && !rows_; }

    /// What is in view. There must be a run; it is good until the next call that changes the view.
    [[nodiscard]] const TimelinePicture& picture();

    [[nodiscard]] QSize minimumSizeHint() const override;

Q_SIGNALS:
    /// None if the click met no task.
    void taskPicked(signalbox::TaskId task);
    void endpointPicked(signalbox::EndpointId endpoint);
    void timePicked(signalbox::Time time);
    void followingChanged(bool following);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    enum class Gesture : std::uint8_t { None, Click, Pan, Scrub };

    [[nodiscard]] bool hasLanes() const;
    [[nodiscard]] TaskId taskAt(QPointF point);
    void invalidate();
    void advanceLanes();
    /// Makes a watch's lanes anew, since nothing of its last snapshot need hold in the next.
    void layOutWatch();
    [[nodiscard]] Lanes::Listed listedIn(const Snapshot* run) const;
    void describeLanes();
    /// The seconds in view until the user zooms or pans.
    [[nodiscard]] Range homeTimes() const;
    /// The seconds that can be brought into view.
    [[nodiscard]] Range allTimes() const;
    /// Each range is clamped to the run. One that covers all of it follows the run as it grows.
    void setView(Range times, Range rows);
    void pan(QPointF by);
    void scrubTo(double pixel);
    void paintCursor(QPainter& painter);
    void syncScrollBar();

    SnapshotPtr run_;
    SnapshotPtr watch_; ///< The latest of a watch, which becomes `run_` once it is laid out.
    SnapshotPtr overlay_;
    ForecastTimes ahead_;
    bool current_ = false;
    Job layingOut_;
    Lanes lanes_;
    BarInks inks_;
    std::optional<TimeRange> range_;
    std::optional<Range> times_;
    std::optional<Range> rows_;
    TaskKey selection_;
    TaskId selected_;
    std::optional<Time> cursor_;
    QScrollBar* scrollBar_;

    std::optional<QPointF> pointer_;
    QPointF anchor_;
    Gesture gesture_ = Gesture::None;

    std::optional<TimelinePicture> picture_;
    QImage image_; ///< Of the picture. Hovering, selecting and the cursor only draw over it.
    bool imageCurrent_ = false;
};

} // namespace signalbox::ui
