#include "ui/figures/timeline/timeline_picture.h"

#include "ui/widgets/text.h"

#include <QFontMetricsF>

namespace signalbox::ui {
namespace {

/// In lines of text.
constexpr double tallestRow = 2.4;
constexpr double axisHeight = 1.6;
constexpr double legendHeight = 2.9;

} // namespace

ColourBy BarInks::bestFor(const Snapshot& run) {
    const Catalog& catalog = run.inputs.catalog();
    const std::size_t functions = catalog.functions().size();
    const std::size_t users = catalog.users().size();
    if (users > 1 && (functions <= 1 || (functions > seriesInkCount && users < functions))) {
        return ColourBy::User;
    }
    return functions > 1 ? ColourBy::Function : ColourBy::Task;
}

Ink BarInks::of(const Snapshot& run, TaskId task) const {
    if (by_ == ColourBy::Task) {
        return seriesInk(task.index());
    }
    const Task declared = run.inputs.task(task);
    if (by_ == ColourBy::Function) {
        return functionInk(declared.function);
    }
    return declared.user ? seriesInk(declared.user.index()) : Ink::Neutral;
}

TimelinePicture::TimelinePicture(const Snapshot& snapshot, const Lanes& allLanes, const QRectF& area, const QFont& base,
                                 const Options& options)
    : run(snapshot), overlay(options.overlay), lanes(allLanes), until(std::min(options.until, snapshot.now)),
      font(scaled(base, 0.88)), line(QFontMetricsF(font).height()), frame(area) {
    // The last lane of an endpoint, or of the run, has the longest number.
    const QFontMetricsF metrics(font);
    double nameWidth = 2 * line;
    const std::size_t stride = lanes.count() / 64 + 1;
    for (std::size_t back = 1; back <= lanes.count(); back += stride) {
        nameWidth = std::max(nameWidth, metrics.horizontalAdvance(laneName(lanes.count() - back)));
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
    strips = stripsOf(lanes, y);
}

Range TimelinePicture::wholeRun(const Snapshot& run, const Snapshot* overlay) {
    const Snapshot& other = overlay != nullptr ? *overlay : run;
    const double from = toSeconds(std::min({run.begin, other.begin, run.now}));
    const double to = toSeconds(std::max(run.now, other.now));
    return {from, to > from ? to : from + 1};
}

QString TimelinePicture::laneName(std::size_t lane) const {
    if (lanes.laneKind() == LaneKind::ByTask) {
        return lane < run.inputs.taskCount() ? qs(run.inputs.taskName(TaskId(lane))).simplified() : QString();
    }
    const Catalog& catalog = run.inputs.catalog();
    return lane < catalog.nodeCount() ? qs(catalog.nodeName(NodeId(lane))).simplified() : QString();
}

const Strip* TimelinePicture::stripAt(QPointF point) const {
    const auto strip = std::ranges::upper_bound(strips, point.y(), {}, &Strip::bottom);
    return strip != strips.end() && strip->top <= point.y() ? &*strip : nullptr;
}

std::optional<Bar> TimelinePicture::barAt(QPointF point) const {
    const Strip* strip = stripAt(point);
    if (strip == nullptr || !plot.contains(point)) {
        return std::nullopt;
    }
    std::vector<Bar> bars;
    collectBars(run, lanes.laneKind(), *strip, x, until, bars);
    const auto distance = [&](const Bar& bar) { return std::max({bar.left - point.x(), point.x() - bar.right, 0.0}); };
    const auto nearest = std::ranges::min_element(bars, {}, distance);
    return nearest != bars.end() && distance(*nearest) <= narrowestBar ? std::optional(*nearest) : std::nullopt;
}

Figure timelineFigure(SnapshotPtr run, QSize most, std::optional<Range> times) {
    const auto lanes = std::make_shared<const Lanes>(LaneKind::ByNode, std::array{run.get()});
    const double line = QFontMetricsF(scaled(figureFont(), 0.88)).height();
    const double wanted = (axisHeight + legendHeight + 1.7 * std::max(lanes->rows(), 1.0)) * line;
    const QSize size(most.width(), static_cast<int>(std::min<double>(wanted, most.height())));
    const QString description = QStringLiteral("%1 on %2, each a bar from its start to its end.")
                                    .arg(counted(run->attempts.size(), "attempt"), counted(lanes->count(), "node"));
    return {"Timeline", description, size, [run = std::move(run), lanes, size, times](QPainter& painter) {
                BarInks inks(BarInks::bestFor(*run));
                const TimelinePicture picture(*run, *lanes, QRectF(QPointF(), size), figureFont(), {.times = times});
                paintTimeline(painter, picture, inks, Scheme::Light);
            }};
}

} // namespace signalbox::ui
