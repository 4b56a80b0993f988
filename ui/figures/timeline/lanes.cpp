#include "ui/figures/timeline/lanes.h"

#include "core/analysis/allocated_at.h"

namespace signalbox::ui {
namespace {

/// The first span after `from` that ends later than `time`. It is usually near, so the search widens from there.
std::size_t firstEndingAfter(const Track& track, std::size_t from, Time time) {
    std::size_t reach = 1;
    while (from + reach < track.size() && track[from + reach].to <= time) {
        from += reach;
        reach *= 2;
    }
    std::size_t to = std::min(from + reach, track.size());
    while (from + 1 < to) {
        const std::size_t middle = from + (to - from) / 2;
        (track[middle].to <= time ? from : to) = middle;
    }
    return to;
}

std::size_t tasksUpToLastArrived(const Snapshot& run) {
    std::size_t count = run.tasks.size();
    while (count > 0 && run.tasks[count - 1].phase == TaskPhase::Future) {
        --count;
    }
    return count;
}

Bar barBetween(const Scale& x, Time from, Time to, AttemptIndex attempt) {
    return {x.clampedPixel(toSeconds(from)), x.clampedPixel(toSeconds(to)), attempt};
}

void collectTrack(const Snapshot& run, const Track& track, const Scale& x, Time until, std::vector<Bar>& bars) {
    const Time first = timeAt(x.values().from);
    const Time last = std::min(timeAt(x.values().to), until);
    const Duration fold = fromSeconds(x.value(narrowestBar) - x.value(0));
    std::size_t index = track.partitionPoint([&](const LaneSpan& span) { return span.to < first; });
    while (index < track.size() && track[index].from <= last) {
        const LaneSpan& span = track[index];
        // An attempt that goes on to be pending leaves a span of no length where it is sent.
        if (span.to == span.from && allocatedAt(run[span.attempt]) != span.from) {
            ++index;
            continue;
        }
        const std::size_t next =
            span.to - span.from >= fold ? index + 1 : firstEndingAfter(track, index, std::min(span.from + fold, last));
        bars.push_back(barBetween(x, span.from, std::min(track[next - 1].to, until), span.attempt));
        bars.back().count = static_cast<std::uint32_t>(next - index);
        index = next;
    }
}

void collectTask(const Snapshot& run, TaskId task, const Scale& x, Time until, std::vector<Bar>& bars) {
    const auto first = std::ssize(bars);
    for (AttemptIndex index = run[task].lastAttempt; index && index.index() < run.attempts.size();) {
        const AttemptRecord& attempt = run[index];
        const Time end = std::min(attempt.ended, until);
        if (allocatedAt(attempt) <= until && toSeconds(allocatedAt(attempt)) <= x.values().to &&
            toSeconds(end) >= x.values().from) {
            bars.push_back(barBetween(x, allocatedAt(attempt), end, index));
        }
        index = attempt.previous;
    }
    std::reverse(bars.begin() + first, bars.end());
}

} // namespace

Lanes::Lanes(LaneKind laneKind, std::span<const Snapshot* const> runs) : laneKind_(laneKind) {
    for (const Snapshot* run : runs) {
        if (run == nullptr) {
            continue;
        }
        count_ = std::max(count_, laneKind == LaneKind::ByTask ? tasksUpToLastArrived(*run) : run->nodes.size());
        if (laneKind == LaneKind::ByNode) {
            tracks_.resize(count_, 1);
            for (std::size_t node = 0; node < run->nodes.size(); ++node) {
                tracks_[node] = std::max(tracks_[node], run->nodes[node].tracks.size());
            }
        }
    }
    if (tracks_.empty()) {
        return;
    }
    // A small node keeps half the mean height, or it would vanish beside a wide one.
    double least = 0;
    for (const std::size_t tracks : tracks_) {
        least += static_cast<double>(tracks) / (2 * static_cast<double>(count_));
    }
    tops_.push_back(0);
    for (const std::size_t tracks : tracks_) {
        tops_.push_back(tops_.back() + std::max(static_cast<double>(tracks), least));
    }
}

std::size_t Lanes::laneAt(double row) const {
    row = std::max(row, 0.0);
    if (tops_.empty()) {
        return std::min(static_cast<std::size_t>(row), count_);
    }
    return static_cast<std::size_t>(std::ranges::upper_bound(tops_, row) - tops_.begin()) - 1;
}

std::vector<Strip> stripsOf(const Lanes& lanes, const Scale& y) {
    std::vector<Strip> strips;
    const double end = std::min(y.pixels().to, std::round(y.pixel(lanes.rows())));
    for (double at = y.pixels().from; at < end;) {
        // Edges are rounded to pixels, so the middle of the pixel says which track begins here.
        const double row = y.value(at + 0.5);
        const std::size_t lane = lanes.laneAt(row);
        if (lane == lanes.count()) {
            break;
        }
        const double pitch = (lanes.top(lane + 1) - lanes.top(lane)) / static_cast<double>(lanes.tracks(lane));
        const auto track =
            std::min(static_cast<std::size_t>(std::max(row - lanes.top(lane), 0.0) / pitch), lanes.tracks(lane) - 1);
        const double top = y.pixel(lanes.top(lane) + static_cast<double>(track) * pitch);
        const double bottom = y.pixel(lanes.top(lane) + static_cast<double>(track + 1) * pitch);
        const bool sampled = bottom - top < thinnestStrip;
        const double next = sampled ? at + thinnestStrip : std::max(std::round(bottom), at + 1);
        strips.push_back({lane, track, at, std::min(next, end), sampled});
        at = next;
    }
    return strips;
}

void collectBars(const Snapshot& run, LaneKind laneKind, const Strip& strip, const Scale& x, Time until,
                 std::vector<Bar>& bars) {
    until = std::min(until, run.now);
    if (laneKind == LaneKind::ByTask) {
        if (strip.lane < run.tasks.size()) {
            collectTask(run, TaskId(strip.lane), x, until, bars);
        }
    } else if (strip.lane < run.nodes.size() && strip.track < run.nodes[strip.lane].tracks.size()) {
        collectTrack(run, run.nodes[strip.lane].tracks[strip.track], x, until, bars);
    }
}

} // namespace signalbox::ui
