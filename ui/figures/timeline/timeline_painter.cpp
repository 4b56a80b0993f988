#include "core/analysis/allocated_at.h"
#include "ui/figures/results/watch_text.h"
#include "ui/figures/timeline/bar_painter.h"
#include "ui/figures/timeline/cell_grid.h"
#include "ui/figures/timeline/forecast_painter.h"
#include "ui/figures/timeline/pilot_painter.h"
#include "ui/figures/timeline/timeline_legend.h"

#include <QPainter>

#include <unordered_map>

namespace signalbox::ui {
namespace {

/// Bars at least this size are worth looking their attempt up for.
constexpr double detailedWidth = 6;
constexpr double detailedHeight = 4;
/// With more, the frame would be too slow, and the details too small to matter.
constexpr std::size_t mostDetailedBars = 6000;

/// In whole pixels, and at least one wide. A large bar leaves a gap to its neighbours.
QRectF spacedOut(const QRectF& bar) {
    const double left = std::round(bar.left());
    const double top = std::round(bar.top());
    const double width = std::round(bar.right()) - left;
    const QRectF tight(left, top, std::max(width >= detailedWidth ? width - 1 : width, 1.0), 1);
    return BarPainter::rowOf({.top = top, .bottom = std::round(bar.bottom())}, tight);
}

class TimelinePainter {
public:
    TimelinePainter(QPainter& painter, const TimelinePicture& picture, BarInks& inks, Scheme scheme)
        : painter_(painter), picture_(picture), run_(picture.run), plot_(picture.plot), line_(picture.line),
          inks_(inks), scheme_(scheme), metrics_(picture.font), parts_(painter, picture, scheme),
          bottom_(picture.strips.empty() ? plot_.top() : picture.strips.back().bottom) {}

    void laneNames() {
        double free = plot_.top() - line_;
        for (const auto& [lane, top, bottom, sampled] : picture_.strips) {
            if (lane % 2 == 1 && bottom - top >= 0.6 * line_) {
                painter_.fillRect(
                    QRectF(picture_.frame.left() + 1, top, plot_.right() - picture_.frame.left() - 1, bottom - top),
                    blend(shade(Ink::Grid), shade(Ink::Surface), 0.45));
            }
            const double middle = (top + bottom) / 2;
            if (lane >= picture_.lanes.nodeCount() && !picture_.lanes.taskOf(lane)) {
                free = bottom + 0.4 * line_; // Below the heading of a watch's waiting jobs.
            } else if (middle >= free && middle + 0.4 * line_ <= plot_.bottom()) {
                const QRectF box(picture_.frame.left(), middle - line_,
                                 plot_.left() - picture_.frame.left() - 0.5 * line_, 2 * line_);
                text(box, Qt::AlignRight,
                     metrics_.elidedText(picture_.laneName(lane), Qt::ElideMiddle, box.width() - 0.3 * line_),
                     Ink::Text);
                free = middle + (bottom - top >= 0.85 * line_ ? 0.8 : 1.4) * line_;
            }
        }
    }

    void axis() {
        for (const Tick& tick : ticksAcross(picture_.x, Unit::Seconds, metrics_, run_.calendar.get())) {
            const double x = std::round(picture_.x.pixel(tick.value));
            painter_.fillRect(QRectF(x, plot_.top() - 3, 1, bottom_ - plot_.top() + 3), shade(Ink::Grid));
            const double width = metrics_.horizontalAdvance(tick.label);
            // A watch's flag for now lies on the axis, and must not leave half a label.
            if (looksAhead(run_) && std::abs(x - picture_.x.pixel(toSeconds(run_.now))) < width / 2 + 3.3 * line_) {
                continue;
            }
            const double left = std::max(x - width / 2, picture_.frame.left() + 3);
            text({std::min(left, picture_.frame.right() - width - 3), plot_.top() - 1.2 * line_, width, line_},
                 Qt::AlignLeft, tick.label);
        }
        painter_.fillRect(QRectF(plot_.left(), plot_.top() - 1, plot_.width(), 1), shade(Ink::Border));
    }

    void taskBars() {
        for (const Strip& strip : picture_.strips) {
            const QRectF row = BarPainter::rowOf(strip, plot_);
            if (const TaskId task = picture_.lanes.taskOf(strip.lane); task.index() < run_.tasks.size()) {
                parts_.openWait(task, row);
            }
            const std::vector<Bar> bars = picture_.barsOfTask(run_, strip);
            for (const Bar& bar : bars) {
                parts_.waitAndTransfer(run_[bar.attempt], row);
            }
            for (const Bar& bar : bars) {
                parts_.attempt(run_[bar.attempt], spacedOut(bar.area), inks_.of(run_, bar.attempt));
            }
        }
    }

