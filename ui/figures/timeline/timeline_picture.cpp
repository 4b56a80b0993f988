#include "ui/figures/timeline/timeline_picture.h"

#include "core/analysis/allocated_at.h"
#include "ui/figures/timeline/forecast_times.h"
#include "ui/widgets/text.h"

#include <QFontMetricsF>

namespace signalbox::ui {
namespace {

/// In lines of text.
constexpr double tallestRow = 4;
constexpr double axisHeight = 1.6;
constexpr double legendHeight = 2.9;
/// In pixels.
constexpr double thinnestTaskLane = 3;
constexpr double pointingSlack = 4;

} // namespace

TimelinePicture::TimelinePicture(const Snapshot& snapshot, const Lanes& allLanes, const QRectF& area, const QFont& base,
                                 const Options& options)
    : run(snapshot), overlay(options.overlay), lanes(allLanes), until(std::min(options.until, snapshot.now)),
      current(options.current), font(scaled(base, 0.88)), line(QFontMetricsF(font).height()), frame(area) {
    // The last lane of an endpoint, or of the run, has the longest number.
    const QFontMetricsF metrics(font);
    double nameWidth = 2 * line;
    const std::size_t stride = lanes.count() / 64 + 1;
    for (std::size_t back = 1; back <= lanes.count(); back += stride) {
        nameWidth = std::max(nameWidth, metrics.horizontalAdvance(laneName(lanes.count() - back)));
    }
    if (lanes.nodeCount() > 0) {
        nameWidth = std::max(nameWidth, metrics.horizontalAdvance(laneName(lanes.nodeCount() - 1)));
    }
    const double left = std::round(area.left() + std::min(nameWidth + 1.3 * line, area.width() / 5));
    const double top = std::round(area.top() + axisHeight * line);
    const double bottom = std::round(area.bottom() - (options.legend ? legendHeight : 0.4) * line);
    plot = QRectF(left, top, std::max(std::round(area.right() - line) - left, 1.0), std::max(bottom - top, 1.0));
    if (options.legend) {
        legend = QRectF(area.left() + 0.7 * line, bottom + 0.4 * line, area.width() - 1.4 * line, 2.2 * line);
    }
    x = Scale(options.times.value_or(wholeRun(run, overlay)), {plot.left(), plot.right()});
    y = Scale(options.rows.value_or(Range{0, std::max(lanes.rows(), plot.height() / (tallestRow * line))}),
              {plot.top(), plot.bottom()});
    strips = stripsOf(lanes, y, lanes.laneKind() == LaneKind::ByTask ? thinnestTaskLane : 1);
}

Range TimelinePicture::wholeRun(const Snapshot& run, const Snapshot* overlay) {
    const Snapshot& other = overlay != nullptr ? *overlay : run;
    const double from = toSeconds(std::min({run.begin, other.begin, run.now}));
    const double to = toSeconds(std::max(run.now + forecastTimesOf(run).near, other.now));
    return {from, to > from ? to : from + 1};
}

QString TimelinePicture::laneName(std::size_t lane) const {
    if (lane >= lanes.nodeCount()) {
        const TaskId task = lanes.taskOf(lane);
        return task.index() < run.inputs.taskCount() ? qs(run.inputs.taskName(task)).simplified() : QString();
    }
    const Catalog& catalog = run.inputs.catalog();
    return lane < catalog.nodeCount() ? qs(catalog.nodeName(NodeId(lane))).simplified() : QString();
}

const Strip* TimelinePicture::stripAt(QPointF point) const {
    const auto strip = std::ranges::upper_bound(strips, point.y(), {}, &Strip::bottom);
    return strip != strips.end() && strip->top <= point.y() ? &*strip : nullptr;
}

std::vector<Bar> TimelinePicture::barsOfTask(const Snapshot& shown, const Strip& strip) const {
    const TaskId task = lanes.taskOf(strip.lane);
    const Time last = lastMomentOf(shown);
    std::vector<Bar> bars;
    if (task.index() >= shown.tasks.size()) {
        return bars;
    }
    for (const AttemptIndex index : shown.attemptsOf(task)) {
        const double from = toSeconds(allocatedAt(shown[index]));
        const double to = toSeconds(std::min(shown[index].ended, last));
        if (from <= std::min(toSeconds(last), x.values().to) && to >= x.values().from) {
            bars.push_back(
                {QRectF(QPointF(x.clampedPixel(from), strip.top), QPointF(x.clampedPixel(to), strip.bottom)), index});
        }
    }
    return bars;
}

std::optional<Bar> TimelinePicture::barAt(QPointF point) const {
    const Strip* strip = stripAt(point);
    if (strip == nullptr || !plot.contains(point)) {
        return std::nullopt;
    }
    std::optional<Bar> nearest;
    double least = pointingSlack;
    const auto consider = [&](const Bar& bar) {
        const double distance = std::max({bar.area.left() - point.x(), point.x() - bar.area.right(),
                                          bar.area.top() - point.y(), point.y() - bar.area.bottom()});
        if (distance <= least) {
            least = distance;
            nearest = bar;
        }
    };
    if (lanes.laneKind() == LaneKind::ByTask) {
        std::ranges::for_each(barsOfTask(run, *strip), consider);
    } else {
        forEachBar(run, strip->lane, {x.value(point.x() - pointingSlack), x.value(point.x() + pointingSlack)},
                   consider);
    }
    return nearest;
}

Figure timelineFigure(SnapshotPtr run, QSize most, std::optional<Range> times) {
    const auto lanes = std::make_shared<const Lanes>(LaneKind::ByNode, std::array{run.get()});
    const double line = QFontMetricsF(scaled(figureFont(), 0.88)).height();
    const double wanted = (axisHeight + legendHeight + 1.7 * std::max(lanes->rows(), 1.0)) * line;
    const QSize size(most.width(), static_cast<int>(std::min<double>(wanted, most.height())));
    const QString description =
        QStringLiteral("%1 on %2, each a bar from its start to its end, as tall as its share of the node.")
            .arg(counted(run->totals.attempts.total, "attempt"), counted(lanes->nodeCount(), "node"));
    return {"Timeline", description, size, [run = std::move(run), lanes, size, times](QPainter& painter) {
                BarInks inks(BarInks::bestFor(*run));
                const TimelinePicture picture(*run, *lanes, QRectF(QPointF(), size), figureFont(), {.times = times});
                paintTimeline(painter, picture, inks, Scheme::Light);
            }};
}

} // namespace signalbox::ui
