#include "ui/figures/charts/chart_view.h"

#include "ui/figures/charts/chart_export.h"
#include "ui/figures/charts/chart_painter.h"
#include "ui/figures/charts/readout.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/window_filling_dialog.h"

#include <QAccessibleWidget>
#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>

namespace signalbox::ui {
namespace {

/// Describes the chart in words, only when a screen reader asks.
class AccessibleChart : public QAccessibleWidget {
public:
    explicit AccessibleChart(ChartView* view) : QAccessibleWidget(view, QAccessible::Chart) {}

    [[nodiscard]] QString text(QAccessible::Text kind) const override {
        return kind == QAccessible::Description ? describe(static_cast<ChartView*>(widget())->chart())
                                                : QAccessibleWidget::text(kind);
    }

    static QAccessibleInterface* create(const QString& /*className*/, QObject* object) {
        auto* view = qobject_cast<ChartView*>(object);
        return view != nullptr ? new AccessibleChart(view) : nullptr;
    }
};

} // namespace

bool ChartView::zoomable() const {
    return !chart_.empty() && chart_.y.categories.isEmpty();
}

bool ChartView::dragging() const {
    return pressedAt_ && pointer_ && std::abs(pointer_->x() - *pressedAt_) >= QApplication::startDragDistance();
}

ChartView::ChartView(QWidget* parent)
    : QWidget(parent), followButton_(new QToolButton(this)), enlargeButton_(new QToolButton(this)) {
    QAccessible::installFactory(&AccessibleChart::create);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    followButton_->setText("Follow");
    followButton_->setToolTip("Show everything again, as it grows (Home)");
    followButton_->hide();
    connect(followButton_, &QToolButton::clicked, this, &ChartView::follow);
    enlargeButton_->setIcon(icon("fullscreen"));
    enlargeButton_->setAccessibleName("Enlarge");
    enlargeButton_->setToolTip("Enlarge (Return)");
    enlargeButton_->setFocusPolicy(Qt::NoFocus);
    enlargeButton_->hide();
    connect(enlargeButton_, &QToolButton::clicked, this, &ChartView::enlarge);
    zoomSettled_.setSingleShot(true);
    zoomSettled_.setInterval(300);
    connect(&zoomSettled_, &QTimer::timeout, this, &ChartView::shareZoom);
}

void ChartView::setChart(Chart chart) {
    if (chart.title != accessibleName() && !chart.title.isEmpty()) {
        setAccessibleName(chart.title);
    }
    if (chart.x.log != chart_.x.log || chart.empty()) {
        follow();
    }
    if (enlarged_) {
        enlarged_->setChart(chart);
    }
    chart_ = std::move(chart);
    layout_.reset();
    update();
}

void ChartView::setTimeCursor(Time time) {
    if (std::exchange(cursor_, time) != time && chart_.overTime) {
        update();
    }
}

void ChartView::zoomTo(double from, double to) {
    if (to - from > 1e-9 * std::max(std::abs(to), 1e-3) && (from > 0 || !chart_.x.log)) {
        setZoom(Range{from, to});
    }
}

void ChartView::follow() {
    setZoom(std::nullopt);
}

void ChartView::setZoom(std::optional<Range> zoom) {
    if (std::exchange(zoom_, zoom) != zoom) {
        placeButtons();
        layout_.reset();
        update();
        Q_EMIT zoomChanged();
    }
}

void ChartView::zoomWith(ChartView& other) {
    for (const auto& pair : {std::pair{this, &other}, {&other, this}}) {
        connect(pair.first, &ChartView::zoomChanged, pair.second, [leader = pair.first, follower = pair.second] {
            if (leader->chart_.overTime && follower->chart_.overTime) {
                follower->setZoom(leader->zoom_);
            }
        });
    }
}

void ChartView::enlarge() {
    if (!enlargeable_ || chart_.empty()) {
        return;
    }
    enlarged_ = new ChartView;
    enlarged_->enlargeable_ = false;
    enlarged_->setChart(chart_);
    showEnlarged(this, chart_.title, enlarged_);
}

void ChartView::placeButtons() {
    followButton_->setVisible(zoom_.has_value());
    enlargeButton_->setVisible(enlargeable_ && underMouse() && !chart_.empty());
    int right = width() - 5;
    for (QToolButton* each : {followButton_, enlargeButton_}) {
        if (!each->isHidden()) {
            each->adjustSize();
            each->move(right - each->width(), 5);
            right = each->x() - 3;
        }
    }
}

QSize ChartView::sizeHint() const {
    return QSize(26, 15) * fontMetrics().height();
}

QSize ChartView::minimumSizeHint() const {
    return QSize(14, 10) * fontMetrics().height();
}

void ChartView::refresh() {
    const double ratio = devicePixelRatioF();
    if (layout_ && picture_.size() == size() * ratio) {
        return;
    }
    if (picture_.size() != size() * ratio) {
        picture_ = QPixmap(size() * ratio);
        picture_.setDevicePixelRatio(ratio);
    }
    layout_.emplace(chart_, size(), font(), zoom_);
    picture_.fill(palette().color(QPalette::Window));
    QPainter painter(&picture_);
    paintCard(painter, rect());
    paintChart(painter, chart_, *layout_, currentScheme(), scene_);
}

bool ChartView::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) {
        layout_.reset();
    } else if (event->type() == QEvent::Leave) {
        pointer_.reset();
        enlargeButton_->hide();
        update();
    } else if (event->type() == QEvent::Enter || event->type() == QEvent::Resize) {
        placeButtons();
    }
    return QWidget::event(event);
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
    refresh();
    const ChartLayout& layout = *layout_;
    QPainter painter(this);
    painter.drawPixmap(0, 0, picture_);
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setPen(color(Ink::Accent));
        painter.drawRoundedRect(rect().adjusted(0, 0, -1, -1), 5, 5);
    }
    if (chart_.empty()) {
        return;
    }
    const auto upright = [&](double x, const QPen& pen) {
        painter.setPen(pen);
        painter.drawLine(QLineF(x, layout.plot.top(), x, layout.plot.bottom()));
    };
    if (chart_.overTime && layout.x.values().contains(toSeconds(cursor_))) {
        upright(layout.x.pixel(toSeconds(cursor_)), QPen(color(Ink::Text), 1.5));
    }
    if (dragging()) {
        QColor tint = color(Ink::Accent);
        tint.setAlpha(50);
        const QRectF band(QPointF(*pressedAt_, 0), QPointF(pointer_->x(), height()));
        painter.fillRect(band.normalized() & layout.plot, tint);
    } else if (pointer_) {
        const Readout readout = readoutAt(chart_, layout, *pointer_);
        if (!readout.rows.empty()) {
            if (readout.crosshair) {
                upright(pointer_->x(), QPen(color(Ink::MutedText), 1, Qt::DotLine));
            }
            paintReadout(painter, readout, *pointer_, layout.frame, layout.font);
        }
    }
}

