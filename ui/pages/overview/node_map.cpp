#include "ui/pages/overview/node_map.h"

#include "ui/figures/results/watch_text.h"
#include "ui/widgets/text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace signalbox::ui {
namespace {

constexpr int mapMargin = 10;
constexpr int mapLegendColumns = 3;

QString stateCountText(NodeStatus::State state, std::size_t count) {
    return countText(count) + ' ' + qs(wordFor(state));
}

} // namespace

NodeMap::NodeMap() {
    setAccessibleName("Nodes at a glance");
}

void NodeMap::present(std::shared_ptr<const ClusterStatus> cluster) {
    cluster_ = std::move(cluster);
    counts_.clear();
    for (const NodeStatus& node : cluster_ ? std::span(cluster_->nodes) : std::span<const NodeStatus>()) {
        ++counts_[node.state];
    }
    QStringList parts;
    for (const auto& [state, count] : counts_) {
        parts << stateCountText(state, count);
    }
    setAccessibleDescription(parts.join(", "));
    update();
}

int NodeMap::legendHeight() const {
    return (static_cast<int>(counts_.size()) + mapLegendColumns - 1) / mapLegendColumns * (fontMetrics().height() + 2);
}

NodeMap::Squares NodeMap::squares() const {
    const int line = fontMetrics().height();
    const QRect area = rect().adjusted(mapMargin, mapMargin + line + 6, -mapMargin, -mapMargin - legendHeight() - 4);
    int side = 2 * line;
    while (side > 1 && std::cmp_less((area.width() / side) * (area.height() / side), cluster_->nodes.size())) {
        --side;
    }
    return {area.topLeft(), side, std::max(area.width() / side, 1)};
}

bool NodeMap::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || counts_.empty()) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const Squares places = squares();
    for (int index = 0; const NodeStatus& node : cluster_->nodes) {
        if (const QRect square = places.of(index++); square.contains(help->pos())) {
            const QString text = QString("%1: %2\n%3").arg(qs(node.name), qs(wordFor(node.state)), qs(node.reason));
            QToolTip::showText(help->globalPos(), literalRichText(text.trimmed()), this, square);
        }
    }
    return true;
}

void NodeMap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect());
    painter.setPen(color(Ink::Text));
    painter.setFont(scaled(font(), 1, QFont::DemiBold));
    painter.drawText(rect().adjusted(mapMargin, mapMargin - 2, 0, 0), Qt::AlignTop, "Nodes");
    painter.setFont(font());
    if (counts_.empty()) {
        painter.setPen(color(Ink::MutedText));
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, "The states of the nodes cannot be seen.");
        return;
    }
    const Squares places = squares();
    const int gap = places.side >= 10 ? 2 : places.side >= 4 ? 1 : 0;
    const bool glyphs = places.side >= fontMetrics().height();
    for (int index = 0; const NodeStatus& node : cluster_->nodes) {
        const QRect square = places.of(index++).adjusted(0, 0, -gap, -gap);
        const Badge mark = badgeOf(node.state);
        painter.fillRect(square, glyphs ? blend(color(mark.ink), color(Ink::Surface), 0.25) : color(mark.ink));
        if (glyphs) {
            painter.setPen(color(mark.ink));
            painter.drawText(square, Qt::AlignCenter, mark.glyph);
        }
    }
    paintLegend(painter);
}

void NodeMap::paintLegend(QPainter& painter) const {
    const QSize cell((width() - 2 * mapMargin) / mapLegendColumns, fontMetrics().height() + 2);
    painter.setFont(scaled(font(), 0.92));
    painter.setPen(color(Ink::Text));
    for (int index = 0; const auto& [state, count] : counts_) {
        const QRect place(QPoint(mapMargin + index % mapLegendColumns * cell.width(),
                                 height() - mapMargin - legendHeight() + index / mapLegendColumns * cell.height()),
                          cell);
        iconOf(badgeOf(state)).paint(&painter, QRect(place.topLeft(), QSize(cell.height(), cell.height())));
        drawElided(painter, place.adjusted(cell.height() + 2, 0, 0, 0), stateCountText(state, count));
        ++index;
    }
}

} // namespace signalbox::ui
