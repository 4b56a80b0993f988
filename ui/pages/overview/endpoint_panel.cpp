#include "ui/pages/overview/endpoint_panel.h"

#include "core/analysis/phrases.h"
#include "core/analysis/recorded_states.h"
#include "ui/figures/results/comparison_figures.h"
#include "ui/figures/results/mean_use.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace signalbox::ui {
namespace {

constexpr int panelMargin = 10;

/// The share of whichever resource is most used.
double loadOf(const Resources& held, const Resources& capacity) {
    double load = 0;
    for (const Resource resource : allResources) {
        if (capacity[resource] > 0) {
            load = std::max(load, held[resource] / capacity[resource]);
        }
    }
    return std::min(load, 1.0);
}

/// A cell that fills from the bottom.
void paintLoad(QPainter& painter, const QRectF& area, double load) {
    painter.fillRect(area, color(Ink::Grid));
    painter.fillRect(area.adjusted(0, area.height() * (1 - load), 0, 0),
                     blend(color(Ink::Accent), color(Ink::Surface), 0.5));
}

QString activityText(const EndpointRecord& endpoint, bool brief) {
    const std::string_view word = stateOf(endpoint).word;
    QString text = word != "busy" ? qs(word) : countText(endpoint.running) + (brief ? "" : " running");
    if (endpoint.queued > 0) {
        text += brief ? " +" + countText(endpoint.queued) : ", " + countText(endpoint.queued) + " queued";
    }
    return text;
}

} // namespace

QRectF EndpointPanel::Grid::cell(std::size_t index) const {
    const std::size_t across = index / rows;
    return {origin +
                QPointF(static_cast<double>(across) * size.width(), static_cast<double>(index % rows) * size.height()),
            size};
}

EndpointPanel::EndpointPanel() {
    setAccessibleName("Endpoints at a glance");
}

void EndpointPanel::present(SnapshotPtr snapshot, bool means) {
    snapshot_ = std::move(snapshot);
    meanOf_ = means ? std::optional(gpuBound(snapshot_->totals) ? Resource::Gpu : Resource::Cpu) : std::nullopt;
    setAccessibleDescription(summary());
    update();
}

void EndpointPanel::setSelected(EndpointId endpoint) {
    selected_ = endpoint;
    update();
}

QString EndpointPanel::summary() const {
    if (!snapshot_) {
        return {};
    }
    if (meanOf_) {
        const bool wholeLog = isRecorded(snapshot_->inputs) && !snapshot_->range;
        return qs(phrase::resource(*meanOf_)) + (wholeLog ? " held, over the whole log" : " held, on average");
    }
    std::map<std::string_view, std::size_t> counts;
    for (const EndpointRecord& endpoint : snapshot_->endpoints) {
        ++counts[stateOf(endpoint).word];
    }
    QStringList parts;
    for (const auto& [word, count] : counts) {
        parts << countText(count) + ' ' + qs(word);
    }
    return parts.join(", ");
}

double EndpointPanel::loadShown(EndpointId endpoint) const {
    return meanOf_ ? std::min(meanShareOf(*snapshot_, endpoint, *meanOf_).value_or(0), 1.0)
                   : loadOf((*snapshot_)[endpoint].held, capacityOf(*snapshot_, endpoint));
}

QString EndpointPanel::captionOf(EndpointId endpoint, bool brief) const {
    if (!meanOf_) {
        return activityText((*snapshot_)[endpoint], brief);
    }
    const std::optional<double> share = meanShareOf(*snapshot_, endpoint, *meanOf_);
    return share ? formatValue(*share, Unit::Share) : "no " + qs(phrase::resource(*meanOf_));
}

EndpointPanel::Grid EndpointPanel::grid() const {
    const int line = fontMetrics().height();
    const QRectF area = rect().adjusted(panelMargin - 4, line + 16, 4 - panelMargin, -6);
    const auto count = static_cast<double>(std::max<std::size_t>(snapshot_ ? snapshot_->endpoints.size() : 0, 1));
    const double columns = std::ceil(count / std::max(1.0, std::floor(area.height() / (line + 3))));
    if (area.width() / columns >= line * 10) {
        const double rows = std::ceil(count / columns);
        return {area.topLeft(),
                {area.width() / columns, std::min(area.height() / rows, line * 2.0)},
                static_cast<std::size_t>(rows)};
    }
    double rows = std::ceil(std::sqrt(count * area.height() / area.width()));
    rows = std::max(rows, 1.0);
    return {area.topLeft(),
            {area.width() / std::ceil(count / rows), area.height() / rows},
            static_cast<std::size_t>(rows),
            false};
}

