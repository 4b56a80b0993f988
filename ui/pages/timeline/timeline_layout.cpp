#include "ui/pages/timeline/timeline_layout.h"

#include "core/analysis/cut.h"
#include "ui/figures/results/watch_text.h"

#include <QPainter>

namespace signalbox::ui {
namespace {

Lanes::Listed listedIn(const TimelineSource& source) {
    // Weeks of ended jobs would leave no room for those that matter now.
    const bool onlyActive = source.run && isWatch(*source.run) && !source.range;
    if (!source.range && source.filter.keepsAll() && !onlyActive) {
        return {};
    }
    return [&source, onlyActive](TaskId task) {
        const Snapshot& run = *source.run;
        return (source.range ? wasActiveIn(*source.range, run, run[task]) : !onlyActive || isActive(run[task])) &&
               source.filter.matches(run, task);
    };
}

} // namespace

bool TimelineSource::isLarge() const {
    constexpr std::size_t mostRecords = 30'000;
    const auto recordsOf = [](const SnapshotPtr& of) {
        return of ? of->tasks.size() + of->attempts.size() + of->nodes.size() : 0;
    };
    return recordsOf(run) + recordsOf(overlay) > mostRecords;
}

TimelineLayout::TimelineLayout(TimelineSource source, const TimelineLayout& before) : source_(std::move(source)) {
    const SnapshotPtr& run = source_.run;
    // Nothing of a watch's last snapshot need hold in the next.
    const bool carriesOn = run && !isWatch(*run) && source_.laneKind == before.source_.laneKind &&
                           source_.overlay == before.source_.overlay;
    lanes_ = carriesOn ? before.lanes_ : Lanes(source_.laneKind, {});
    lanes_.advance(std::array{run.get(), source_.overlay.get()}, listedIn(source_));
    if (run) {
        // The scale holds until the forecast has changed a good deal, so that the picture does not jump.
        const auto [near, far] = forecastTimesOf(*run);
        const bool similar = near <= 2 * before.ahead_.near && before.ahead_.near <= 2 * near;
        ahead_.near = similar ? before.ahead_.near : near;
        ahead_.far = std::max(far, ahead_.near);
    }
}

bool TimelineLayout::hasLanes() const {
    return source_.run && source_.run->depth == Depth::Full && source_.run->begin != never && lanes_.count() > 0;
}

Range TimelineLayout::allTimes() const {
    const Snapshot& run = *source_.run;
    const Range whole =
        looksAhead(run) ? Range{toSeconds(std::min(run.begin, run.now - ahead_.near)), toSeconds(run.now + ahead_.far)}
                        : TimelinePicture::wholeRun(run, source_.overlay.get());
    const TimeRange range = source_.range.value_or(TimeRange());
    const double from = std::max(whole.from, toSeconds(range.from));
    const double to = std::min(whole.to, toSeconds(range.to));
    return {from, to > from ? to : from + 1};
}

Range TimelineLayout::homeTimes() const {
    const Snapshot& run = *source_.run;
    return looksAhead(run) && !source_.range
               ? Range{toSeconds(run.now - ahead_.near * 2 / 3), toSeconds(run.now + ahead_.near)}
               : allTimes();
}

TimelinePicture TimelineLayout::pictureIn(const TimelineViewport& viewport) const {
    return {*source_.run,
            lanes_,
            viewport.area,
            viewport.font,
            {.overlay = source_.overlay.get(),
             .times = viewport.times.value_or(homeTimes()),
             .rows = viewport.rows ? clampedTo(*viewport.rows, {0, lanes_.rows()}) : std::nullopt,
             .current = viewport.current}};
}

void TimelineLayout::update(BarInks& inks, const TimelineLayout& before) const {
    if (source_.run == before.source_.run) {
        return;
    }
    if (source_.run && isWatch(*source_.run)) {
        inks = BarInks(inks.by(), inks.filter());
    }
    inks.advance();
}

QImage TimelineLayout::image(const TimelineViewport& viewport, BarInks& inks, Scheme scheme, double ratio) const {
    QImage image(viewport.area.size().expandedTo({1, 1}) * ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    image.fill(color(Ink::Window, scheme));
    QPainter painter(&image);
    paintCard(painter, viewport.area, color(Ink::Surface, scheme), color(Ink::Border, scheme));
    if (hasLanes()) {
        paintTimeline(painter, pictureIn(viewport), inks, scheme);
        return image;
    }
    const bool narrowed = source_.range || !source_.filter.keepsAll();
    painter.setPen(color(Ink::MutedText, scheme));
    painter.setFont(viewport.font);
    painter.drawText(viewport.area, Qt::AlignCenter | Qt::TextWordWrap,
                     !source_.run || source_.run->depth < Depth::Full ? "Reading the run…"
                     : narrowed ? "Nothing is in the time range and matches the filter."
                                : "Bars appear here once the first task arrives.");
    return image;
}

std::optional<Range> clampedTo(Range range, Range all) {
    if (range.length() >= all.length() * (1 - 1e-9)) {
        return std::nullopt;
    }
    const double from = std::clamp(range.from, all.from, all.to - range.length());
    return Range{from, from + range.length()};
}

} // namespace signalbox::ui