    /// A small bar gets the cells whose middles it covers, so that colour is in proportion to use at any zoom. One that
    /// covers none leaves a faint mark, unless a filter has picked it: then it must be seen.
    void nodeBars() {
        CellGrid grid(plot_, painter_);
        std::array<QRgb, inkCount> solid{};
        std::array<QRgb, inkCount> faint{};
        for (std::size_t ink = 0; ink < inkCount; ++ink) {
            solid[ink] = shade(static_cast<Ink>(ink)).rgb();
            faint[ink] = blend(QColor(solid[ink]), shade(Ink::Surface), 0.3).rgb();
        }
        std::vector<std::pair<QRect, QRgb>> inFront;
        forEachBarInView(run_, grid, [&](const Bar& bar) {
            const Ink ink = inks_.of(run_, bar.attempt);
            const QRect cells = grid.cellsIn(bar.area);
            if (ink == BarInks::filteredOut) {
                grid.fill(cells.isEmpty() ? QRect() : cells, solid[static_cast<std::size_t>(ink)]);
            } else if (isLarge(bar) && detailed_.size() < mostDetailedBars) {
                // The gaps around it are tinted, or a node that is full of small bars would not look it.
                grid.fill(cells, faint[static_cast<std::size_t>(ink)]);
                addDetailed(bar.attempt, spacedOut(bar.area));
            } else if (cells.isEmpty() && !inks_.filters()) {
                grid.fill(grid.atLeastOne(cells), faint[static_cast<std::size_t>(ink)]);
            } else {
                inFront.emplace_back(grid.atLeastOne(cells), solid[static_cast<std::size_t>(ink)]);
            }
        });
        for (const auto& [cells, fill] : inFront) {
            grid.fill(cells, fill);
        }
        // A wait lies behind the bars. Where it shows, it says why the node stood idle.
        for (const Bar& bar : detailed_) {
            if (waitedHere(run_[bar.attempt])) {
                const QRectF row(plot_.left(), bar.area.top(), plot_.width(), bar.area.height());
                parts_.waitAndTransfer(run_[bar.attempt], row);
            }
        }
        grid.paint(painter_);
        for (const Bar& bar : detailed_) {
            parts_.attempt(run_[bar.attempt], bar.area, inks_.of(run_, bar.attempt));
        }
    }

    void overlay() {
        // Outlines of tiny bars would only hide the run, so those get one outline together.
        CellGrid busy(plot_, painter_);
        forEachBarInView(*picture_.overlay, busy, [&](const Bar& bar) {
            if (bar.area.width() >= 2 * detailedWidth && bar.area.height() >= detailedWidth) {
                parts_.part(BarPart::Overlay, spacedOut(bar.area), {});
            } else {
                busy.fill(busy.atLeastOne(busy.cellsIn(bar.area)), shade(Ink::Text).rgb());
            }
        });
        busy.keepOutlines();
        busy.paint(painter_);
    }

    /// A line at what a node has, where its bars reach beyond that.
    void capacities() {
        const NodeBars& bars = picture_.lanes.barsOf(run_);
        painter_.setPen(QPen(shade(Ink::Text), 1, Qt::DashLine));
        for (const Strip& strip : picture_.strips) {
            const double capacity = strip.lane < bars.laneCount() ? bars.capacity(NodeId(strip.lane)) : 0;
            const double y = picture_.y.pixel(picture_.lanes.top(strip.lane) + capacity);
            if (capacity > 0 && bars.height(NodeId(strip.lane)) > capacity && y > strip.top &&
                y + line_ / 2 < strip.bottom) {
                painter_.drawLine(QLineF(plot_.left(), y, plot_.right(), y));
                text({plot_.left(), y, plot_.width() - 2, line_}, Qt::AlignRight, "More than it has; not to scale",
                     Ink::Text);
            }
        }
    }

    void closedNodes() {
        const Catalog& catalog = run_.inputs.catalog();
        for (const OutageRecord& outage : run_.outages) {
            const EndpointInfo& endpoint = catalog[outage.endpoint];
            hatch(BarPart::Outage, {outage.from, outage.to}, endpoint.firstNode.index(), endpoint.endNode().index());
        }
        for (const auto& [closure, nodes] : catalog.closures()) {
            const BarPart part = closure->kind == NodeClosure::Kind::Reservation ? BarPart::Reserved : BarPart::Down;
            for (auto first = nodes.begin(); first != nodes.end();) {
                const auto beforeGap = std::adjacent_find(first, nodes.end(),
                                                          [](NodeId a, NodeId b) { return a.index() + 1 < b.index(); });
                const auto last = std::min(beforeGap, nodes.end() - 1);
                hatch(part, {closure->from, closure->to}, first->index(), last->index() + 1);
                first = last + 1;
            }
        }
    }