EndpointId EndpointPanel::endpointAt(const QPointF& point) const {
    if (snapshot_) {
        const Grid cells = grid();
        for (const EndpointId endpoint : snapshot_->endpoints.ids()) {
            if (cells.cell(endpoint.index()).contains(point)) {
                return endpoint;
            }
        }
    }
    return {};
}

bool EndpointPanel::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const EndpointId endpoint = endpointAt(help->pos())) {
        const QString detail =
            meanOf_ ? capitalised(summary())
                    : formatValue(loadShown(endpoint), Unit::Share) + " of its most used resource is allocated";
        const QString text =
            QStringList{qs(snapshot_->inputs.catalog()[endpoint].name), captionOf(endpoint, false), detail}.join('\n');
        QToolTip::showText(help->globalPos(), literalRichText(text), this, placeOf(endpoint).toRect());
    }
    return true;
}

void EndpointPanel::mousePressEvent(QMouseEvent* event) {
    if (const EndpointId endpoint = endpointAt(event->position())) {
        Q_EMIT picked(endpoint);
    }
}

void EndpointPanel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect());
    QRect heading(panelMargin, 8, width() - 2 * panelMargin, fontMetrics().height());
    painter.setFont(scaled(font(), 1, QFont::DemiBold));
    painter.setPen(color(Ink::Text));
    const QString title = capitalised(qs((snapshot_ ? wordsOf(*snapshot_) : taskWords).endpoint.many));
    painter.drawText(heading, Qt::AlignVCenter, title);
    heading.setLeft(heading.left() + painter.fontMetrics().horizontalAdvance(title) + 10);
    painter.setFont(font());
    painter.setPen(color(Ink::MutedText));
    drawElided(painter, heading, accessibleDescription());
    if (!snapshot_) {
        return;
    }
    const Grid cells = grid();
    double nameWidth = 0;
    if (cells.labelled) {
        for (const std::string& name : snapshot_->inputs.catalog().endpointNames().all()) {
            nameWidth = std::max<double>(nameWidth, fontMetrics().horizontalAdvance(qs(name)) + 2);
        }
    }
    for (const EndpointId endpoint : snapshot_->endpoints.ids()) {
        const QRectF area = cells.cell(endpoint.index());
        if (endpoint == selected_) {
            painter.fillRect(area, blend(color(Ink::Accent), color(Ink::Surface), cells.labelled ? 0.14 : 1));
        }
        if (cells.labelled) {
            paintRow(painter, area.adjusted(4, 0, -4, 0), endpoint, nameWidth);
        } else {
            paintCell(painter, area.adjusted(1, 1, -1, -1), endpoint);
        }
    }
    const QPointF below(panelMargin, cells.cell(cells.rows - 1).bottom() + 6);
    paintNodes(painter, QRectF(below, QPointF(width() - panelMargin, height() - 8)));
}

