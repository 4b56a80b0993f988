// How the Timeline is zoomed, panned and picked from.
#include "ui/figures/results/watch_text.h"
#include "ui/figures/timeline/forecast_painter.h"
#include "ui/pages/timeline/timeline_view.h"

#include <QApplication>
#include <QMenu>
#include <QMouseEvent>

namespace signalbox::ui {
namespace {

constexpr double shortestView = 1e-4;

Range centredOn(double middle, double length) {
    return {middle - length / 2, middle + length / 2};
}

} // namespace

void TimelineView::setView(Range times, Range rows) {
    const double fewestRows = picture().plot.height() / (4 * picture().line);
    if (times.length() >= shortestView && times != picture().x.values()) {
        times_ = clampedTo(times, layout_->allTimes());
        times_ = !times_ && layout_->homeTimes() != layout_->allTimes() ? layout_->allTimes() : times_;
    }
    if (rows.length() >= std::min(fewestRows, picture().y.values().length()) * (1 - 1e-9)) {
        rows_ = clampedTo(rows, {0, lanes().rows()});
    }
    invalidate();
    Q_EMIT followingChanged(following());
}

void TimelineView::zoomTime(double factor) {
    if (hasLanes()) {
        setView(picture().x.zoomed(picture().plot.center().x(), factor), picture().y.values());
    }
}

void TimelineView::zoomRows(double factor) {
    if (hasLanes()) {
        setView(picture().x.values(), picture().y.zoomed(picture().plot.top(), factor));
    }
}

void TimelineView::pan(QPointF by) {
    setView(picture().x.dragged(by.x()), picture().y.dragged(by.y()));
}

void TimelineView::reveal(TaskId task) {
    if (!hasLanes() || !task || task.index() >= run()->tasks.size() || (*run())[task].arrival == never) {
        return;
    }
    const TaskRecord& record = (*run())[task];
    const double from =
        toSeconds(record.sent != never && lanes().laneKind() == LaneKind::ByNode ? record.sent : record.arrival);
    const Time expected = forecastFor(*run(), task).finish.expected;
    const double to = toSeconds(expected != never ? expected : std::min(record.finish, run()->now));
    Range rows = picture().y.values();
    if (const auto lane = lanes().laneKind() == LaneKind::ByNode ? lanes().laneOf(task) : std::nullopt) {
        const Range place{lanes().top(*lane), lanes().top(*lane + 1)};
        rows =
            centredOn(place.from, std::min(rows.length(), place.length() * picture().plot.height() / picture().line));
    } else if (const auto places = record.lastAttempt ? rowsOf(picture(), record.lastAttempt) : std::vector<Range>();
               !places.empty()) {
        const double readable = picture().plot.height() / (1.2 * picture().line);
        rows = centredOn((places.front().from + places.front().to) / 2,
                         std::max(std::min(rows.length(), readable), 1.2 * places.front().length()));
    }
    setView(centredOn((from + to) / 2, 3 * std::max(to - from, shortestView)), rows);
}

void TimelineView::follow() {
    times_.reset();
    rows_.reset();
    invalidate();
    Q_EMIT followingChanged(true);
}

TaskId TimelineView::taskAt(QPointF point) {
    if (lanes().laneKind() == LaneKind::ByTask) {
        const Strip* strip = picture().stripAt(point);
        const TaskId task = strip != nullptr ? lanes().taskOf(strip->lane) : TaskId();
        return task.index() < run()->tasks.size() ? task : TaskId();
    }
    const auto bar = picture().barAt(point);
    return bar ? (*run())[bar->attempt].id.task : forecastAt(picture(), point);
}

void TimelineView::scrubTo(double pixel) {
    const Scale& x = picture().x;
    Q_EMIT timePicked(std::min(timeAt(x.value(std::clamp(pixel, x.pixels().from, x.pixels().to))), run()->now));
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !hasLanes()) {
        return;
    }
    anchor_ = event->position();
    gesture_ = anchor_.y() < picture().plot.top() ? Gesture::Scrub : Gesture::Click;
    if (gesture_ == Gesture::Scrub) {
        scrubTo(anchor_.x());
    }
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    pointer_ = event->position();
    if (!hasLanes()) {
        return;
    }
    if (gesture_ == Gesture::Click && (*pointer_ - anchor_).manhattanLength() >= QApplication::startDragDistance()) {
        gesture_ = Gesture::Pan;
    }
    const bool onAxis = pointer_->y() < picture().plot.top();
    setCursor(gesture_ == Gesture::Pan ? Qt::ClosedHandCursor : onAxis ? Qt::SplitHCursor : Qt::ArrowCursor);
    if (gesture_ == Gesture::Pan) {
        pan(*pointer_ - std::exchange(anchor_, *pointer_));
    } else if (gesture_ == Gesture::Scrub) {
        scrubTo(pointer_->x());
    }
    update();
}

void TimelineView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    unsetCursor();
    if (std::exchange(gesture_, Gesture::None) != Gesture::Click || !hasLanes()) {
        return;
    }
    const Strip* strip = picture().stripAt(anchor_);
    if (lanes().laneKind() == LaneKind::ByNode && strip != nullptr && anchor_.x() < picture().plot.left() &&
        strip->lane < run()->nodes.size()) {
        Q_EMIT endpointPicked(run()->inputs.catalog().endpointOf(NodeId(strip->lane)));
    } else {
        Q_EMIT taskPicked(taskAt(anchor_));
    }
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const TaskId task = hasLanes() ? taskAt(event->position()) : TaskId()) {
        reveal(task);
    } else {
        follow();
    }
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    if (!hasLanes()) {
        return;
    }
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    const double factor = std::pow(1.3, notches.y());
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        setView(picture().x.values(), picture().y.zoomed(event->position().y(), factor));
    } else if (event->modifiers().testFlag(Qt::ShiftModifier) || event->position().x() < picture().plot.left()) {
        pan({0, 60 * (notches.x() + notches.y())});
    } else if (std::abs(notches.x()) > std::abs(notches.y())) {
        pan({60 * notches.x(), 0});
    } else {
        setView(picture().x.zoomed(event->position().x(), factor), picture().y.values());
    }
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    const QSizeF step = hasLanes() ? picture().plot.size() / 8 : QSizeF();
    const int key = hasLanes() ? event->key() : 0;
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        pan({key == Qt::Key_Left ? step.width() : -step.width(), 0});
    } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
        pan({0, key == Qt::Key_Up ? step.height() : -step.height()});
    } else if (key == Qt::Key_Equal) {
        zoomTime(1.5);
    } else {
        QWidget::keyPressEvent(event);
    }
}

void TimelineView::contextMenuEvent(QContextMenuEvent* event) {
    if (!hasLanes()) {
        return;
    }
    const auto paint = [layout = layout_, blank = BarInks(inks_.by(), inks_.filter()),
                        view = TimelineViewport{rect(), figureFont(), picture().x.values(), rows_}](QPainter& painter) {
        BarInks inks = blank;
        paintTimeline(painter, layout->pictureIn(view), inks, Scheme::Light);
    };
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(actions());
    menu->addSeparator();
    addFigureActions(*menu, {"Timeline", accessibleDescription(), size(), paint}, this);
    menu->popup(event->globalPos());
}

} // namespace signalbox::ui
