#include "ui/pages/timeline/timeline_view.h"

#include "core/analysis/cut.h"
#include "ui/figures/charts/date_ticks.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/figures/timeline/forecast_painter.h"
#include "ui/pages/timeline/task_readout.h"
#include "ui/widgets/text.h"

#include <QApplication>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace signalbox::ui {
namespace {

constexpr int scrollSteps = 1 << 24;
constexpr double shortestView = 1e-4;

/// Nothing if it covers all.
std::optional<Range> clampedTo(Range range, Range all) {
    if (range.length() >= all.length() * (1 - 1e-9)) {
        return std::nullopt;
    }
    const double from = std::clamp(range.from, all.from, all.to - range.length());
    return Range{from, from + range.length()};
}

Range centredOn(double middle, double length) {
    return {middle - length / 2, middle + length / 2};
}

} // namespace

TimelineView::TimelineView(QWidget* parent) : QWidget(parent), scrollBar_(new QScrollBar(Qt::Vertical, this)) {
    setAccessibleName("Timeline");
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAttribute(Qt::WA_OpaquePaintEvent);
    scrollBar_->setAccessibleName("Lanes in view");
    scrollBar_->hide();
    connect(scrollBar_, &QScrollBar::valueChanged, this, [this](int value) {
        const double from = lanes_.rows() * value / scrollSteps;
        setView(picture().x.values(), {from, from + picture().y.values().length()});
    });
}

void TimelineView::setRun(SnapshotPtr run) {
    if (run && isWatch(*run)) {
        if (std::exchange(watch_, run) != run) {
            layOutWatch();
        }
    } else if (run != run_) {
        run_ = std::move(run);
        selected_ = run_ ? selection_.in(*run_) : TaskId();
        inks_.advance();
        advanceLanes();
    }
}

void TimelineView::setCurrent(bool current) {
    if (std::exchange(current_, current) != current) {
        invalidate();
    }
}

void TimelineView::setOverlay(SnapshotPtr overlay) {
    overlay_ = std::move(overlay);
    lanes_ = Lanes(lanes_.laneKind(), {});
    advanceLanes();
}

void TimelineView::reset() {
    layingOut_.cancel();
    run_.reset();
    watch_.reset();
    ahead_ = {};
    overlay_.reset();
    range_.reset();
    inks_ = BarInks(inks_.by());
    setSelectedTask({});
    cursor_.reset();
    advanceLanes();
    follow();
}

void TimelineView::setLaneKind(LaneKind laneKind) {
    lanes_ = Lanes(laneKind, {});
    rows_.reset();
    advanceLanes();
    Q_EMIT followingChanged(following());
}

void TimelineView::setColourBy(ColourBy by) {
    inks_ = BarInks(by, inks_.filter());
    invalidate();
}

void TimelineView::setFilter(TaskSelection filter) {
    if (filter != inks_.filter()) {
        inks_ = BarInks(inks_.by(), std::move(filter));
        rows_ = lanes_.laneKind() == LaneKind::ByTask ? std::nullopt : rows_;
        advanceLanes();
    }
}

void TimelineView::setRange(const std::optional<TimeRange>& range) {
    if (std::exchange(range_, range) != range) {
        times_.reset();
        rows_ = lanes_.laneKind() == LaneKind::ByTask ? std::nullopt : rows_;
        advanceLanes();
        Q_EMIT followingChanged(following());
    }
}

Range TimelineView::allTimes() const {
    const Range whole = looksAhead(*run_) ? Range{toSeconds(std::min(run_->begin, run_->now - ahead_.near)),
                                                  toSeconds(run_->now + ahead_.far)}
                                          : TimelinePicture::wholeRun(*run_, overlay_.get());
    const TimeRange range = range_.value_or(TimeRange());
    const double from = std::max(whole.from, toSeconds(range.from));
    const double to = std::min(whole.to, toSeconds(range.to));
    return {from, to > from ? to : from + 1};
}

Range TimelineView::homeTimes() const {
    return looksAhead(*run_) && !range_
               ? Range{toSeconds(run_->now - ahead_.near * 2 / 3), toSeconds(run_->now + ahead_.near)}
               : allTimes();
}

void TimelineView::setSelectedTask(TaskKey task) {
    selection_ = std::move(task);
    selected_ = run_ ? selection_.in(*run_) : TaskId();
    update();
}

void TimelineView::setTimeCursor(std::optional<Time> cursor) {
    cursor_ = cursor;
    update();
}

bool TimelineView::hasLanes() const {
    return run_ && run_->depth == Depth::Full && run_->begin != never && lanes_.count() > 0;
}

