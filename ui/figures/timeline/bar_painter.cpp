#include "ui/figures/timeline/bar_painter.h"

#include "core/analysis/allocated_at.h"
#include "ui/widgets/text.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

/// Text is the costliest thing in a frame, and nobody reads more labels than this at once.
constexpr int mostLabels = 400;

std::optional<BarPart> endMarkOf(Exit exit) {
    switch (exit) {
    case Exit::Succeeded:
    case Exit::Superseded:
    case Exit::Withdrawn:
    case Exit::Cancelled:
    case Exit::Measured:
        return std::nullopt;
    case Exit::Preempted:
        return BarPart::Preempted;
    case Exit::Evicted:
        return BarPart::Evicted;
    default:
        return BarPart::Failed;
    }
}

QRectF middleBand(const QRectF& area, double height) {
    return {area.left(), std::round(area.center().y() - height / 2), area.width(), height};
}

} // namespace

QColor forecastGround(Scheme scheme) {
    return blend(color(Ink::Accent, scheme), color(Ink::Surface, scheme), 0.06);
}

QColor forecastShade(const QColor& fill, Scheme scheme) {
    return blend(fill, color(Ink::Surface, scheme), 0.55);
}

BarPainter::BarPainter(QPainter& painter, const TimelinePicture& picture, Scheme scheme)
    : painter_(painter), picture_(picture), scheme_(scheme), metrics_(picture.font), labelsLeft_(mostLabels) {}

QRectF BarPainter::rowOf(const Strip& strip, const QRectF& plot) {
    const double height = strip.bottom - strip.top;
    const double above = height >= 14 ? 1 : 0;
    const double below = height >= 5 ? 1 : 0;
    return {plot.left(), strip.top + above, plot.width(), height - above - below};
}

void BarPainter::part(BarPart part, const QRectF& area, const QColor& fill) {
    if (area.width() <= 0) {
        return;
    }
    const QRectF inside = area.adjusted(0.5, 0.5, -0.5, -0.5);
    switch (part) {
    case BarPart::Wait:
        painter_.fillRect(middleBand(area, area.height() >= 16 ? 2 : 1), shade(Ink::Neutral));
        break;
    case BarPart::Transfer:
        painter_.fillRect(middleBand(area, std::max(std::round(area.height() * 0.4), 2.0)), shade(Ink::MutedText));
        break;
    case BarPart::ColdStart:
        painter_.fillRect(area, fill);
        painter_.fillRect(area.adjusted(area.width() > 2 ? 1 : 0, 1, 0, -1), blend(fill, shade(Ink::Surface), 0.15));
        break;
    case BarPart::Run:
        painter_.fillRect(area, fill);
        break;
    case BarPart::Backup:
        glyph(area, u'B', shade(Ink::Text));
        break;
    case BarPart::Preempted:
        glyph(area, u'‖', shade(Ink::MutedText));
        break;
    case BarPart::Failed:
        glyph(area, u'✗', shade(Ink::Bad));
        break;
    case BarPart::Outage:
    case BarPart::Down:
        hatch(area, Ink::Bad, true);
        break;
    case BarPart::Reserved:
        hatch(area, Ink::Accent, false);
        break;
    case BarPart::Overlay:
        painter_.setPen(QPen(shade(Ink::Text), 1, area.width() > 12 ? Qt::DashLine : Qt::SolidLine));
        painter_.setBrush(Qt::NoBrush);
        painter_.drawRect(inside);
        break;
    case BarPart::Forecast:
        painter_.fillRect(area, forecastShade(fill, scheme_));
        stripe(area);
        break;
    case BarPart::StartRange:
        // On thin lanes, dark lines would hide the bars.
        area.height() >= 7 ? whisker(area.translated(0, -area.height() / 6), Ink::Text, Qt::SolidLine)
                           : whisker(area, Ink::Neutral, Qt::SolidLine);
        break;
    case BarPart::FinishRange:
        whisker(area.translated(0, area.height() / 6), Ink::Text, Qt::DotLine);
        break;
    case BarPart::Gap:
        hatch(area, Ink::Neutral, true);
        hatch(area, Ink::Neutral, false);
        break;
    case BarPart::Evicted:
        glyph(area, u'E', shade(Ink::Text));
        break;
    case BarPart::PilotQueued:
        painter_.setPen(QPen(shade(Ink::MutedText), 1, Qt::DotLine));
        painter_.setBrush(Qt::NoBrush);
        painter_.drawRect(area.adjusted(0, 0, -1, -1));
        break;
    case BarPart::PilotHeld:
        painter_.fillRect(area, shade(Ink::MutedText));
        painter_.fillRect(area.adjusted(1, 1, -1, -1).intersected(area),
                          blend(shade(Ink::Neutral), shade(Ink::Surface), 0.45));
        break;
    case BarPart::PilotLimit:
        painter_.fillRect(QRectF(area.right() - 3, area.top(), 3, area.height()), shade(Ink::Text));
        break;
    }
}

void BarPainter::stripe(const QRectF& area) {
    constexpr int pitch = 4;
    for (int across = pitch - 1; across < area.width(); across += pitch) {
        painter_.fillRect(QRectF(area.left() + across, area.top(), 1, area.height()), forecastGround(scheme_));
    }
}

void BarPainter::whisker(const QRectF& area, Ink ink, Qt::PenStyle stroke) {
    const double middle = std::floor(area.center().y());
    painter_.setPen(QPen(shade(ink), 1, stroke));
    painter_.drawLine(QLineF(area.left(), middle, area.right(), middle));
    const double reach = std::min(std::floor(area.height() / 4), 3.0);
    for (const double end : {area.left(), area.right()}) {
        // A range that goes on out of view has no end there.
        if (end != picture_.plot.left() && end != picture_.plot.right()) {
            painter_.fillRect(QRectF(end, middle - reach, 1, 2 * reach + 1), shade(ink));
        }
    }
}

