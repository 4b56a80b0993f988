#pragma once

#include "ui/figures/results/task_key.h"
#include "ui/pages/timeline/timeline_layout.h"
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

    /// A later snapshot of the same run; call reset() before one of another. A large run is laid out and drawn in the
    /// background, and each change shows once that is done.
    void setRun(SnapshotPtr run);
    /// The one that is shown, whose ids those of the signals are. It may be null.
    [[nodiscard]] const SnapshotPtr& run() const { return layout_->source().run; }
    /// Whether the view shows every change so far.
    [[nodiscard]] bool settled() const { return !drawing_.busy(); }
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

    /// What the background makes.
    struct Frame {
        std::shared_ptr<const TimelineLayout> layout;
        BarInks inks;
        QImage image;
    };

    [[nodiscard]] bool hasLanes() const { return layout_->hasLanes(); }
    [[nodiscard]] const Lanes& lanes() const { return layout_->lanes(); }
    [[nodiscard]] TimelineViewport viewport() const { return {rect(), font(), times_, rows_, current_}; }
    [[nodiscard]] TaskId taskAt(QPointF point);
    /// After any change of the source or the viewport.
    void invalidate();
    void drawInBackground();
    void take(Frame frame);
    void adopt(std::shared_ptr<const TimelineLayout> layout);
    /// Each range is clamped to the run. One that covers all of it follows the run as it grows.
    void setView(Range times, Range rows);
    void pan(QPointF by);
    void scrubTo(double pixel);
    void paintCursor(QPainter& painter);
    void syncScrollBar();

    TimelineSource source_;
    std::shared_ptr<const TimelineLayout> layout_ =
        std::make_shared<TimelineLayout>(); ///< It may lag behind the source.
    Job drawing_;
    bool changedWhileDrawing_ = false;
    BarInks inks_;
    bool current_ = false;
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
