#pragma once

#include "core/model/scenario.h"

#include <absl/time/time.h>

namespace signalbox {

/// Throws InputError unless it is an IANA name such as Europe/Berlin, "UTC", or "local" for this computer's zone.
absl::TimeZone timeZoneNamed(std::string_view name);

/// Turns the times of a run into dates, and back.
class Calendar {
public:
    /// `zone` is the setting `time_zone`. If it is empty, the log's own zone is used, else this computer's.
    Calendar(const CalendarOrigin& origin, std::string_view zone);

    [[nodiscard]] const absl::TimeZone& zone() const { return zone_; }
    /// Such as "Europe/Berlin". Empty for a log that gave no zone, whose times are shown as it wrote them.
    [[nodiscard]] const std::string& zoneName() const { return zoneName_; }

    [[nodiscard]] absl::CivilSecond civil(Time time) const { return absl::ToCivilSecond(absolute(time), zone_); }
    /// Of a local time that the clocks showed twice, the first.
    [[nodiscard]] Time timeOf(absl::CivilSecond civil) const { return timeOf(absl::FromCivil(civil, zone_)); }
    [[nodiscard]] Time timeOf(absl::Time time) const;
    [[nodiscard]] absl::Time absolute(Time time) const;

    /// `format` is strftime's.
    [[nodiscard]] std::string text(Time time, std::string_view format = "%Y-%m-%d %H:%M:%S") const;
    /// Reads 2026-03-01, 2026-03-01T14:30 and 2026-03-01 14:30:05. None if it is no such date.
    [[nodiscard]] std::optional<Time> parse(std::string_view text) const;

private:
    absl::Time origin_;
    absl::TimeZone zone_;
    std::string zoneName_;
};

/// None if the scenario's tasks have no dates.
std::optional<Calendar> calendarOf(const Scenario& scenario);

} // namespace signalbox
