#pragma once

#include "core/model/units.h"

#include <optional>
#include <string_view>

namespace signalbox::formats {

/// How to read a date such as 01/02/2024.
enum class DateOrder : std::uint8_t { DayFirst, MonthFirst };

struct Date {
    Duration since1970{}; ///< As if it were in UTC, where it names no zone.
    bool zoned = false;
};

/// As parseDate(), and tells whether the text names its zone.
std::optional<Date> parseZonedDate(std::string_view text, DateOrder order = DateOrder::DayFirst);

/// The time since 1970 of a date with an optional time and zone; without a zone it is taken as UTC. It reads ISO 8601,
/// 2024/02/01, 01.02.2024, 1/2/24 3:04 PM, "1 Feb 2024", "Feb 1, 2024" and the output of `date`.
std::optional<Duration> parseDate(std::string_view text, DateOrder order = DateOrder::DayFirst);

/// True if the text has the shape whose meaning depends on a DateOrder.
bool needsDateOrder(std::string_view text);

} // namespace signalbox::formats
