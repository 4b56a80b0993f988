#include "ui/figures/charts/chart_view.h"

#include "ui/figures/charts/chart_export.h"
#include "ui/figures/charts/chart_painter.h"
#include "ui/figures/charts/readout.h"

#include <QAccessibleWidget>
#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>

namespace signalbox::ui {
namespace {

/// Words the chart only when a screen reader asks.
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

struct ChartView::State {
    Chart chart;
    std::optional<Range> zoom;
    Time cursor = never;
    std::optional<QPointF> pointer;
    std::optional<double> pressedAt;
    QToolButton* followButton = nullptr;

    // Made by refresh(). Hovering and moving the cursor only draw over the picture.
    std::optional<ChartLayout> layout;
    QPixmap picture;
    SeriesScene scene;

    [[nodiscard]] bool zoomable() const { return !chart.empty() && chart.y.categories.isEmpty(); }
    [[nodiscard]] bool dragging() const {
        return pressedAt && pointer && std::abs(pointer->x() - *pressedAt) >= QApplication::startDragDistance();
    }
};

ChartView::ChartView(QWidget* parent) : QWidget(parent), state_(std::make_unique<State>()) {
    QAccessible::installFactory(&AccessibleChart::create);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    state_->followButton = new QToolButton(this);
    state_->followButton->setText(tr("Follow"));
    state_->followButton->setToolTip(tr("Show everything again, as it grows (Home)"));
    state_->followButton->hide();
    connect(state_->followButton, &QToolButton::clicked, this, &ChartView::follow);
}

ChartView::~ChartView() = default;

void ChartView::setChart(Chart chart) {
    if (chart.title != accessibleName() && !chart.title.isEmpty()) {
        setAccessibleName(chart.title);
    }
    if (chart.x.log != state_->chart.x.log || chart.empty()) {
        follow();
    }
    state_->chart = std::move(chart);
    state_->layout.reset();
    update();
}

const Chart& ChartView::chart() const {
    return state_->chart;
}

void ChartView::setTimeCursor(Time time) {
    if (std::exchange(state_->cursor, time) != time && state_->chart.overTime) {
        update();
    }
}

void ChartView::zoomTo(double from, double to) {
    if (to - from > 1e-9 * std::max(std::abs(to), 1e-3) && (from > 0 || !state_->chart.x.log)) {
        state_->zoom = Range{from, to};
        state_->followButton->show();
        state_->layout.reset();
        update();
    }
}

void ChartView::follow() {
    state_->zoom.reset();
    state_->followButton->hide();
    state_->layout.reset();
    update();
}

bool ChartView::following() const {
    return !state_->zoom;
}

QSize ChartView::sizeHint() const {
    return QSize(26, 15) * fontMetrics().height();
}

QSize ChartView::minimumSizeHint() const {
    return QSize(14, 10) * fontMetrics().height();
}

void ChartView::refresh() {
    const double ratio = devicePixelRatioF();
    if (state_->layout && state_->picture.size() == size() * ratio) {
        return;
    }
    if (state_->picture.size() != size() * ratio) {
        state_->picture = QPixmap(size() * ratio);
        state_->picture.setDevicePixelRatio(ratio);
        state_->followButton->adjustSize();
        state_->followButton->move(width() - state_->followButton->width() - 5, 5);
    }
    state_->layout.emplace(state_->chart, size(), font(), state_->zoom);
    state_->picture.fill(palette().color(QPalette::Window));
    QPainter painter(&state_->picture);
    paintCard(painter, rect());
    paintChart(painter, state_->chart, *state_->layout, currentScheme(), state_->scene);
}

bool ChartView::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) {
        state_->layout.reset();
    } else if (event->type() == QEvent::Leave) {
        state_->pointer.reset();
        update();
    }
    return QWidget::event(event);
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
    refresh();
    const ChartLayout& layout = *state_->layout;
    QPainter painter(this);
    painter.drawPixmap(0, 0, state_->picture);
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setPen(color(Ink::Accent));
        painter.drawRoundedRect(rect().adjusted(0, 0, -1, -1), 5, 5);
    }
    if (state_->chart.empty()) {
        return;
    }
    const auto upright = [&](double x, const QPen& pen) {
        painter.setPen(pen);
        painter.drawLine(QLineF(x, layout.plot.top(), x, layout.plot.bottom()));
    };
    if (state_->chart.overTime && layout.x.values().contains(toSeconds(state_->cursor))) {
        upright(layout.x.pixel(toSeconds(state_->cursor)), QPen(color(Ink::Text), 1.5));
    }
    if (state_->dragging()) {
        QColor tint = color(Ink::Accent);
        tint.setAlpha(50);
        const QRectF band(QPointF(*state_->pressedAt, 0), QPointF(state_->pointer->x(), height()));
        painter.fillRect(band.normalized() & layout.plot, tint);
    } else if (state_->pointer) {
        const Readout readout = readoutAt(state_->chart, layout, *state_->pointer);
        if (!readout.rows.empty()) {
            if (readout.crosshair) {
                upright(state_->pointer->x(), QPen(color(Ink::MutedText), 1, Qt::DotLine));
            }
            paintReadout(painter, readout, *state_->pointer, layout.frame, layout.font);
        }
    }
}

