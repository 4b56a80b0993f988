#include "ui/figures/timeline/pilot_painter.h"

#include "core/analysis/phrases.h"
#include "core/model/quantities.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/timeline/bar_painter.h"
#include "ui/widgets/text.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

/// Where a pilot lies, in whole pixels, cut to the plot.
struct PilotShape {
    const PilotRecord& pilot;
    QRectF whole;  ///< Its berth's lanes and its band, from its submission to its end.
    QRectF queued; ///< These two make up its band.
    QRectF held;
};

template <typename Visit>
void forEachPilotInView(const TimelinePicture& picture, Visit visit) {
    const Lanes& lanes = picture.lanes;
    const auto across = [&](Time time) {
        return std::round(picture.x.clampedPixel(toSeconds(std::min(time, picture.until))));
    };
    const auto down = [&](double row) { return std::round(picture.y.clampedPixel(row)); };
    for (const PilotRecord& pilot : picture.run.pilots) {
        const auto nodes = picture.run.inputs.catalog()[pilot.endpoint].nodesOf(pilot.berth);
        const std::size_t last = nodes.back().index();
        if (last >= lanes.nodeCount() || toSeconds(pilot.asked) > picture.x.values().to ||
            toSeconds(std::min(pilot.ended, picture.until)) < picture.x.values().from) {
            continue;
        }
        const double start = across(std::min(pilot.started, pilot.ended));
        const double bandTop = down(lanes.top(last + 1) - lanes.bandBelow(last));
        const double bottom = std::min(down(lanes.top(last + 1)), bandTop + std::round(1.2 * picture.line));
        const QRectF whole(QPointF(across(pilot.asked), down(lanes.top(nodes.front().index()))),
                           QPointF(across(pilot.ended), bottom));
        if (whole.height() > 0) {
            visit(PilotShape{pilot, whole, QRectF(QPointF(whole.left(), bandTop), QPointF(start, bottom)),
                             QRectF(QPointF(start, bandTop), whole.bottomRight())});
        }
    }
}

/// From the longest to the shortest.
QStringList labelsOfHeld(const Snapshot& run, const PilotRecord& pilot) {
    const QString name = ("Pilot " + jobText(pilot)).trimmed();
    if (pilot.phase == PilotPhase::Ended) {
        return {name + ' ' + qs(phrase::pilotEnd(pilot.end)), name + ": " + qs(stateWordOf(pilot)), name};
    }
    const std::optional<Duration> left = timeLeft(run, pilot);
    return {left ? name + ", " + qs(formatDuration(*left)) + " left" : name, name};
}

void writeFirstThatFits(QPainter& painter, const QRectF& area, const QStringList& labels, const QColor& ink) {
    const QFontMetricsF metrics(painter.font());
    const auto fits = [&](const QString& label) { return metrics.horizontalAdvance(label) + 8 <= area.width(); };
    if (area.height() < 0.8 * metrics.height() || area.width() < metrics.height()) {
        return;
    }
    if (const auto label = std::ranges::find_if(labels, fits); label != labels.end()) {
        painter.setPen(ink);
        painter.drawText(area, Qt::AlignCenter | Qt::TextSingleLine | Qt::TextDontClip, *label);
    }
}

/// Returns where the band's text must end.
double markEnd(BarPainter& parts, const TimelinePicture& picture, const PilotShape& shape) {
    const PilotRecord& pilot = shape.pilot;
    const QRectF& whole = shape.whole;
    if (pilot.ended > picture.until || toSeconds(pilot.ended) > picture.x.values().to ||
        pilot.end == PilotEnd::Released) {
        return whole.right();
    }
    const bool atLimit = pilot.end == PilotEnd::TimeLimit;
    const double width = atLimit ? 3 : std::round(std::clamp(shape.held.height(), 4.0, picture.line));
    const double left = std::max(whole.right() - width, picture.plot.left());
    const QRectF& beside = atLimit ? whole : shape.held;
    parts.part(atLimit ? BarPart::PilotLimit : BarPart::Failed, {left, beside.top(), width, beside.height()}, {});
    return left;
}

} // namespace

void paintPilotGround(QPainter& painter, const TimelinePicture& picture, Scheme scheme) {
    const QColor tint = blend(color(Ink::Neutral, scheme), color(Ink::Surface, scheme), 0.28);
    forEachPilotInView(picture, [&](const PilotShape& shape) {
        painter.fillRect(QRectF(QPointF(shape.held.left(), shape.whole.top()), shape.held.topRight()), tint);
    });
}

void paintPilots(QPainter& painter, const TimelinePicture& picture, Scheme scheme) {
    BarPainter parts(painter, picture, scheme);
    forEachPilotInView(picture, [&](const PilotShape& shape) {
        const PilotRecord& pilot = shape.pilot;
        parts.part(BarPart::PilotQueued, shape.queued, {});
        parts.part(BarPart::PilotHeld, shape.held, {});
        const double end = markEnd(parts, picture, shape);
        const auto beforeMark = [end](QRectF area) {
            area.setRight(std::min(area.right(), end));
            return area;
        };
        const bool hasReason = pilot.phase == PilotPhase::Pending && !pilot.message.empty();
        writeFirstThatFits(painter, beforeMark(shape.queued),
                           {hasReason ? "Queued: " + firstLine(qs(pilot.message), 60) : "Queued", "Queued"},
                           color(Ink::MutedText, scheme));
        writeFirstThatFits(painter, beforeMark(shape.held), labelsOfHeld(picture.run, pilot), color(Ink::Text, scheme));
    });
}

const PilotRecord* pilotAt(const TimelinePicture& picture, QPointF point) {
    const PilotRecord* found = nullptr;
    if (picture.lanes.laneKind() == LaneKind::ByNode && picture.plot.contains(point)) {
        forEachPilotInView(picture, [&](const PilotShape& shape) {
            // One that failed at once has only the mark of its end.
            const double slack = shape.whole.width() < 4 ? picture.line : 0;
            found = shape.whole.adjusted(-slack, 0, 0, 0).contains(point) ? &shape.pilot : found;
        });
    }
    return found;
}

} // namespace signalbox::ui