void EndpointPanel::paintRow(QPainter& painter, const QRectF& area, EndpointId endpoint, double nameWidth) const {
    const EndpointRecord& record = (*snapshot_)[endpoint];
    if (!meanOf_) {
        iconOf(stateOf(record).badge).paint(&painter, QRectF(area.left(), area.center().y() - 8, 16, 16).toRect());
    }
    const double left = area.left() + (meanOf_ ? 0 : 20);
    const double shortestBar = fontMetrics().horizontalAdvance("100%") + 16;
    const QRectF name(left, area.top(), std::min(nameWidth, area.right() - shortestBar - left), area.height());
    painter.setPen(color(Ink::Text));
    drawElided(painter, name, qs(snapshot_->inputs.catalog()[endpoint].name), Qt::AlignVCenter, Qt::ElideMiddle);

    const double thickness = std::min(area.height() - 2, fontMetrics().height() + 5.0);
    const QRectF track(name.right() + 8, area.center().y() - thickness / 2, area.right() - name.right() - 8, thickness);
    const bool dead = record.health == Health::Dead && !meanOf_;
    painter.fillRect(track, dead ? blend(color(Ink::Bad), color(Ink::Surface), 0.22) : color(Ink::Grid));
    if (!dead) {
        painter.fillRect(QRectF(track.topLeft(), QSizeF(track.width() * loadShown(endpoint), thickness)),
                         blend(color(Ink::Accent), color(Ink::Surface), 0.38));
    }
    const QRectF caption = track.adjusted(5, 0, -2, 0);
    drawElided(painter, caption,
               captionOf(endpoint, fontMetrics().horizontalAdvance(captionOf(endpoint, false)) > caption.width()));
}

void EndpointPanel::paintCell(QPainter& painter, const QRectF& area, EndpointId endpoint) const {
    const EndpointState state = stateOf((*snapshot_)[endpoint]);
    const bool serving = meanOf_ || state.word == "busy" || state.word == "idle";
    paintLoad(painter, area, serving ? loadShown(endpoint) : 0);
    if (area.height() < 2 * fontMetrics().height() || area.width() < 3 * fontMetrics().height()) {
        if (!serving) {
            iconOf(state.badge).paint(&painter, area.toRect());
        }
        return;
    }
    // Names that share a prefix differ at their ends.
    painter.setFont(scaled(font(), 0.85));
    const auto cut = [&](const QString& text, Qt::TextElideMode mode) {
        return painter.fontMetrics().elidedText(text.simplified(), mode, qRound(area.width()) - 4);
    };
    painter.setPen(color(Ink::Text));
    painter.drawText(area, Qt::AlignCenter,
                     cut(qs(snapshot_->inputs.catalog()[endpoint].name), Qt::ElideLeft) + '\n' +
                         cut(state.badge.glyph + ' ' + captionOf(endpoint, true), Qt::ElideRight));
}

void EndpointPanel::paintNodes(QPainter& painter, QRectF area) const {
    constexpr int smallest = 5;
    const auto count = static_cast<double>(snapshot_->nodes.size());
    const QRectF caption(area.topLeft(), QSizeF(area.width(), fontMetrics().height() + 4));
    area.setTop(caption.bottom());
    int side = 2 * fontMetrics().height();
    while (side >= smallest && std::floor(area.width() / side) * std::floor(area.height() / side) < count) {
        --side;
    }
    if (side < smallest || snapshot_->nodes.size() <= snapshot_->endpoints.size()) {
        return;
    }
    painter.setPen(color(Ink::MutedText));
    drawElided(painter, caption,
               (meanOf_ ? "Mean load of each of the " : "Load of each of the ") +
                   counted(snapshot_->nodes.size(), "node") +
                   (usesPilots(*snapshot_) && !meanOf_ ? "; a dotted one has no pilot" : ""),
               Qt::AlignTop);
    const Catalog& catalog = snapshot_->inputs.catalog();
    const int across = static_cast<int>(area.width()) / side;
    const int gap = side < 10 ? 1 : 2;
    for (int index = 0; const NodeRecord& node : snapshot_->nodes) {
        const QPoint corner = area.topLeft().toPoint() + QPoint(index % across, index / across) * side;
        const NodeId id(static_cast<std::size_t>(index++));
        const QRectF cell(corner, QSizeF(side - gap, side - gap));
        if (meanOf_) {
            paintLoad(painter, cell, std::min(meanShareOf(*snapshot_, id, *meanOf_).value_or(0), 1.0));
        } else if (isAtHand(*snapshot_, id)) {
            paintLoad(painter, cell, loadOf(node.held, catalog[catalog.endpointOf(id)].perNode));
        } else {
            painter.setPen(QPen(color(Ink::Neutral), 1, Qt::DotLine));
            painter.setBrush(Qt::NoBrush);
            painter.drawRect(cell.adjusted(0, 0, -1, -1));
        }
    }
}

} // namespace signalbox::ui

#include "moc_endpoint_panel.cpp"
