#include "ui/figures/timeline/forecast_painter.h"

#include "ui/figures/results/watch_text.h"
#include "ui/figures/timeline/bar_painter.h"
#include "ui/figures/timeline/cell_grid.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

double pixelOf(const TimelinePicture& picture, Time time) {
    return std::round(picture.x.clampedPixel(toSeconds(time)));
}

QRectF spanOf(const TimelinePicture& picture, const QRectF& row, Time from, Time to) {
    return {QPointF(pixelOf(picture, from), row.top()), QPointF(pixelOf(picture, to), row.bottom())};
}

/// Empty if it is out of view.
QRectF forecastZone(const TimelinePicture& picture) {
    if (!looksAhead(picture.run) || picture.strips.empty()) {
        return {};
    }
    return {QPointF(pixelOf(picture, picture.run.now), picture.plot.top()),
            QPointF(picture.plot.right(), picture.strips.back().bottom)};
}

/// From now, or from its expected start, to its expected finish. Empty if either is not known.
QRectF expectedBar(const TimelinePicture& picture, TaskId job, const QRectF& row) {
    const JobForecast forecast = forecastFor(picture.run, job);
    const Time from = picture.run[job].phase == TaskPhase::Running ? picture.run.now : forecast.start.expected;
    return from == never || forecast.finish.expected == never ? QRectF()
                                                              : spanOf(picture, row, from, forecast.finish.expected);
}

/// Calls `visit` with each job that runs on the node, and the rows that it holds there, in pixels.
template <typename Visit>
void forEachRunning(const TimelinePicture& picture, std::size_t lane, Visit visit) {
    const NodeBars& bars = picture.lanes.barsOf(picture.run);
    const double top = picture.lanes.top(lane);
    bars.forEach(NodeId(lane), picture.run.now, picture.run.now, [&](const NodeBar& bar) {
        if (bar.to == never) {
            visit(picture.run[bar.attempt].id.task,
                  QRectF(QPointF(picture.plot.left(), picture.y.clampedPixel(top + bar.top)),
                         QPointF(picture.plot.right(), picture.y.clampedPixel(top + bar.bottom))));
        }
    });
}

void paintRange(BarPainter& parts, const TimelinePicture& picture, BarPart part, const Estimate& estimate,
                const QRectF& row) {
    if (estimate.low != never && estimate.high != never) {
        parts.part(part, spanOf(picture, row, estimate.low, estimate.high), {});
    }
}

void paintRunningOn(QPainter& painter, const TimelinePicture& picture, const BarInks& inks, Scheme scheme) {
    CellGrid grid(picture.plot, painter);
    const Lanes& lanes = picture.lanes;
    for (std::size_t lane = lanes.laneAt(picture.y.values().from);
         lane < lanes.nodeCount() && lanes.top(lane) < picture.y.values().to; ++lane) {
        forEachRunning(picture, lane, [&](TaskId job, const QRectF& row) {
            const QRectF bar = expectedBar(picture, job, row.adjusted(0, 0, 0, row.height() >= picture.line ? -1 : 0));
            if (const QRect cells = grid.cellsIn(bar); !cells.isEmpty()) {
                grid.fill(cells, forecastShade(color(inks.of(picture.run, job), scheme), scheme).rgb());
            }
        });
    }
    grid.paint(painter);
}

/// A strip with a job of its own that waits or runs.
struct JobStrip {
    TaskId job;
    QRectF row;
    bool tall = false; ///< Judged before rounding to pixels, so that lanes of one height look alike.
};

std::vector<JobStrip> jobStripsOf(const TimelinePicture& picture) {
    std::vector<JobStrip> found;
    for (const Strip& strip : picture.strips) {
        if (const TaskId job = picture.lanes.taskOf(strip.lane); job && isActive(picture.run[job])) {
            const double height =
                picture.y.pixel(picture.lanes.top(strip.lane + 1)) - picture.y.pixel(picture.lanes.top(strip.lane));
            found.push_back({job, BarPainter::rowOf(strip, picture.plot), height >= 0.6 * picture.line});
        }
    }
    return found;
}

void writeInRow(QPainter& painter, const TimelinePicture& picture, const QRectF& row, const QString& words,
                const QColor& ink) {
    if (row.height() >= 0.6 * picture.line && QFontMetricsF(picture.font).horizontalAdvance(words) < row.width()) {
        painter.setPen(ink);
        painter.drawText(row, Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip, words);
    }
}