void ChartView::mousePressEvent(QMouseEvent* event) {
    refresh();
    pointer_ = event->position();
    if (event->button() == Qt::LeftButton && zoomable() && layout_->plot.contains(event->position())) {
        pressedAt_ = event->position().x();
    }
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
    pointer_ = event->position();
    update();
}

void ChartView::mouseReleaseEvent(QMouseEvent* event) {
    if (!pressedAt_) {
        return;
    }
    refresh();
    pointer_ = event->position();
    const Scale x = layout_->x;
    const double pressed = x.value(*pressedAt_);
    const double released = x.value(std::clamp(event->position().x(), x.pixels().from, x.pixels().to));
    const bool dragged = dragging();
    pressedAt_.reset();
    if (dragged && sharesRange_ && chart_.overTime) {
        Q_EMIT rangePicked(timeAt(std::min(pressed, released)), timeAt(std::max(pressed, released)));
    } else if (dragged) {
        zoomTo(std::min(pressed, released), std::max(pressed, released));
    } else if (chart_.overTime) {
        Q_EMIT timePicked(timeAt(pressed));
    }
}

void ChartView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    follow();
}

void ChartView::zoomAround(double pixel, double factor) {
    const Range all = layout_->extent;
    const Range range = layout_->x.zoomed(pixel, factor);
    if (sharesRange_ && chart_.overTime) {
        // The chart may hold only a range of the run, so zooming out goes beyond its data.
        zoomTo(range.from, range.to);
        zoomSettled_.start();
    } else if (range.from <= all.from && range.to >= all.to) {
        follow();
    } else {
        zoomTo(std::max(range.from, all.from), std::min(range.to, all.to));
    }
}

void ChartView::shareZoom() {
    if (const std::optional<Range> range = zoom_) {
        follow();
        Q_EMIT rangePicked(timeAt(range->from), timeAt(range->to));
    }
}

void ChartView::wheelEvent(QWheelEvent* event) {
    // A bare wheel belongs to the page, which may scroll.
    if (!event->modifiers().testFlag(Qt::ControlModifier) || !zoomable()) {
        event->ignore();
        return;
    }
    refresh();
    zoomAround(event->position().x(), std::pow(1.25, event->angleDelta().y() / 120.0));
}

void ChartView::keyPressEvent(QKeyEvent* event) {
    refresh();
    const QRectF plot = layout_->plot;
    const int key = zoomable() ? event->key() : 0;
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoomAround(plot.center().x(), key == Qt::Key_Minus ? 1 / 1.5 : 1.5);
    } else if ((key == Qt::Key_Left || key == Qt::Key_Right) && !following()) {
        const Range range = layout_->x.dragged(plot.width() / (key == Qt::Key_Left ? 8 : -8));
        zoomTo(range.from, range.to);
    } else if (key == Qt::Key_Home) {
        follow();
    } else if (event->key() == Qt::Key_Return && enlargeable_) {
        enlarge();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void ChartView::contextMenuEvent(QContextMenuEvent* event) {
    Chart shown = chart_;
    if (zoom_) {
        shown.note.clear();
        shown.x.min = zoom_->from;
        shown.x.max = zoom_->to;
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("&Follow", this, &ChartView::follow)->setEnabled(!following());
    menu->addAction("&Enlarge", this, &ChartView::enlarge)->setEnabled(enlargeable_ && !chart_.empty());
    menu->addSeparator();
    addFigureActions(*menu, figureOf(std::move(shown), size().expandedTo({560, 300})), this);
    menu->addAction("Copy &Data", this, [this] { QApplication::clipboard()->setText(tabulate(chart())); });
    menu->popup(event->globalPos());
}

} // namespace signalbox::ui
