#pragma once

// Where the timeline's lanes and bars lie, in pixels. Nothing here paints or knows a widget.

#include "core/analysis/snapshot.h"
#include "ui/figures/charts/scale.h"

namespace signalbox::ui {

enum class LaneKind : std::uint8_t {
    ByNode, ///< A lane for each node, with a row for each attempt that it ran at the same time.
    ByTask, ///< A lane for each task, in input order.
};

/// The lanes from top to bottom, measured in rows.
class Lanes {
public:
    Lanes() = default;
    /// Leaves room for the rows of all the runs, so that they can share one picture. Null ones are skipped.
    Lanes(LaneKind laneKind, std::span<const Snapshot* const> runs);

    [[nodiscard]] LaneKind laneKind() const { return laneKind_; }
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] double rows() const { return top(count_); }
    [[nodiscard]] double top(std::size_t lane) const { return tops_.empty() ? static_cast<double>(lane) : tops_[lane]; }
    /// How many bars can lie above one another in the lane.
    [[nodiscard]] std::size_t tracks(std::size_t lane) const { return tracks_.empty() ? 1 : tracks_[lane]; }
    /// count() if the row is below the last.
    [[nodiscard]] std::size_t laneAt(double row) const;

private:
    LaneKind laneKind_ = LaneKind::ByNode;
    std::size_t count_ = 0;
    std::vector<double> tops_;
    std::vector<std::size_t> tracks_;
};

/// One line of bars on the screen.
struct Strip {
    std::size_t lane = 0;
    std::size_t track = 0;
    double top = 0;
    double bottom = 0;
    bool sampled = false; ///< It stands for neighbours too thin to draw.
};

/// Strips are never thinner than this, so their number follows the height in pixels.
inline constexpr double thinnestStrip = 3;

/// The strips in view, from the top. `y` takes rows to pixels.
std::vector<Strip> stripsOf(const Lanes& lanes, const Scale& y);

/// The time for which an attempt held resources, or a run of those too short to draw apart.
struct Bar {
    double left = 0;
    double right = 0;
    AttemptIndex attempt;    ///< The first, if it stands for several.
    std::uint32_t count = 1; ///< Of attempts.
};

/// Bars narrower than this fold together, so their number follows the width in pixels.
inline constexpr double narrowestBar = 4;

/// Appends the strip's bars that `x` has in view, from the left, as they were at `until`.
void collectBars(const Snapshot& run, LaneKind laneKind, const Strip& strip, const Scale& x, Time until,
                 std::vector<Bar>& bars);

} // namespace signalbox::ui
