#include "core/formats/text/dates.h"

#include "core/formats/text/strings.h"

#include <QRegularExpression>

#include <absl/container/flat_hash_map.h>
#include <absl/time/time.h>

#include <charconv>

namespace signalbox::formats {
namespace {

/// What a date means without its time of day: midnight in its zone, as the time since 1970.
struct Midnight {
    std::optional<Date> dayFirst;
    std::optional<Date> monthFirst;
    bool needsOrder = false;
};

/// Reduces the many spellings of a day and a zone to those that parseMidnight() lists.
QString withPlainSpelling(QString day) {
    using Pattern = QRegularExpression;
    static const std::array<std::pair<Pattern, QString>, 7> rewrites{{
        {Pattern("(?<![a-z])(t|z|utc|gmt)(?![a-z])|[,_]"), " "},
        {Pattern("[-/. ]*([a-z]{3})[a-z]*[-/. ]*"), "\\1"}, // "1. February 2024" to "1feb2024"
        {Pattern("[/.]"), "-"},
        {Pattern(R"(^([a-z]+\d\d?)[ -]+(?=\d+ *($|[+-])))"), "\\1-"}, // "feb1 2024" to "feb1-2024"
        {Pattern(R"(^(\d\d?[ -]+\d\d?- *|\d\d?[a-z]+|[a-z]+\d\d?-)(?=[0-6]\d\b)\K)"), "20"}, // The century.
        {Pattern(R"(^(\d\d?[ -]+\d\d?- *|\d\d?[a-z]+|[a-z]+\d\d?-)(?=[7-9]\d\b)\K)"), "19"},
        {Pattern(R"((\+| -)\K(?=\d\b))"), "0"}, // The zone "+1" to "+01"
    }};
    for (const auto& [pattern, replacement] : rewrites) {
        day.replace(pattern, replacement);
    }
    return day;
}

std::optional<Date> parseMidnight(const std::string& day, const char* numericFormat, bool namesUtc) {
    // The last is that of `date`, which puts the year after the zone.
    for (const std::string format : {"%Y-%m-%d", numericFormat, "%Y%b%d", "%d%b%Y", "%b%d-%Y", "%b%d %Ez %Y"}) {
        for (const char* zone : {"", " %Ez"}) {
            absl::Time time;
            if (absl::ParseTime(format + zone, day, absl::UTCTimeZone(), &time, nullptr)) {
                // A day's length either way is for the zone.
                const absl::CivilDay civil = absl::ToCivilDay(time, absl::UTCTimeZone());
                if (civil >= absl::CivilDay(1899, 12, 31) && civil <= absl::CivilDay(2900, 12, 31)) {
                    return Date{std::chrono::seconds(absl::ToUnixSeconds(time)),
                                namesUtc || (format + zone).contains("%Ez")};
                }
            }
        }
    }
    return std::nullopt;
}

/// A log has millions of dates on few days, and absl::ParseTime takes as long as a whole row. So each spelling of a day
/// is parsed once.
Midnight midnightOf(const std::string& day) {
    constexpr std::size_t mostCached = 50'000;
    thread_local absl::flat_hash_map<std::string, Midnight> cache;
    if (const auto found = cache.find(day); found != cache.end()) {
        return found->second;
    }
    if (cache.size() == mostCached) {
        cache.clear();
    }
    static const QRegularExpression weekday("^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[, ]*");
    static const QRegularExpression eitherOrder(R"(^\d\d?[-/ ]+\d\d?[-/.])"); // With dots, the day is always first.
    static const QRegularExpression utc("(?<![a-z])(z|utc|gmt)(?![a-z])");
    const QString spelled = QString::fromStdString(lower(day)).remove(weekday);
    const std::string plain = withPlainSpelling(spelled).toStdString();
    const bool needsOrder = spelled.contains(eitherOrder);
    const bool namesUtc = spelled.contains(utc);
    const std::optional<Date> dayFirst = parseMidnight(plain, "%d- %m- %Y", namesUtc);
    return cache[day] = {dayFirst, needsOrder ? parseMidnight(plain, "%m- %d- %Y", namesUtc) : dayFirst, needsOrder};
}

/// Removes "15:04", "15:04:05.25" or "3:04 PM" from the front of the text.
std::optional<Duration> takeTimeOfDay(std::string_view& text) {
    const auto takeMark = [&](std::string_view marks) {
        const bool found = !text.empty() && marks.contains(text.front());
        text.remove_prefix(found ? 1 : 0);
        return found;
    };
    const auto takeField = [&] { // One or two digits. Without any it is out of range.
        unsigned value = 100;
        const std::string_view digits = text.substr(0, 2);
        const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr;
        text = {end, text.end()};
        return value;
    };
    unsigned hour = takeField();
    takeMark(":");
    const unsigned minute = takeField();
    const unsigned second = takeMark(":") ? takeField() : 0;
    Duration fraction{};
    if (takeMark(".,")) {
        for (int micros = 100'000; !text.empty() && isDigit(text.front()); micros /= 10, text.remove_prefix(1)) {
            fraction += Duration((text.front() - '0') * micros);
        }
    }
    text = trim(text);
    if (const std::string half = text.size() < 2 ? "" : lower(text.substr(0, 2)); half == "am" || half == "pm") {
        text.remove_prefix(half.size());
        hour = hour > 12 ? 100 : hour % 12 + (half == "pm" ? 12 : 0);
    }
    if (hour > 24 || minute > 59 || second > 60) {
        return std::nullopt;
    }
    return std::chrono::seconds(hour * 3600 + minute * 60 + second) + fraction;
}

/// ISO 8601's "20240201T150405" as "2024-02-01T15:04:05".
std::string withSeparators(std::string_view compact) {
    std::string text(compact);
    for (const std::size_t at : {4U, 7U, 13U, 16U}) {
        if (at < text.size() && isDigit(text[at])) {
            text.insert(at, 1, at < 10 ? '-' : ':');
        }
    }
    return text;
}

/// The day, and the time of day if that is valid.
std::pair<Midnight, std::optional<Duration>> readDate(std::string_view text) {
    constexpr std::size_t shortest = 6;
    constexpr std::size_t longest = 64;
    if (text.size() < shortest || text.size() > longest) {
        return {};
    }
    if (text.size() > 8 && text[8] == 'T' && allDigits(text.substr(0, 8))) {
        return readDate(withSeparators(text));
    }
    // The time of day has the first colon, unless that is in a zone such as +01:00.
    const std::size_t colon = text.find(':');
    std::size_t clock = std::min(colon, text.size());
    while (clock > 0 && colon - clock < 2 && isDigit(text[clock - 1])) {
        --clock;
    }
    const bool hasClock = clock > 0 && clock < text.size() && text[clock - 1] != '+' && text[clock - 1] != '-';
    std::string day(hasClock ? text.substr(0, clock) : text);
    // Numbers and durations stop here: a day has a month's name or two separators before its last digit.
    const auto lastDigit = std::find_if(day.rbegin(), day.rend(), isDigit);
    if (std::count_if(lastDigit, day.rend(), [](char c) { return isLetter(c) || c == '-' || c == '/' || c == '.'; }) <
        2) {
        return {};
    }
    text.remove_prefix(day.size());
    const std::optional<Duration> timeOfDay = hasClock ? takeTimeOfDay(text) : Duration{};
    return {midnightOf(day.append(" ").append(text)), timeOfDay};
}

} // namespace

std::optional<Date> parseZonedDate(std::string_view text, DateOrder order) {
    const auto [day, timeOfDay] = readDate(text);
    const std::optional<Date> midnight = order == DateOrder::DayFirst ? day.dayFirst : day.monthFirst;
    return midnight && timeOfDay ? std::optional(Date{midnight->since1970 + *timeOfDay, midnight->zoned})
                                 : std::nullopt;
}

std::optional<Duration> parseDate(std::string_view text, DateOrder order) {
    return parseZonedDate(text, order).transform([](const Date& date) { return date.since1970; });
}

bool needsDateOrder(std::string_view text) {
    const bool yearFirst = allDigits(text.substr(0, 4));
    return !yearFirst && readDate(text).first.needsOrder;
}

} // namespace signalbox::formats
