#pragma once

#include "core/model/calendar.h"

namespace signalbox {

/// A stretch of a run's time. It includes `from`, and not `to`.
struct TimeRange {
    Time from{-forever};
    Time to = never;

    bool operator==(const TimeRange&) const = default;

    [[nodiscard]] bool contains(Time time) const { return time >= from && time < to; }
    /// Whether something that lasted from `begin` to `end` was under way at some time in it, if only for an instant.
    [[nodiscard]] bool meets(Time begin, Time end) const { return begin < to && (end > from || begin >= from); }
};

/// Reads dates if there is a calendar, and otherwise times on the run's axis, such as "90min" or "1-02:00:00". An empty
/// text leaves that end open, and a day without a time is included whole. Throws InputError.
TimeRange parseTimeRange(std::string_view from, std::string_view to, const Calendar* calendar);

/// "Fri 30 Dec 2016", "30 Dec 2016 06:00 to 09:30", "from 2 Jan 2017"; without a calendar, "00:10:00 to 00:20:00".
std::string rangeText(const TimeRange& range, const Calendar* calendar);

/// The zone's name, or what to say of a log that names none.
std::string zoneText(const Calendar& calendar);

/// A range picked by pointing: widened to whole hours, minutes or seconds, whichever hardly changes its length.
TimeRange roundedRange(Time from, Time to, const Calendar* calendar);

/// The range of the same length that comes next, or with a negative `steps` before. Whole days stay whole days when the
/// clocks change. Both ends must be set.
TimeRange shifted(const TimeRange& range, int steps, const Calendar* calendar);

} // namespace signalbox
