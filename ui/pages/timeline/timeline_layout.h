// What the Timeline shows, apart from its widget, so that a large run can be laid out and drawn on another thread.
#pragma once

#include "ui/figures/timeline/forecast_times.h"
#include "ui/figures/timeline/timeline_picture.h"

#include <QImage>

namespace signalbox::ui {

/// What the lanes are made from.
struct TimelineSource {
    SnapshotPtr run;
    SnapshotPtr overlay;
    LaneKind laneKind = LaneKind::ByNode;
    std::optional<TimeRange> range;
    TaskSelection filter;

    bool operator==(const TimelineSource&) const = default;
    /// Whether laying it out or drawing it would hold up the window.
    [[nodiscard]] bool isLarge() const;
};

/// What part of a layout is in view, and how it is drawn.
struct TimelineViewport {
    QRect area;
    QFont font;
    std::optional<Range> times; ///< Nothing follows the run as it grows.
    std::optional<Range> rows;
    bool current = false; ///< See TimelinePicture::Options.
};

/// It never changes, so any thread may read it.
class TimelineLayout {
public:
    TimelineLayout() = default;
    /// It builds on what still holds of `before`, which is blank or of the same run.
    TimelineLayout(TimelineSource source, const TimelineLayout& before);

    [[nodiscard]] const TimelineSource& source() const { return source_; }
    [[nodiscard]] const Lanes& lanes() const { return lanes_; }
    [[nodiscard]] bool hasLanes() const;

    // These need a run.
    /// The seconds that can be brought into view.
    [[nodiscard]] Range allTimes() const;
    /// The seconds in view until the user zooms or pans.
    [[nodiscard]] Range homeTimes() const;
    /// It refers to the layout.
    [[nodiscard]] TimelinePicture pictureIn(const TimelineViewport& viewport) const;

    /// Makes `inks` forget what they know of `before` that may not hold for this.
    void update(BarInks& inks, const TimelineLayout& before) const;
    /// The whole card. `ratio` is of device pixels to logical ones.
    [[nodiscard]] QImage image(const TimelineViewport& viewport, BarInks& inks, Scheme scheme, double ratio) const;

private:
    TimelineSource source_;
    Lanes lanes_;
    ForecastTimes ahead_;
};

/// `range`, moved to lie within `all`. Nothing if it covers all.
std::optional<Range> clampedTo(Range range, Range all);

} // namespace signalbox::ui