void paintQueueHeading(QPainter& painter, const TimelinePicture& picture, Scheme scheme) {
    const auto strip = std::ranges::find(picture.strips, picture.lanes.nodeCount(), &Strip::lane);
    if (picture.lanes.laneKind() != LaneKind::ByNode || strip == picture.strips.end()) {
        return;
    }
    const QRectF row(QPointF(picture.frame.left() + 1, strip->top + 1), QPointF(picture.plot.right(), strip->bottom));
    painter.fillRect(row, color(Ink::Grid, scheme));
    writeInRow(painter, picture, row.adjusted(picture.line / 2, 0, 0, 0),
               "Waiting jobs, soonest first, and mine at the top", color(Ink::Text, scheme));
}

} // namespace

void paintForecastGround(QPainter& painter, const TimelinePicture& picture, Scheme scheme) {
    painter.fillRect(forecastZone(picture), forecastGround(scheme));
}

void paintForecast(QPainter& painter, const TimelinePicture& picture, const BarInks& inks, Scheme scheme) {
    if (!looksAhead(picture.run)) {
        return;
    }
    BarPainter parts(painter, picture, scheme);
    const QRectF zone = forecastZone(picture);
    const std::vector<JobStrip> strips = jobStripsOf(picture);
    paintRunningOn(painter, picture, inks, scheme);
    for (const auto& [job, row, tall] : strips) {
        painter.fillRect(expectedBar(picture, job, row),
                         forecastShade(color(inks.of(picture.run, job), scheme), scheme));
    }
    parts.stripe(zone);
    for (const auto& [job, row, tall] : strips) {
        const JobForecast forecast = forecastFor(picture.run, job);
        const bool waits = picture.run[job].phase == TaskPhase::Waiting;
        if (waits && picture.lanes.laneKind() == LaneKind::ByNode) {
            parts.openWait(job, row);
        }
        if (waits && forecast.start.expected == never) {
            writeInRow(painter, picture, QRectF(zone.left() + 6, row.top(), zone.width() - 6, row.height()),
                       isHeld(picture.run, job) ? "held" : "no forecast", color(Ink::MutedText, scheme));
        } else if (waits) {
            paintRange(parts, picture, BarPart::StartRange, forecast.start, row);
        }
        if (tall) {
            paintRange(parts, picture, BarPart::FinishRange, forecast.finish, row);
        }
    }
    paintQueueHeading(painter, picture, scheme);
}

void paintNowLine(QPainter& painter, const TimelinePicture& picture, Scheme scheme) {
    if (looksAhead(picture.run)) {
        paintMoment(painter, picture, picture.run.now,
                    (picture.current ? "Now " : "Last read ") + nearTimeText(picture.run, picture.run.now),
                    color(Ink::Accent, scheme));
    }
}

void paintForecastHighlight(QPainter& painter, const TimelinePicture& picture, TaskId job, const QColor& outline) {
    if (!looksAhead(picture.run) || !isActive(picture.run[job])) {
        return;
    }
    const Lanes& lanes = picture.lanes;
    const bool waits = picture.run[job].phase == TaskPhase::Waiting;
    std::vector<Range> places;
    if (const std::optional<std::size_t> lane = lanes.laneOf(job)) {
        places = {{lanes.top(*lane), lanes.top(*lane + 1)}};
    } else if (!waits && picture.run[job].lastAttempt) {
        places = rowsOf(picture, picture.run[job].lastAttempt);
    }
    BarPainter parts(painter, picture, currentScheme());
    for (const Range& rows : places) {
        const QRectF row(QPointF(picture.plot.left(), std::round(picture.y.clampedPixel(rows.from))),
                         QPointF(picture.plot.right(), std::round(picture.y.clampedPixel(rows.to))));
        if (waits) {
            painter.fillRect(row, QColor(outline.red(), outline.green(), outline.blue(), 28));
        }
        if (const QRectF bar = expectedBar(picture, job, row); bar.isValid()) {
            painter.setPen(QPen(outline, 1, Qt::DashLine));
            painter.drawRect(bar);
            paintRange(parts, picture, BarPart::FinishRange, forecastFor(picture.run, job).finish, row);
        }
    }
}

TaskId forecastAt(const TimelinePicture& picture, QPointF point) {
    const Strip* strip = picture.stripAt(point);
    if (!looksAhead(picture.run) || strip == nullptr) {
        return {};
    }
    TaskId found = picture.lanes.taskOf(strip->lane);
    if (strip->lane < picture.lanes.nodeCount()) {
        forEachRunning(picture, strip->lane, [&](TaskId job, const QRectF& row) {
            found = expectedBar(picture, job, row).contains(point) ? job : found;
        });
    }
    return found && isActive(picture.run[found]) ? found : TaskId();
}

} // namespace signalbox::ui
