#include "ui/pages/compare/scene_painter.h"

#include "core/analysis/allocated_at.h"
#include "ui/widgets/text.h"

#include <QPainter>
#include <QRegion>

#include <numeric>

namespace signalbox::ui {
namespace {

/// More would be too thin to read.
constexpr std::size_t mostBoardRows = 4;

double pixelsPerUnit(const TimelinePicture& picture) {
    return picture.y.pixel(1) - picture.y.pixel(0);
}

/// With the first of the labels that fits.
void paintBlock(QPainter& painter, const QRectF& area, Ink ink, Qt::PenStyle outline, double strength,
                const QStringList& labels) {
    const QColor fill = blend(color(ink), color(Ink::Surface), strength);
    const QRectF inside = area.adjusted(0.5, 0.5, area.width() > 4 ? -1.5 : 0, area.height() > 4 ? -1.5 : 0);
    painter.setPen(QPen(color(ink), 1.5, outline));
    painter.setBrush(fill);
    painter.drawRect(inside);
    painter.setPen(textOn(fill));
    for (const QString& label : labels) {
        const QSizeF size = painter.fontMetrics().size(0, label);
        if (size.width() < area.width() && 0.75 * size.height() < area.height()) {
            painter.drawText(inside, Qt::AlignCenter | Qt::TextDontClip, label);
            return;
        }
    }
}

/// What the scheduler expects, if it expects anything, and otherwise what will be.
Time expectedEnd(const Snapshot& whole, const AttemptRecord& attempt, Time now) {
    const Time expected =
        std::min(attempt.eta, after(allocatedAt(attempt), whole.inputs.task(attempt.id.task).timeLimit));
    return expected != never && expected > now ? expected : attempt.ended;
}

/// Of the running attempts, in pixels. Parts in neighbouring lanes are joined.
std::vector<Bar> restsOf(const TimelinePicture& picture) {
    const double now = toSeconds(picture.until);
    std::vector<Bar> rests;
    for (const Strip& strip : picture.strips) {
        picture.forEachBar(picture.run, strip.lane, {now, now}, [&](Bar bar) {
            const AttemptRecord& attempt = picture.run[bar.attempt];
            if (attempt.ended <= picture.until) {
                return;
            }
            bar.area.setLeft(picture.x.clampedPixel(now));
            bar.area.setRight(picture.x.clampedPixel(toSeconds(expectedEnd(picture.run, attempt, picture.until))));
            const auto above = std::ranges::find_if(rests, [&](const Bar& other) {
                return other.attempt == bar.attempt && std::abs(other.area.bottom() - bar.area.top()) < 1;
            });
            if (above != rests.end()) {
                above->area.setBottom(bar.area.bottom());
            } else {
                rests.push_back(bar);
            }
        });
    }
    return rests;
}

QRect pixelsOf(const QRectF& area) {
    return {QPoint(qRound(area.left()), qRound(area.top())),
            QPoint(qRound(area.right()) - 1, qRound(area.bottom()) - 1)};
}

/// Of a region whose parts lie one above another.
int heightOf(const QRegion& region) {
    return std::accumulate(region.begin(), region.end(), 0,
                           [](int sum, const QRect& part) { return sum + part.height(); });
}

/// Where to draw a planned task: in the lanes that it may use and clear of `taken`, on one node if one has room. The
/// scheduler does not say which nodes it has reserved, so like a bar's place in its lane, this is made up.
QRegion placeOf(const TimelinePicture& picture, const JobBlock& block, const QRegion& taken) {
    const double from = picture.x.clampedPixel(toSeconds(block.from));
    const double to = picture.x.clampedPixel(toSeconds(block.from) + block.seconds);
    const QRect span = pixelsOf({QPointF(from, picture.plot.top()), QPointF(to, picture.plot.bottom())});
    QRegion free(span);
    // A pixel's overlap is only rounding.
    for (const QRect& other : taken.intersected(span.adjusted(1, 0, -1, 0))) {
        free -= QRect(span.left(), other.top(), span.width(), other.height());
    }
    const Catalog& catalog = picture.run.inputs.catalog();
    const PartitionId partition = picture.run.inputs.task(block.task).partition;
    int needed = qRound(block.units * pixelsPerUnit(picture));
    QRegion usable;
    for (const Strip& strip : picture.strips) {
        if (strip.lane >= catalog.nodeCount()) {
            break; // The other lanes are those of a racer with more nodes.
        }
        const EndpointId endpoint = catalog.endpointOf(NodeId(strip.lane));
        if (block.endpoint ? endpoint != block.endpoint : !catalog[endpoint].inPartition(partition)) {
            continue;
        }
        const QRegion inLane = free.intersected(pixelsOf({QPointF(from, strip.top), QPointF(to, strip.bottom)}));
        if (heightOf(inLane) >= needed - 1) {
            usable = inLane;
            break;
        }
        usable += inLane;
    }
    QRegion place;
    for (QRect part : usable) {
        if (needed > 1) {
            part.setHeight(std::min(part.height(), needed));
            needed -= part.height();
            place += part;
        }
    }
    return place;
}

void paintBoardPieces(QPainter& painter, const QRectF& track, const Board::Row& row, const RaceScene& scene,
                      const BarInks& inks) {
    for (Board::Piece piece : row.pieces) {
        piece.ink = piece.task ? inks.of(*scene.run, piece.task) : piece.ink;
        if (piece.area.width() > 0) {
            paintPiece(painter,
                       {track.x() + piece.area.x() * track.width(), track.y() + piece.area.y() * track.height(),
                        std::max(piece.area.width() * track.width() - 1, 1.0),
                        piece.area.height() * track.height() - 1},
                       piece);
        }
    }
}

/// For rows that have lanes of their own.
void paintSideBySide(QPainter& painter, const QRectF& area, std::span<const Board::Row> rows, const RaceScene& scene,
                     const BarInks& inks) {
    const double line = painter.fontMetrics().height();
    const QRectF lanes = area.adjusted(0, line, 0, 0);
    const double laneHeight = lanes.height() / static_cast<double>(scene.board.lanes.size());
    double left = area.left();
    painter.setPen(color(Ink::MutedText));
    for (double top = lanes.top(); const QString& lane : scene.board.lanes) {
        painter.drawText(QRectF(area.left(), top, area.width(), laneHeight), Qt::AlignVCenter | Qt::TextDontClip, lane);
        left = std::max(left, area.left() + painter.fontMetrics().horizontalAdvance(lane) + line / 2);
        top += laneHeight;
    }
    const double pitch = (area.right() + line - left) / static_cast<double>(std::max<std::size_t>(rows.size(), 2));
    for (const Board::Row& row : rows) {
        painter.setPen(color(Ink::Text));
        drawElided(painter, {left, area.top(), pitch - line, line}, row.label + ", " + row.figure);
        paintBoardPieces(painter, {left, lanes.top(), pitch - line, lanes.height()}, row, scene, inks);
        left += pitch;
    }
}

void paintStacked(QPainter& painter, const QRectF& area, std::span<const Board::Row> rows, const RaceScene& scene,
                  const BarInks& inks) {
    const double line = painter.fontMetrics().height();
    // The tracks keep their width from step to step, and so their scale.
    const double labels = 0.1 * area.width();
    const double figures = 0.33 * area.width();
    QRectF cell(area.topLeft(),
                QSizeF(area.width(), std::min(area.height() / static_cast<double>(rows.size()), 2.4 * line)));
    for (const Board::Row& row : rows) {
        painter.setPen(color(Ink::Text));
        drawElided(painter, cell.adjusted(0, 0, labels - cell.width() - 4, 0), row.label);
        drawElided(painter, cell.adjusted(cell.width() - figures + line / 2, 0, 0, 0), row.figure);
        paintBoardPieces(painter, cell.adjusted(labels, 1, -figures, -1), row, scene, inks);
        cell.translate(0, cell.height());
    }
}

} // namespace

void paintFuture(QPainter& painter, const TimelinePicture& picture, const RaceScene& scene, const BarInks& inks) {
    const Snapshot& run = picture.run;
    painter.setFont(picture.font);
    QRegion taken;
    for (const auto& [area, attempt] : restsOf(picture)) {
        const TaskId task = run[attempt].id.task;
        const bool labelled = picture.x.clampedPixel(toSeconds(allocatedAt(run[attempt]))) < area.left() - picture.line;
        paintBlock(painter, area, inks.of(run, task), Qt::NoPen, 0.4,
                   labelled ? QStringList() : QStringList{qs(run.inputs.taskName(task))});
        taken += pixelsOf(area);
    }
    for (const JobBlock& block : scene.planned) {
        QRegion place = placeOf(picture, block, taken);
        // A strategy that goes by predictions reserves room that running tasks would hold until their limits.
        const bool overlaps = heightOf(place) < (block.units - 0.5) * pixelsPerUnit(picture);
        place = overlaps ? placeOf(picture, block, {}) : place;
        painter.setOpacity(overlaps ? 0.75 : 1);
        const QString name = qs(run.inputs.taskName(block.task));
        const QString word = block.endpoint ? "queued" : "reserved";
        for (const QRect& part : place) {
            paintBlock(painter, part, inks.of(run, block.task), Qt::DashLine, 0.1,
                       {name + '\n' + word, name + ' ' + word, name});
        }
        taken += place;
    }
    painter.setOpacity(1);
}

void paintQueue(QPainter& painter, const TimelinePicture& picture, const QRectF& area, const RaceScene& scene,
                std::size_t waiting, const BarInks& inks) {
    const double perSecond = picture.x.pixels().length() / picture.x.values().length();
    const double perUnit = pixelsPerUnit(picture);
    const std::vector<QRectF> places = stackInColumns(scene.queue, picture.lanes.rows());
    painter.setFont(picture.font);
    std::size_t drawn = 0;
    // The area is made to fit the longest queue exactly, but for rounding.
    for (; drawn < places.size() && places[drawn].right() * perSecond <= area.width() + picture.line / 2; ++drawn) {
        const QRectF& place = places[drawn];
        const TaskId task = scene.queue[drawn].task;
        paintBlock(painter,
                   {area.left() + place.left() * perSecond, picture.plot.top() + place.top() * perUnit,
                    place.width() * perSecond, place.height() * perUnit},
                   inks.of(picture.run, task), Qt::NoPen, 1, {qs(picture.run.inputs.taskName(task))});
    }
    painter.setPen(color(Ink::MutedText));
    drawElided(painter, {area.left(), picture.plot.top() - 1.2 * picture.line, area.width(), picture.line},
               waiting == 0      ? QString("Queue: empty")
               : drawn < waiting ? QString("Queue: first %1 of %2").arg(countText(drawn), countText(waiting))
                                 : QString("Queue"));
    painter.fillRect(QRectF(area.left(), picture.plot.top() - 1, area.width(), 1), color(Ink::Border));
}

void paintSceneBoard(QPainter& painter, const QRectF& area, const QFont& font, const RaceScene& scene,
                     const BarInks& inks) {
    const Board& board = scene.board;
    const std::span rows = std::span(board.rows).first(std::min(board.rows.size(), mostBoardRows));
    QString title = board.title;
    for (const Board::Key& key : board.legend) {
        title += key.fill == Board::Fill::Hatched ? QString(" (hatched: %1)").arg(key.name) : QString();
    }
    if (rows.size() < board.rows.size()) {
        title += QString(", the first %1 of %2").arg(rows.size()).arg(board.rows.size());
    }
    painter.setFont(font);
    const double line = painter.fontMetrics().height();
    painter.setPen(color(Ink::MutedText));
    drawElided(painter, {area.topLeft(), QSizeF(area.width(), line)},
               rows.empty() ? title + ": " + board.emptyText : title);
    if (!rows.empty()) {
        (board.lanes.isEmpty() ? paintStacked : paintSideBySide)(painter, area.adjusted(0, 1.1 * line, 0, 0), rows,
                                                                 scene, inks);
    }
}

} // namespace signalbox::ui
