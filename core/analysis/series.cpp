#include "core/analysis/series.h"

namespace signalbox {
namespace {

/// Merges each point into the one before it while together they span no more than `grain`.
std::vector<SeriesPoint> merged(const SharedVector<SeriesPoint>& points, std::size_t first, std::size_t end,
                                Duration grain) {
    std::vector<SeriesPoint> result;
    for (std::size_t index = first; index < end; ++index) {
        if (!result.empty() && points[index].to - result.back().from <= grain) {
            result.back().absorb(points[index]);
        } else {
            result.push_back(points[index]);
        }
    }
    return result;
}

} // namespace

void SeriesPoint::absorb(const SeriesPoint& next) {
    to = next.to;
    low = std::min(low, next.low);
    high = std::max(high, next.high);
    weight += next.weight;
    if (weight > 0) {
        mean += (next.mean - mean) * (next.weight / weight);
    }
}

void TimeSeries::add(const SeriesPoint& point) {
    if (!points_.empty() && point.to - points_.back().from <= grain_) {
        points_.edit(points_.size() - 1).absorb(point);
        return;
    }
    // Each pair of neighbours then spans more than the grain, which leaves room for at least a third as many again.
    if (points_.size() >= limit_) {
        const Duration span = points_.back().to - points_[0].from;
        grain_ = std::max(grain_, span / static_cast<std::int64_t>(std::max<std::size_t>(limit_ / 3, 1)) + Duration(1));
        const std::vector<SeriesPoint> fewer = merged(points_, 0, points_.size(), grain_);
        points_ = {};
        for (const SeriesPoint& kept : fewer) {
            points_.append(kept);
        }
    }
    points_.append(point);
}

std::vector<SeriesPoint> TimeSeries::thinned(Time from, Time to, std::size_t columns) const {
    const std::size_t first = points_.partitionPoint([&](const SeriesPoint& point) { return point.to < from; });
    const std::size_t end = points_.partitionPoint([&](const SeriesPoint& point) { return point.from <= to; }, first);
    return merged(points_, first, end, (to - from) / static_cast<std::int64_t>(std::max<std::size_t>(columns, 1)));
}

TimeSeries TimeSeries::between(Time from, Time to) const {
    TimeSeries part(limit_);
    for (SeriesPoint point : points_) {
        if (point.from < to && (point.to > from || point.from >= from)) {
            const double length = toSeconds(point.to - point.from);
            point.from = std::max(point.from, from);
            point.to = std::min(point.to, to);
            point.weight *= length > 0 ? toSeconds(point.to - point.from) / length : 1;
            part.add(point);
        }
    }
    return part;
}

SeriesPoint TimeSeries::overall() const {
    return empty() ? SeriesPoint{} : merged(points_, 0, points_.size(), Duration::max()).front();
}

TimeSeries LevelSeries::until(Time now) const {
    TimeSeries series = closed_;
    if (since_ < now || (since_ == now && series.empty())) {
        series.addLevel(since_, now, value_);
    }
    return series;
}

} // namespace signalbox
