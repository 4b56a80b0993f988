#include "core/analysis/allocated_at.h"
#include "ui/figures/timeline/bar_painter.h"
#include "ui/figures/timeline/forecast_painter.h"

#include <QPainter>

namespace signalbox::ui {

void paintMoment(QPainter& painter, const TimelinePicture& picture, Time time, const QString& flagText,
                 const QColor& ink) {
    if (!picture.x.values().contains(toSeconds(time))) {
        return;
    }
    const double x = std::round(picture.x.pixel(toSeconds(time)));
    QRectF flag(0, picture.plot.top() - 1.3 * picture.line, QFontMetricsF(picture.font).horizontalAdvance(flagText) + 8,
                1.2 * picture.line);
    flag.moveLeft(std::min(x - flag.width() / 2, picture.frame.right() - flag.width() - 2));
    painter.fillRect(QRectF(x - 1, flag.bottom(), 2, picture.plot.bottom() - flag.bottom()), ink);
    painter.fillRect(flag, ink);
    painter.setFont(picture.font);
    painter.setPen(textOn(ink));
    painter.drawText(flag, Qt::AlignCenter, flagText);
}

std::vector<Range> rowsOf(const TimelinePicture& picture, AttemptIndex attempt) {
    const Lanes& lanes = picture.lanes;
    const AttemptRecord& record = picture.run[attempt];
    if (lanes.laneKind() == LaneKind::ByTask) {
        const std::optional<std::size_t> lane = lanes.laneOf(record.id.task);
        return lane ? std::vector<Range>{{lanes.top(*lane), lanes.top(*lane + 1)}} : std::vector<Range>();
    }
    std::vector<Range> all;
    for (const Share& share : record.allocation.shares) {
        const double top = lanes.top(share.node.index());
        lanes.barsOf(picture.run)
            .forEach(share.node, allocatedAt(record), allocatedAt(record), [&](const NodeBar& bar) {
                if (bar.attempt != attempt) {
                    return;
                }
                if (!all.empty() && std::abs(all.back().to - top - bar.top) < 1e-4) {
                    all.back().to = top + bar.bottom;
                } else {
                    all.push_back({top + bar.top, top + bar.bottom});
                }
            });
    }
    return all;
}

void paintHighlight(QPainter& painter, const TimelinePicture& picture, TaskId task, const QColor& outline) {
    if (!task || task.index() >= picture.run.tasks.size() || picture.run.depth < Depth::Full) {
        return;
    }
    painter.save();
    painter.setClipRect(picture.plot.adjusted(-2, -2, 2, 2));
    BarPainter parts(painter, picture, currentScheme());
    const auto pixel = [&](Time time) { return picture.x.clampedPixel(toSeconds(std::min(time, picture.until))); };
    for (const AttemptIndex index : picture.run.attemptsOf(task)) {
        const AttemptRecord& attempt = picture.run[index];
        for (const Range& rows :
             allocatedAt(attempt) <= picture.until ? rowsOf(picture, index) : std::vector<Range>()) {
            const QRectF row(QPointF(picture.plot.left(), std::round(picture.y.clampedPixel(rows.from))),
                             QPointF(picture.plot.right(), std::round(picture.y.clampedPixel(rows.to))));
            if (rows.to <= picture.y.values().from || rows.from >= picture.y.values().to) {
                continue;
            }
            parts.waitAndTransfer(attempt, row);
            if (toSeconds(allocatedAt(attempt)) <= picture.x.values().to &&
                toSeconds(attempt.ended) >= picture.x.values().from) {
                painter.setPen(QPen(outline, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
                painter.drawRect(QRectF(QPointF(pixel(allocatedAt(attempt)), row.top()),
                                        QPointF(pixel(attempt.ended), row.bottom())));
            }
        }
    }
    paintForecastHighlight(painter, picture, task, outline);
    painter.restore();
}

} // namespace signalbox::ui