void ChartView::mousePressEvent(QMouseEvent* event) {
    refresh();
    state_->pointer = event->position();
    if (event->button() == Qt::LeftButton && state_->zoomable() && state_->layout->plot.contains(event->position())) {
        state_->pressedAt = event->position().x();
    }
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
    state_->pointer = event->position();
    update();
}

void ChartView::mouseReleaseEvent(QMouseEvent* event) {
    if (!state_->pressedAt) {
        return;
    }
    refresh();
    state_->pointer = event->position();
    const Scale x = state_->layout->x;
    const double pressed = x.value(*state_->pressedAt);
    const double released = x.value(std::clamp(event->position().x(), x.pixels().from, x.pixels().to));
    const bool dragged = state_->dragging();
    state_->pressedAt.reset();
    if (dragged) {
        zoomTo(std::min(pressed, released), std::max(pressed, released));
    } else if (state_->chart.overTime) {
        Q_EMIT timePicked(timeAt(pressed));
    }
}

void ChartView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    follow();
}

void ChartView::zoomAround(double pixel, double factor) {
    const Range all = state_->layout->extent;
    const Range range = state_->layout->x.zoomed(pixel, factor);
    if (range.from <= all.from && range.to >= all.to) {
        follow();
    } else {
        zoomTo(std::max(range.from, all.from), std::min(range.to, all.to));
    }
}

void ChartView::wheelEvent(QWheelEvent* event) {
    // A bare wheel belongs to the page, which may scroll.
    if (!event->modifiers().testFlag(Qt::ControlModifier) || !state_->zoomable()) {
        event->ignore();
        return;
    }
    refresh();
    zoomAround(event->position().x(), std::pow(1.25, event->angleDelta().y() / 120.0));
}

void ChartView::keyPressEvent(QKeyEvent* event) {
    refresh();
    const QRectF plot = state_->layout->plot;
    const int key = state_->zoomable() ? event->key() : 0;
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoomAround(plot.center().x(), key == Qt::Key_Minus ? 1 / 1.5 : 1.5);
    } else if ((key == Qt::Key_Left || key == Qt::Key_Right) && !following()) {
        const Range range = state_->layout->x.dragged(plot.width() / (key == Qt::Key_Left ? 8 : -8));
        zoomTo(range.from, range.to);
    } else if (key == Qt::Key_Home) {
        follow();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void ChartView::contextMenuEvent(QContextMenuEvent* event) {
    Chart shown = state_->chart;
    if (state_->zoom) {
        shown.x.min = state_->zoom->from;
        shown.x.max = state_->zoom->to;
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("&Follow"), this, &ChartView::follow)->setEnabled(!following());
    menu->addSeparator();
    addFigureActions(*menu, figureOf(std::move(shown), size().expandedTo({560, 300})), this);
    menu->addAction(tr("Copy &Data"), this, [this] { QApplication::clipboard()->setText(tabulate(chart())); });
    menu->popup(event->globalPos());
}

} // namespace signalbox::ui