void TimelineView::invalidate() {
    picture_.reset();
    imageCurrent_ = false;
    update();
    syncScrollBar();
}

Lanes::Listed TimelineView::listedIn(const Snapshot* run) const {
    // Weeks of ended jobs would leave no room for those that matter now.
    const bool onlyActive = watch_ && !range_;
    if (!range_ && !inks_.filters() && !onlyActive) {
        return {};
    }
    return [run, onlyActive, range = range_, filter = inks_.filter()](TaskId task) {
        const TaskRecord& record = (*run)[task];
        return (range ? wasActiveIn(*range, *run, record) : !onlyActive || isActive(record)) &&
               filter.matches(*run, task);
    };
}

void TimelineView::advanceLanes() {
    if (watch_) {
        layOutWatch();
    } else {
        lanes_.advance(std::array{run_.get(), overlay_.get()}, listedIn(run_.get()));
        describeLanes();
    }
    invalidate();
}

void TimelineView::layOutWatch() {
    layingOut_.start(
        [run = watch_, kind = lanes_.laneKind(), listed = listedIn(watch_.get())](Job::Control&) {
            Lanes lanes(kind, {});
            lanes.advance(std::array{run.get()}, listed);
            return std::pair(std::move(lanes), forecastTimesOf(*run));
        },
        [this](std::pair<Lanes, ForecastTimes> laidOut) {
            discardInBackground(std::make_shared<Lanes>(std::exchange(lanes_, std::move(laidOut.first))));
            run_ = watch_;
            // The scale holds until the forecast has changed a good deal, so that the picture does not jump.
            const auto [near, far] = laidOut.second;
            const bool similar = near <= 2 * ahead_.near && ahead_.near <= 2 * near;
            ahead_.near = similar ? ahead_.near : near;
            ahead_.far = std::max(far, ahead_.near);
            rows_ = rows_ ? clampedTo(*rows_, {0, lanes_.rows()}) : std::nullopt;
            inks_ = BarInks(inks_.by(), inks_.filter());
            selected_ = selection_.in(*run_);
            describeLanes();
            invalidate();
        });
}

void TimelineView::describeLanes() {
    if (run_) {
        const Vocabulary& words = wordsOf(*run_);
        setAccessibleDescription(QString("%1 in %2. The %3 page has the same as a table.")
                                     .arg(counted(run_->attempts.size(), "attempt"), counted(lanes_.count(), "lane"),
                                          qs(words.task.manyTitle)));
    }
}

const TimelinePicture& TimelineView::picture() {
    if (!picture_ || picture_->frame != QRectF(rect())) {
        picture_.emplace(
            *run_, lanes_, rect(), font(),
            TimelinePicture::Options{
                .overlay = overlay_.get(), .times = times_.value_or(homeTimes()), .rows = rows_, .current = current_});
        imageCurrent_ = false;
    }
    return *picture_;
}

void TimelineView::setView(Range times, Range rows) {
    const double fewestRows = picture().plot.height() / (4 * picture().line);
    if (times.length() >= shortestView && times != picture().x.values()) {
        times_ = clampedTo(times, allTimes());
        times_ = !times_ && homeTimes() != allTimes() ? allTimes() : times_;
    }
    if (rows.length() >= std::min(fewestRows, picture().y.values().length()) * (1 - 1e-9)) {
        rows_ = clampedTo(rows, {0, lanes_.rows()});
    }
    invalidate();
    Q_EMIT followingChanged(following());
}

