#include "core/analysis/allocated_at.h"
#include "ui/figures/timeline/bar_painter.h"
#include "ui/widgets/text.h"

#include <QPainter>

#include <unordered_map>

namespace signalbox::ui {
namespace {

/// Bars at least this size are worth looking their attempt up for.
constexpr double detailedWidth = 6;
constexpr double detailedHeight = 4;
/// With more, the frame would be too slow, and the details too small to matter.
constexpr std::size_t mostDetailedBars = 6000;

QRectF rectOf(const Bar& bar, const QRectF& row) {
    const double left = std::round(bar.left);
    const double width = std::round(bar.right) - left;
    return {left, row.top(), std::max(width >= detailedWidth ? width - 1 : width, 1.0), row.height()};
}

void fillPixels(QImage& image, const QList<QRectF>& rects, QRgb fill) {
    const double ratio = image.devicePixelRatio();
    const auto pixel = [ratio](double at, int most) { return std::clamp(qRound(at * ratio), 0, most); };
    auto* const pixels = reinterpret_cast<QRgb*>(image.bits());
    const QSize size = image.size();
    const qsizetype stride = image.bytesPerLine() / qsizetype{sizeof(QRgb)};
    for (const QRectF& rect : rects) {
        const int left = pixel(rect.left(), size.width());
        const int right = pixel(rect.right(), size.width());
        for (int y = pixel(rect.top(), size.height()); y < pixel(rect.bottom(), size.height()); ++y) {
            std::fill(pixels + y * stride + left, pixels + y * stride + right, fill);
        }
    }
}

class TimelinePainter {
public:
    TimelinePainter(QPainter& painter, const TimelinePicture& picture, BarInks& inks, Scheme scheme)
        : painter_(painter), picture_(picture), run_(picture.run), plot_(picture.plot), line_(picture.line),
          byNode_(picture.lanes.laneKind() == LaneKind::ByNode), inks_(inks), scheme_(scheme), metrics_(picture.font),
          parts_(painter, picture, scheme),
          bottom_(picture.strips.empty() ? plot_.top() : picture.strips.back().bottom) {}

