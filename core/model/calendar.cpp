#include "core/model/calendar.h"

#include <fmt/format.h>

namespace signalbox {

absl::TimeZone timeZoneNamed(std::string_view name) {
    absl::TimeZone zone = absl::LocalTimeZone();
    // Abseil would take a path for the name of a zone's file.
    const bool isPath = name.starts_with('/') || name.contains("..") || name.contains(':');
    if (name != "local" && (isPath || !absl::LoadTimeZone(std::string(name), &zone))) {
        throw InputError(fmt::format("there is no time zone named '{}'", name),
                         "Give a name such as Europe/Berlin, America/New_York or UTC.");
    }
    return zone;
}

Calendar::Calendar(const CalendarOrigin& origin, std::string_view zone)
    : origin_(absl::FromUnixMicros(origin.since1970.count())) {
    if (origin.zoneless) {
        return;
    }
    zoneName_ = !zone.empty() ? zone : !origin.zone.empty() ? std::string_view(origin.zone) : "local";
    zone_ = timeZoneNamed(zoneName_);
    if (zoneName_ == "local") {
        zoneName_ = text(Time(), "%Z");
    }
}

absl::Time Calendar::absolute(Time time) const {
    return origin_ + absl::Microseconds(time.time_since_epoch().count());
}

Time Calendar::timeOf(absl::Time time) const {
    return Time(std::clamp(Duration(absl::ToInt64Microseconds(time - origin_)), -forever, forever));
}

std::string Calendar::text(Time time, std::string_view format) const {
    return absl::FormatTime(std::string(format), absolute(time), zone_);
}

std::optional<Time> Calendar::parse(std::string_view text) const {
    for (const char* format :
         {"%E4Y-%m-%d", "%E4Y-%m-%dT%H:%M", "%E4Y-%m-%d %H:%M", "%E4Y-%m-%dT%H:%M:%S", "%E4Y-%m-%d %H:%M:%S"}) {
        if (absl::Time time; absl::ParseTime(format, std::string(text), zone_, &time, nullptr)) {
            return timeOf(time);
        }
    }
    return std::nullopt;
}

std::optional<Calendar> calendarOf(const Scenario& scenario) {
    if (!scenario.workload->origin) {
        return std::nullopt;
    }
    const auto zone = scenario.settings.find("time_zone");
    return Calendar(*scenario.workload->origin, zone == scenario.settings.end() ? "" : std::string_view(zone->second));
}

} // namespace signalbox
