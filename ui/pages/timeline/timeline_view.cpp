#include "ui/pages/timeline/timeline_view.h"

#include "ui/figures/charts/date_ticks.h"
#include "ui/figures/results/status_text.h"
#include "ui/pages/timeline/task_readout.h"
#include "ui/widgets/text.h"

#include <QEvent>
#include <QPainter>
#include <QScrollBar>

namespace signalbox::ui {
namespace {

constexpr int scrollSteps = 1 << 24;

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
        const double from = lanes().rows() * value / scrollSteps;
        setView(picture().x.values(), {from, from + picture().y.values().length()});
    });
}

void TimelineView::setRun(SnapshotPtr run) {
    if (run != source_.run) {
        source_.run = std::move(run);
        invalidate();
    }
}

void TimelineView::setCurrent(bool current) {
    if (std::exchange(current_, current) != current) {
        invalidate();
    }
}

void TimelineView::setOverlay(SnapshotPtr overlay) {
    source_.overlay = std::move(overlay);
    invalidate();
}

void TimelineView::reset() {
    drawing_.cancel();
    source_ = {.laneKind = source_.laneKind};
    adopt(std::make_shared<TimelineLayout>());
    inks_ = BarInks(inks_.by());
    image_ = {};
    setSelectedTask({});
    cursor_.reset();
    follow();
}

void TimelineView::setLaneKind(LaneKind laneKind) {
    source_.laneKind = laneKind;
    rows_.reset();
    invalidate();
    Q_EMIT followingChanged(following());
}

void TimelineView::setColourBy(ColourBy by) {
    inks_ = BarInks(by, inks_.filter());
    invalidate();
}

void TimelineView::setFilter(TaskSelection filter) {
    if (filter != source_.filter) {
        source_.filter = filter;
        inks_ = BarInks(inks_.by(), std::move(filter));
        rows_ = source_.laneKind == LaneKind::ByTask ? std::nullopt : rows_;
        invalidate();
    }
}

void TimelineView::setRange(const std::optional<TimeRange>& range) {
    if (std::exchange(source_.range, range) != range) {
        times_.reset();
        rows_ = source_.laneKind == LaneKind::ByTask ? std::nullopt : rows_;
        invalidate();
        Q_EMIT followingChanged(following());
    }
}

void TimelineView::setSelectedTask(TaskKey task) {
    selection_ = std::move(task);
    selected_ = run() ? selection_.in(*run()) : TaskId();
    update();
}

void TimelineView::setTimeCursor(std::optional<Time> cursor) {
    cursor_ = cursor;
    update();
}

void TimelineView::invalidate() {
    if (drawing_.busy()) {
        changedWhileDrawing_ = true;
    } else if (source_.isLarge()) {
        drawInBackground();
    } else if (source_ != layout_->source()) {
        auto next = std::make_shared<const TimelineLayout>(source_, *layout_);
        next->update(inks_, *layout_);
        adopt(std::move(next));
    }
    picture_.reset();
    imageCurrent_ = false;
    update();
    syncScrollBar();
}

void TimelineView::drawInBackground() {
    changedWhileDrawing_ = false;
    BarInks inks = std::exchange(inks_, BarInks(inks_.by(), inks_.filter()));
    drawing_.start(
        [source = source_, frame = Frame{layout_, std::move(inks)}, view = viewport(), scheme = currentScheme(),
         ratio = devicePixelRatioF()](Job::Control&) mutable {
            if (source != frame.layout->source()) {
                auto next = std::make_shared<const TimelineLayout>(source, *frame.layout);
                next->update(frame.inks, *frame.layout);
                frame.layout = std::move(next);
            }
            frame.image = frame.layout->image(view, frame.inks, scheme, ratio);
            return std::move(frame);
        },
        [this](Frame frame) { take(std::move(frame)); });
}

void TimelineView::take(Frame frame) {
    adopt(std::move(frame.layout));
    if (frame.inks.by() == inks_.by() && frame.inks.filter() == inks_.filter()) {
        inks_ = std::move(frame.inks);
    }
    image_ = std::move(frame.image);
    imageCurrent_ = true;
    update();
    changedWhileDrawing_ ? invalidate() : syncScrollBar();
}

void TimelineView::adopt(std::shared_ptr<const TimelineLayout> layout) {
    picture_.reset();
    std::swap(layout_, layout);
    if (layout->source().isLarge()) {
        discardInBackground(std::move(layout));
    }
    selected_ = run() ? selection_.in(*run()) : TaskId();
    if (run()) {
        rows_ = rows_ ? clampedTo(*rows_, {0, lanes().rows()}) : std::nullopt;
        setAccessibleDescription(QString("%1 in %2. The %3 page has the same as a table.")
                                     .arg(counted(run()->attempts.size(), "attempt"), counted(lanes().count(), "lane"),
                                          qs(wordsOf(*run()).task.manyTitle)));
    }
}

const TimelinePicture& TimelineView::picture() {
    if (!picture_ || picture_->frame != QRectF(rect())) {
        picture_.emplace(layout_->pictureIn(viewport()));
    }
    return *picture_;
}

void TimelineView::syncScrollBar() {
    scrollBar_->setVisible(rows_ && hasLanes());
    if (rows_ && hasLanes()) {
        const QSignalBlocker quiet(scrollBar_);
        const QRect plot = picture().plot.toRect();
        const auto steps = [&](double rows) { return static_cast<int>(rows / lanes().rows() * scrollSteps); };
        scrollBar_->setGeometry(plot.right() + 1, plot.top(), width() - plot.right() - 2, plot.height());
        scrollBar_->setRange(0, scrollSteps - steps(rows_->length()));
        scrollBar_->setPageStep(steps(rows_->length()));
        scrollBar_->setSingleStep(steps(rows_->length() / 10) + 1);
        scrollBar_->setValue(steps(rows_->from));
    }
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
    // While the next is being drawn, the last image stays.
    if (image_.isNull() || (settled() && (!imageCurrent_ || image_.size() != size() * ratio))) {
        image_ = layout_->image(viewport(), inks_, currentScheme(), ratio);
        imageCurrent_ = true;
    }
    QPainter painter(this);
    painter.drawImage(rect(), image_);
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
    paintMoment(painter, shown, *cursor_, formatMoment(toSeconds(*cursor_), run()->calendar.get(), resolution),
                color(Ink::Text));
}

} // namespace signalbox::ui