    void gaps() {
        for (const WatchGap& gap : run_.cluster ? std::span(run_.cluster->gaps) : std::span<const WatchGap>()) {
            hatch(BarPart::Gap, {gap.from, gap.to}, 0, picture_.lanes.count());
        }
    }

private:
    static constexpr std::size_t inkCount = static_cast<std::size_t>(Ink::Window) + 1;

    [[nodiscard]] QColor shade(Ink ink) const { return color(ink, scheme_); }

    /// It skips the lanes that lie between two rows of the grid.
    template <typename Visit>
    void forEachBarInView(const Snapshot& shown, const CellGrid& grid, Visit visit) const {
        const Lanes& lanes = picture_.lanes;
        if (lanes.laneKind() == LaneKind::ByTask) {
            for (const Strip& strip : picture_.strips) {
                std::ranges::for_each(picture_.barsOfTask(shown, strip), visit);
            }
            return;
        }
        const Scale& y = picture_.y;
        for (std::size_t lane = lanes.laneAt(y.values().from); lane < lanes.count() && lanes.top(lane) < y.values().to;
             ++lane) {
            const QRectF area(QPointF(0, y.clampedPixel(lanes.top(lane))),
                              QPointF(0, y.clampedPixel(lanes.top(lane + 1))));
            if (grid.cellsIn(area).height() > 0) {
                picture_.forEachBar(shown, lane, picture_.x.values(), visit);
            }
        }
    }

    static bool isLarge(const Bar& bar) {
        return bar.area.width() >= detailedWidth && bar.area.height() >= detailedHeight;
    }

    /// A task that waited in a common queue belonged to no node yet.
    static bool waitedHere(const AttemptRecord& attempt) { return attempt.bound < allocatedAt(attempt); }

    void text(const QRectF& box, int alignment, const QString& words, Ink ink = Ink::MutedText) {
        painter_.setPen(shade(ink));
        painter_.drawText(box, alignment | Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip, words);
    }

    void hatch(BarPart part, const TimeRange& time, std::size_t firstLane, std::size_t endLane) {
        const auto across = [&](Time at) {
            return picture_.x.clampedPixel(toSeconds(std::min(at, looksAhead(run_) ? never : picture_.until)));
        };
        const auto down = [&](std::size_t lane) {
            return picture_.y.clampedPixel(picture_.lanes.top(std::min(lane, picture_.lanes.count())));
        };
        const QRectF area(QPointF(across(time.from), down(firstLane)), QPointF(across(time.to), down(endLane)));
        if (area.isValid()) {
            parts_.part(part, QRectF(area.topLeft(), area.size().expandedTo({1, 1})), {});
        }
    }

    /// An attempt on neighbouring nodes is one tall bar, with one label.
    void addDetailed(AttemptIndex attempt, const QRectF& area) {
        const auto [above, fresh] = lastOf_.try_emplace(attempt, detailed_.size());
        if (!fresh && area.top() - detailed_[above->second].area.bottom() <= 2) {
            detailed_[above->second].area.setBottom(area.bottom());
        } else {
            above->second = detailed_.size();
            detailed_.push_back({area, attempt});
        }
    }

    QPainter& painter_;
    const TimelinePicture& picture_;
    const Snapshot& run_;
    QRectF plot_;
    double line_;
    BarInks& inks_;
    Scheme scheme_;
    QFontMetricsF metrics_;
    BarPainter parts_;
    double bottom_;
    std::vector<Bar> detailed_;
    std::unordered_map<AttemptIndex, std::size_t> lastOf_;
};

} // namespace

void paintTimeline(QPainter& painter, const TimelinePicture& picture, BarInks& inks, Scheme scheme) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(picture.font);
    TimelinePainter parts(painter, picture, inks, scheme);
    parts.laneNames();
    paintForecastGround(painter, picture, scheme);
    parts.axis();
    paintForecast(painter, picture, inks, scheme);
    if (picture.lanes.laneKind() == LaneKind::ByNode) {
        paintPilotGround(painter, picture, scheme);
        parts.nodeBars();
        paintPilots(painter, picture, scheme);
        parts.capacities();
        parts.closedNodes();
    } else {
        parts.taskBars();
    }
    parts.gaps();
    paintNowLine(painter, picture, scheme);
    if (picture.overlay != nullptr) {
        parts.overlay();
    }
    if (!picture.legend.isEmpty()) {
        paintTimelineLegend(painter, picture, inks, scheme);
    }
    painter.restore();
}

} // namespace signalbox::ui
