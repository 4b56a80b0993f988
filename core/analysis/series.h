#pragma once

#include "core/model/shared_vector.h"
#include "core/model/units.h"

namespace signalbox {

/// What a figure did from `from` to `to`. For one unmerged step or sample, low, high and mean are equal.
struct SeriesPoint {
    Time from;
    Time to;
    double low = 0;
    double high = 0;
    double mean = 0;
    double weight = 0; ///< What the mean is over: seconds for a level, a count for samples.

    bool operator==(const SeriesPoint&) const = default;

    /// Merges a later point into this one.
    void absorb(const SeriesPoint& next);
};

/// A figure over time, in bounded memory. Every step or sample is a point until there are too many; then neighbours
/// merge, keeping their exact extremes and mean. Points are in order of time, and those of a level leave no gap.
class TimeSeries {
public:
    static constexpr std::size_t defaultLimit = 4096;

    TimeSeries() = default;
    explicit TimeSeries(std::size_t mostPoints) : limit_(mostPoints) {}

    void add(const SeriesPoint& point);
    void addLevel(Time from, Time to, double value) { add({from, to, value, value, value, toSeconds(to - from)}); }
    void addSample(Time at, double value) { add({at, at, value, value, value, 1}); }

    [[nodiscard]] const SharedVector<SeriesPoint>& points() const { return points_; }
    [[nodiscard]] bool empty() const { return points_.empty(); }
    /// The points that touch [from, to], merged so that no two neighbours fit within one of `columns` equal columns.
    [[nodiscard]] std::vector<SeriesPoint> thinned(Time from, Time to, std::size_t columns) const;
    /// The part from `from` until before `to`. A merged point that an end divides keeps its extremes and mean.
    [[nodiscard]] TimeSeries between(Time from, Time to) const;
    /// All of it as one point.
    [[nodiscard]] SeriesPoint overall() const;

private:
    SharedVector<SeriesPoint> points_;
    std::size_t limit_ = defaultLimit;
    Duration grain_{-1}; ///< The longest stretch that merging may produce.
};

/// A figure that holds its value until it is set again. A value that lasts no time is not recorded.
class LevelSeries {
public:
    LevelSeries() = default;
    explicit LevelSeries(std::size_t mostPoints) : closed_(mostPoints) {}

    void set(Time at, double value) {
        if (value != value_ || since_ == never) {
            if (at > since_) {
                closed_.addLevel(since_, at, value_);
            }
            since_ = at;
            value_ = value;
        }
    }

    [[nodiscard]] double value() const { return value_; }
    /// With the present value held until `now`. Empty if it was never set.
    [[nodiscard]] TimeSeries until(Time now) const;

private:
    TimeSeries closed_;
    Time since_ = never;
    double value_ = 0;
};

} // namespace signalbox
