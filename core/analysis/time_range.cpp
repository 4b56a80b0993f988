#include "core/analysis/time_range.h"

#include "core/analysis/sentences.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

absl::CivilDay dayAt(Time time, const Calendar& calendar) {
    return absl::CivilDay(calendar.civil(time));
}

/// Some zones skip midnight when their clocks change, so a day need not begin at 00:00.
bool beginsDay(Time time, const Calendar& calendar) {
    return calendar.timeOf(dayAt(time, calendar)) == time;
}

Time parseRangeEnd(std::string_view text, const Calendar* calendar) {
    if (calendar != nullptr) {
        if (const std::optional<Time> time = calendar->parse(text)) {
            return *time;
        }
        throw InputError(fmt::format("'{}' is not a date", text), "Write it as 2026-03-01 or 2026-03-01 14:30.");
    }
    if (const std::optional<Duration> offset = parseDuration(text)) {
        return Time(*offset);
    }
    throw InputError(fmt::format("'{}' is not a time in the run, which has no dates", text),
                     "Count from the run's start, as in 90min, 1:30:00 or 2d 4h.");
}

std::string rangeEndText(Time time, const Calendar* calendar) {
    if (calendar == nullptr) {
        return formatClock(time);
    }
    return calendar->text(time, calendar->civil(time).second() == 0 ? "%-d %b %Y %H:%M" : "%-d %b %Y %H:%M:%S");
}

} // namespace

TimeRange parseTimeRange(std::string_view from, std::string_view to, const Calendar* calendar) {
    TimeRange range;
    if (!from.empty()) {
        range.from = parseRangeEnd(from, calendar);
    }
    if (!to.empty()) {
        range.to = parseRangeEnd(to, calendar);
        if (calendar != nullptr && !to.contains(':')) {
            range.to = calendar->timeOf(dayAt(range.to, *calendar) + 1);
        }
    }
    if (range.to <= range.from) {
        throw InputError(fmt::format("the range ends at {}, which is not after it begins", to),
                         "Give the earlier time first.");
    }
    return range;
}

std::string rangeText(const TimeRange& range, const Calendar* calendar) {
    const bool fromStart = range.from == TimeRange().from;
    if (range.to == never) {
        return fromStart ? "the whole run" : fmt::format("from {}", rangeEndText(range.from, calendar));
    }
    if (fromStart) {
        return fmt::format("until {}", rangeEndText(range.to, calendar));
    }
    const std::string first = rangeEndText(range.from, calendar);
    const std::string second = rangeEndText(range.to, calendar);
    if (calendar == nullptr) {
        return fmt::format("{} to {}", first, second);
    }
    const Time last = range.to - Duration(1);
    const bool oneDay = dayAt(range.from, *calendar) == dayAt(last, *calendar);
    if (beginsDay(range.from, *calendar) && beginsDay(range.to, *calendar)) {
        const auto day = [&](Time time) { return calendar->text(time, "%a %-d %b %Y"); };
        return oneDay ? day(last) : fmt::format("{} to {}", day(range.from), day(last));
    }
    return fmt::format("{} to {}", first, oneDay ? second.substr(second.rfind(' ') + 1) : second);
}

std::string zoneText(const Calendar& calendar) {
    return calendar.zoneName().empty() ? "the log's local time" : calendar.zoneName();
}

TimeRange roundedRange(Time from, Time to, const Calendar* calendar) {
    using namespace std::chrono_literals;
    constexpr int leastSteps = 50;
    const Time midnight = calendar != nullptr ? calendar->timeOf(dayAt(from, *calendar)) : Time();
    for (const Duration step : std::initializer_list<Duration>{1h, 1min, 1s}) {
        if (to - from >= leastSteps * step) {
            return {from - (from - midnight) % step, to + (step - (to - midnight) % step) % step};
        }
    }
    return {from, std::max(to, from + Duration(1))};
}

TimeRange shifted(const TimeRange& range, int steps, const Calendar* calendar) {
    if (calendar != nullptr && beginsDay(range.from, *calendar) && beginsDay(range.to, *calendar)) {
        const absl::CivilDay first = dayAt(range.from, *calendar);
        const absl::CivilDay end = dayAt(range.to, *calendar);
        const absl::civil_diff_t days = (end - first) * steps;
        return {calendar->timeOf(first + days), calendar->timeOf(end + days)};
    }
    const Duration by = (range.to - range.from) * steps;
    return {range.from + by, range.to + by};
}

} // namespace signalbox