    void laneNames() {
        double free = plot_.top() - line_;
        for (auto strip = picture_.strips.begin(); strip != picture_.strips.end();) {
            const std::size_t lane = strip->lane;
            const double top = strip->top;
            strip = std::find_if(strip, picture_.strips.end(), [&](const Strip& next) { return next.lane != lane; });
            const double bottom = std::prev(strip)->bottom;
            if (lane % 2 == 1 && bottom - top >= 0.6 * line_) {
                painter_.fillRect(
                    QRectF(picture_.frame.left() + 1, top, plot_.right() - picture_.frame.left() - 1, bottom - top),
                    blend(shade(Ink::Grid), shade(Ink::Surface), 0.45));
            }
            const double middle = (top + bottom) / 2;
            if (middle >= free && middle + 0.4 * line_ <= plot_.bottom()) {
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
            text({std::min(x - width / 2, picture_.frame.right() - width - 3), plot_.top() - 1.2 * line_, width, line_},
                 Qt::AlignLeft, tick.label);
        }
        painter_.fillRect(QRectF(plot_.left(), plot_.top() - 1, plot_.width(), 1), shade(Ink::Border));
    }

    void bars() {
        std::vector<Bar> bars;
        for (const Strip& strip : picture_.strips) {
            const QRectF row = BarPainter::rowOf(strip, plot_);
            bars.clear();
            collectBars(run_, picture_.lanes.laneKind(), strip, picture_.x, picture_.until, bars);
            if (!byNode_ && strip.lane < run_.tasks.size()) {
                parts_.openWait(TaskId(strip.lane), row);
            }
            // On a node, a wait shows only where the row was free: there it says why the node stood idle.
            double free = plot_.left();
            for (const Bar& bar : bars) {
                const QRectF rect = rectOf(bar, row);
                const bool roomy =
                    bar.count == 1 && row.height() >= detailedHeight && detailed_.size() < mostDetailedBars;
                if (!byNode_ || (roomy && rect.left() - free >= detailedWidth && waitedHere(run_[bar.attempt]))) {
                    parts_.waitAndTransfer(run_[bar.attempt], row, free);
                }
                if (roomy && (rect.width() >= detailedWidth - 1 || !byNode_)) {
                    addDetailed(bar.attempt, rect);
                } else {
                    addPlain(inks_.of(run_, bar.attempt), rect);
                }
                free = byNode_ ? rect.right() : free;
            }
        }
        fillPlain();
        for (const auto& [attempt, rect] : detailed_) {
            parts_.attempt(run_[attempt], rect, inks_.of(run_, attempt));
        }
    }

    void overlay() {
        std::vector<Bar> bars;
        for (const Strip& strip : picture_.strips) {
            bars.clear();
            collectBars(*picture_.overlay, picture_.lanes.laneKind(), strip, picture_.x, never, bars);
            // Outlines of tiny bars would only hide the run: mark where each busy stretch begins and ends.
            for (auto bar = bars.begin(); bar != bars.end();) {
                Bar stretch = *bar;
                const bool thin = strip.bottom - strip.top < 2 * thinnestStrip;
                for (++bar; bar != bars.end() && bar->left - stretch.right < narrowestBar &&
                            (thin || bar->right - bar->left < 2 * detailedWidth);
                     ++bar) {
                    stretch.right = std::max(stretch.right, bar->right);
                }
                const QRectF rect = rectOf(stretch, BarPainter::rowOf(strip, plot_));
                if (thin) {
                    painter_.fillRect(QRectF(rect.right() - 1, rect.top(), 2, rect.height()), shade(Ink::Text));
                } else {
                    parts_.part(BarPart::Overlay, rect, {});
                }
            }
        }
    }

    void outages() {
        for (const OutageRecord& outage : run_.outages) {
            const EndpointInfo& endpoint = run_.inputs.catalog()[outage.endpoint];
            const auto edge = [&](NodeId node) {
                return picture_.y.clampedPixel(
                    picture_.lanes.top(std::min<std::size_t>(node.index(), picture_.lanes.count())));
            };
            const QRectF area(QPointF(picture_.x.clampedPixel(toSeconds(outage.from)), edge(endpoint.firstNode)),
                              QPointF(picture_.x.clampedPixel(toSeconds(std::min(outage.to, picture_.until))),
                                      edge(endpoint.endNode())));
            if (byNode_ && area.isValid()) {
                parts_.part(BarPart::Outage, area, {});
            }
        }
    }

    void legend() {
        const Totals& totals = run_.totals;
        const std::tuple<BarPart, const char*, bool> entries[] = {
            {BarPart::Wait, "Wait", true},
            {BarPart::Transfer, "Transfer", true},
            {BarPart::ColdStart, "Cold start", true},
            {BarPart::Run, "Run", true},
            {BarPart::Backup, "Backup", totals.attempts.backups > 0},
            {BarPart::Preempted, "Preempted", totals.attempts.preemptions > 0},
            {BarPart::Failed, "Failed",
             totals.tasks.failed + totals.tasks.lost + totals.attempts.retries + run_.outages.size() > 0},
            {BarPart::Outage, "Outage", byNode_ && !run_.outages.empty()},
            {BarPart::Overlay, "Overlaid run", picture_.overlay != nullptr},
        };
        QPointF at = picture_.legend.topLeft();
        for (const auto& [part, name, applies] : entries) {
            if (applies) {
                legendEntry(at, part, Ink::Neutral, name);
            }
        }
        at = picture_.legend.topLeft() + QPointF(0, 1.15 * line_);
        if (std::ranges::any_of(picture_.strips, &Strip::sampled)) {
            legendEntry(at, {}, {}, "Rows too thin to draw are sampled.");
        }
        const Catalog& catalog = run_.inputs.catalog();
        const std::vector<std::string>& functions = catalog.functionNames().all();
        const std::vector<std::string>& users = catalog.users().all();
        const auto& names = inks_.by() == ColourBy::Function ? functions : users;
        if (inks_.by() == ColourBy::Task || names.size() > seriesInkCount) {
            static constexpr std::array nouns{"functions", "users", "tasks"};
            legendEntry(
                at, {}, {},
                QStringLiteral("Colours tell %1 apart, and repeat.").arg(nouns[static_cast<std::size_t>(inks_.by())]));
            return;
        }
        for (std::size_t index = 0; index < names.size(); ++index) {
            legendEntry(at, BarPart::Run, seriesInk(index),
                        metrics_.elidedText(qs(names[index]).simplified(), Qt::ElideMiddle, 10 * line_));
        }
    }

private:
    struct Detailed {
        AttemptIndex attempt;
        QRectF rect;
    };

    [[nodiscard]] QColor shade(Ink ink) const { return color(ink, scheme_); }

    /// A task that waited in a common queue belonged to no node yet.
    static bool waitedHere(const AttemptRecord& attempt) { return attempt.bound < allocatedAt(attempt); }

    void text(const QRectF& box, int alignment, const QString& words, Ink ink = Ink::MutedText) {
        painter_.setPen(shade(ink));
        painter_.drawText(box, alignment | Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip, words);
    }

    void legendEntry(QPointF& at, std::optional<BarPart> part, Ink ink, const QString& name) {
        const double key = part ? 1.4 * line_ : 0;
        const double width = key + metrics_.horizontalAdvance(name);
        if (at.x() + width <= picture_.legend.right()) {
            if (part) {
                parts_.part(*part, QRectF(at.x(), at.y() + 0.1 * line_, 1.1 * line_, 0.8 * line_).toRect(), shade(ink));
            }
            text({at.x() + key, at.y(), width, line_}, Qt::AlignLeft, name);
        } else if (at.x() < picture_.legend.right()) {
            text({at.x(), at.y(), line_, line_}, Qt::AlignLeft, "…");
        }
        at.rx() += width + 0.8 * line_;
    }

    /// An attempt on neighbouring nodes is one tall bar, with one label.
    void addDetailed(AttemptIndex attempt, const QRectF& rect) {
        const auto [above, fresh] = lastOf_.try_emplace(attempt, detailed_.size());
        if (!fresh && rect.top() - detailed_[above->second].rect.bottom() <= 2) {
            detailed_[above->second].rect.setBottom(rect.bottom());
        } else {
            above->second = detailed_.size();
            detailed_.push_back({attempt, rect});
        }
    }

    void addPlain(Ink ink, const QRectF& rect) {
        QList<QRectF>& rects = plain_[static_cast<std::size_t>(ink)];
        if (!rects.isEmpty() && rects.back().top() == rect.top() && rects.back().right() >= rect.left()) {
            rects.back().setRight(std::max(rects.back().right(), rect.right()));
        } else {
            rects.append(rect);
        }
    }

    void fillPlain() {
        // A frame can have 70,000 of these, and QPainter spends longer preparing each than filling it.
        const bool image = painter_.device()->devType() == QInternal::Image && !painter_.hasClipping() &&
                           painter_.worldTransform().isIdentity();
        auto* pixels = image ? static_cast<QImage*>(painter_.device()) : nullptr;
        painter_.setPen(Qt::NoPen);
        for (std::size_t ink = 0; ink < plain_.size(); ++ink) {
            const QColor fill = shade(static_cast<Ink>(ink));
            if (pixels != nullptr && pixels->format() == QImage::Format_RGB32) {
                fillPixels(*pixels, plain_[ink], fill.rgb());
            } else {
                painter_.setBrush(fill);
                painter_.drawRects(plain_[ink]);
            }
        }
    }

    QPainter& painter_;
    const TimelinePicture& picture_;
    const Snapshot& run_;
    QRectF plot_;
    double line_;
    bool byNode_;
    BarInks& inks_;
    Scheme scheme_;
    QFontMetricsF metrics_;
    BarPainter parts_;
    double bottom_;
    std::vector<Detailed> detailed_;
    std::unordered_map<AttemptIndex, std::size_t> lastOf_;
    std::array<QList<QRectF>, static_cast<std::size_t>(Ink::Neutral) + 1> plain_;
};

/// Where an attempt lies in a node's lane; nothing if it has not reached it.
std::optional<Range> rowsOnNode(const TimelinePicture& picture, NodeId node, AttemptIndex attempt) {
    const Time sent = allocatedAt(picture.run[attempt]);
    const std::vector<Track>& tracks = picture.run[node].tracks;
    const double top = picture.lanes.top(node.index());
    const double pitch =
        (picture.lanes.top(node.index() + 1) - top) / static_cast<double>(picture.lanes.tracks(node.index()));
    for (std::size_t row = 0; row < tracks.size(); ++row) {
        const Track& track = tracks[row];
        for (std::size_t i = track.partitionPoint([&](const LaneSpan& span) { return span.from < sent; });
             i < track.size() && track[i].from == sent; ++i) {
            if (track[i].attempt == attempt) {
                return Range{top + static_cast<double>(row) * pitch, top + static_cast<double>(row + 1) * pitch};
            }
        }
    }
    return std::nullopt;
}

} // namespace

void paintTimeline(QPainter& painter, const TimelinePicture& picture, BarInks& inks, Scheme scheme) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(picture.font);
    TimelinePainter parts(painter, picture, inks, scheme);
    parts.laneNames();
    parts.axis();
    parts.bars();
    if (picture.overlay != nullptr) {
        parts.overlay();
    }
    parts.outages();
    if (!picture.legend.isEmpty()) {
        parts.legend();
    }
    painter.restore();
}

std::vector<Range> rowsOf(const TimelinePicture& picture, AttemptIndex attempt) {
    if (picture.lanes.laneKind() == LaneKind::ByTask) {
        const double row = picture.run[attempt].id.task.index();
        return {{row, row + 1}};
    }
    std::vector<Range> all;
    for (const Share& share : picture.run[attempt].allocation.shares) {
        const auto rows = rowsOnNode(picture, share.node, attempt);
        if (rows && !all.empty() && std::abs(all.back().to - rows->from) < 1e-9) {
            all.back().to = rows->to;
        } else if (rows) {
            all.push_back(*rows);
        }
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
            parts.waitAndTransfer(attempt, row, row.left());
            if (toSeconds(allocatedAt(attempt)) <= picture.x.values().to &&
                toSeconds(attempt.ended) >= picture.x.values().from) {
                painter.setPen(QPen(outline, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
                painter.drawRect(QRectF(QPointF(pixel(allocatedAt(attempt)), row.top()),
                                        QPointF(pixel(attempt.ended), row.bottom())));
            }
        }
    }
    painter.restore();
}

} // namespace signalbox::ui