void BarPainter::hatch(const QRectF& area, Ink ink, bool rising) {
    QColor tint = shade(ink);
    tint.setAlpha(36);
    painter_.fillRect(area, tint);
    // Drawn line by line, since SVG has no hatched brush.
    const auto point = [&](double across, double down) {
        return QPointF(area.left() + across, rising ? area.top() + down : area.bottom() - down);
    };
    QList<QLineF> hatching;
    constexpr double pitch = 9;
    for (int step = 1; step * pitch < area.width() + area.height(); ++step) {
        const double at = step * pitch;
        hatching.append({point(std::max(at - area.height(), 0.0), std::min(at, area.height())),
                         point(std::min(at, area.width()), std::max(at - area.width(), 0.0))});
    }
    tint.setAlpha(130);
    painter_.setPen(tint);
    painter_.drawLines(hatching);
}

void BarPainter::glyph(const QRectF& area, QChar symbol, const QColor& background) {
    painter_.fillRect(area, background);
    if (area.height() >= 0.7 * picture_.line && area.width() >= 0.6 * picture_.line && labelsLeft_-- > 0) {
        painter_.setPen(textOn(background));
        painter_.drawText(area, Qt::AlignCenter | Qt::TextDontClip, symbol);
    }
}

QRectF BarPainter::between(const QRectF& row, Time from, Time to) const {
    const auto pixel = [&](Time time) {
        const double at = std::round(picture_.x.clampedPixel(toSeconds(std::min(time, picture_.until))));
        return std::clamp(at, row.left(), std::max(row.left(), row.right()));
    };
    return {QPointF(pixel(from), row.top()), QPointF(pixel(to), row.bottom())};
}

Time BarPainter::waitingSince(TaskId task, AttemptIndex previous, Time before) const {
    for (; previous; previous = picture_.run[previous].previous) {
        if (allocatedAt(picture_.run[previous]) != never) {
            return std::min(picture_.run[previous].ended, before);
        }
    }
    return picture_.run[task].arrival;
}

void BarPainter::waitAndTransfer(const AttemptRecord& attempt, const QRectF& row) {
    const Time since = std::min(waitingSince(attempt.id.task, attempt.previous, allocatedAt(attempt)), attempt.bound);
    part(BarPart::Wait, between(row, since, allocatedAt(attempt)), {});
    if (attempt.staged != never) {
        part(BarPart::Transfer, between(row, attempt.bound, attempt.staged), {});
    }
}

void BarPainter::openWait(TaskId task, const QRectF& row) {
    const TaskRecord& record = picture_.run[task];
    if (record.phase == TaskPhase::Future || record.arrival == never) {
        return;
    }
    part(BarPart::Wait, between(row, waitingSince(task, record.lastAttempt, picture_.until), record.finish), {});
}

void BarPainter::attempt(const AttemptRecord& attempt, const QRectF& bar, Ink ink) {
    const bool ended = attempt.exit && attempt.ended <= picture_.until;
    const auto endMark = ended ? endMarkOf(*attempt.exit) : std::nullopt;
    // An attempt whose work was lost is drawn paler.
    const bool wasted = ended && attempt.exit != Exit::Succeeded && attempt.exit != Exit::Preempted;
    const QColor fill = wasted ? blend(shade(ink), shade(Ink::Surface), 0.45) : shade(ink);
    part(BarPart::Run, bar, fill);
    QRectF rest = bar;
    if (const Time working = after(attempt.started, attempt.startup); working > allocatedAt(attempt)) {
        const QRectF cold = between(bar, allocatedAt(attempt), working);
        part(BarPart::ColdStart, cold, fill);
        rest.setLeft(cold.right());
    }
    const double roomy = bar.height() >= 0.7 * picture_.line && bar.width() >= 2 * picture_.line ? picture_.line : 4;
    const double mark = std::min(std::round(roomy * 0.85), std::ceil(bar.width() / 2));
    if (attempt.kind == AttemptKind::Backup) {
        part(BarPart::Backup, {bar.left(), bar.top(), mark, bar.height()}, fill);
        rest.setLeft(std::max(rest.left(), bar.left() + mark));
    }
    if (endMark && toSeconds(attempt.ended) <= picture_.x.values().to) {
        part(*endMark, {bar.right() - mark, bar.top(), mark, bar.height()}, fill);
        rest.setRight(bar.right() - mark);
    }
    label(attempt.id.task, rest, fill);
}

void BarPainter::label(TaskId task, const QRectF& area, const QColor& fill) {
    if (area.height() < 0.8 * picture_.line || area.width() < 0.7 * picture_.line || labelsLeft_ <= 0) {
        return;
    }
    const RunInputs& inputs = picture_.run.inputs;
    QString text = qs(inputs.taskName(task));
    const double room = area.width() - 3;
    if (metrics_.horizontalAdvance(text) > room) {
        if (room < 4 * picture_.line) {
            return;
        }
        text = metrics_.elidedText(text, Qt::ElideMiddle, room);
    } else if (room > 4 * picture_.line && inputs.catalog().functions().size() > 1) {
        const QString longer = text + ' ' + qs(inputs.catalog()[inputs.task(task).function].name);
        text = metrics_.horizontalAdvance(longer) + 4 <= room ? longer : text;
    }
    --labelsLeft_;
    painter_.setPen(textOn(fill));
    painter_.drawText(area, Qt::AlignCenter | Qt::TextSingleLine | Qt::TextDontClip, text);
}

} // namespace signalbox::ui