void TimelineView::syncScrollBar() {
    scrollBar_->setVisible(rows_ && hasLanes());
    if (rows_ && hasLanes()) {
        const QSignalBlocker quiet(scrollBar_);
        const QRect plot = picture().plot.toRect();
        const auto steps = [&](double rows) { return static_cast<int>(rows / lanes_.rows() * scrollSteps); };
        scrollBar_->setGeometry(plot.right() + 1, plot.top(), width() - plot.right() - 2, plot.height());
        scrollBar_->setRange(0, scrollSteps - steps(rows_->length()));
        scrollBar_->setPageStep(steps(rows_->length()));
        scrollBar_->setSingleStep(steps(rows_->length() / 10) + 1);
        scrollBar_->setValue(steps(rows_->from));
    }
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
    if (!hasLanes() || !task || task.index() >= run_->tasks.size() || (*run_)[task].arrival == never) {
        return;
    }
    const TaskRecord& record = (*run_)[task];
    const double from =
        toSeconds(record.sent != never && lanes_.laneKind() == LaneKind::ByNode ? record.sent : record.arrival);
    const Time expected = forecastFor(*run_, task).finish.expected;
    const double to = toSeconds(expected != never ? expected : std::min(record.finish, run_->now));
    Range rows = picture().y.values();
    if (const auto lane = lanes_.laneKind() == LaneKind::ByNode ? lanes_.laneOf(task) : std::nullopt) {
        const Range place{lanes_.top(*lane), lanes_.top(*lane + 1)};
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

QSize TimelineView::minimumSizeHint() const {
    return QSize(20, 10) * fontMetrics().height();
}

bool TimelineView::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::PaletteChange || type == QEvent::FontChange || type == QEvent::Resize) {
        invalidate();
    } else if (type == QEvent::Leave) {
        pointer_.reset();
        update();
    }
    return QWidget::event(event);
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
    const double ratio = devicePixelRatioF();
    if (image_.size() != size() * ratio) {
        image_ = QImage(size() * ratio, QImage::Format_RGB32);
        image_.setDevicePixelRatio(ratio);
        imageCurrent_ = false;
    }
    if (!imageCurrent_) {
        QPainter painter(&image_);
        painter.fillRect(rect(), palette().window());
        paintCard(painter, rect());
        if (hasLanes()) {
            paintTimeline(painter, picture(), inks_, currentScheme());
        } else {
            painter.setPen(color(Ink::MutedText));
            painter.setFont(font());
            painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                             layingOut_.busy() || (run_ && run_->depth < Depth::Full) ? "Reading the run's tasks…"
                             : range_ || inks_.filters() ? "Nothing is in the time range and matches the filter."
                                                         : "Bars appear here once the first task arrives.");
        }
        imageCurrent_ = true;
    }
    QPainter painter(this);
    painter.drawImage(0, 0, image_);
    if (!hasLanes()) {
        return;
    }
    paintHighlight(painter, picture(), selected_, color(Ink::Text));
    paintCursor(painter);
    if (pointer_ && (gesture_ == Gesture::None || gesture_ == Gesture::Click)) {
        if (const Readout readout = readoutAt(picture(), inks_, *pointer_); !readout.rows.empty()) {
            paintHighlight(painter, picture(), taskAt(*pointer_), color(Ink::MutedText));
            paintReadout(painter, readout, *pointer_, picture().frame, picture().font);
        }
    }
}

void TimelineView::paintCursor(QPainter& painter) {
    if (!cursor_) {
        return;
    }
    const TimelinePicture& shown = picture();
    const double x = std::round(shown.x.clampedPixel(toSeconds(*cursor_)));
    QColor tint = color(Ink::Surface);
    tint.setAlpha(150);
    painter.fillRect(QRectF(QPointF(x, shown.plot.top()), shown.plot.bottomRight()), tint);
    const double resolution = std::min(shown.x.value(1) - shown.x.value(0), 1.0);
    paintMoment(painter, shown, *cursor_, formatMoment(toSeconds(*cursor_), run_->calendar.get(), resolution),
                color(Ink::Text));
}

TaskId TimelineView::taskAt(QPointF point) {
    if (lanes_.laneKind() == LaneKind::ByTask) {
        const Strip* strip = picture().stripAt(point);
        const TaskId task = strip != nullptr ? lanes_.taskOf(strip->lane) : TaskId();
        return task.index() < run_->tasks.size() ? task : TaskId();
    }
    const auto bar = picture().barAt(point);
    return bar ? (*run_)[bar->attempt].id.task : forecastAt(picture(), point);
}

void TimelineView::scrubTo(double pixel) {
    const Scale& x = picture().x;
    Q_EMIT timePicked(std::min(timeAt(x.value(std::clamp(pixel, x.pixels().from, x.pixels().to))), run_->now));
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
    if (lanes_.laneKind() == LaneKind::ByNode && strip != nullptr && anchor_.x() < picture().plot.left() &&
        strip->lane < run_->nodes.size()) {
        Q_EMIT endpointPicked(run_->inputs.catalog().endpointOf(NodeId(strip->lane)));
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
    const auto paint = [run = run_, overlay = overlay_, lanes = lanes_, blank = BarInks(inks_.by(), inks_.filter()),
                        times = picture().x.values(), rows = rows_, area = rect()](QPainter& painter) {
        BarInks inks = blank;
        paintTimeline(painter, TimelinePicture(*run, lanes, area, figureFont(), {overlay.get(), times, rows}), inks,
                      Scheme::Light);
    };
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(actions());
    menu->addSeparator();
    addFigureActions(*menu, {"Timeline", accessibleDescription(), size(), paint}, this);
    menu->popup(event->globalPos());
}

} // namespace signalbox::ui
