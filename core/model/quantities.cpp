#include "core/model/quantities.h"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <charconv>

namespace signalbox {
namespace {

std::string_view withoutBlanks(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t");
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

std::string lowerCase(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return result;
}

/// Removes a finite number from the front of the text.
std::optional<double> takeNumber(std::string_view& text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || !std::isfinite(value)) {
        return std::nullopt;
    }
    text = withoutBlanks(text.substr(static_cast<std::size_t>(end - text.data())));
    return value;
}

std::optional<double> secondsPerUnit(std::string_view unit) {
    static constexpr std::array<std::pair<std::string_view, double>, 7> units{{
        {" us ", 1e-6},
        {" ms msec ", 1e-3},
        {" s sec secs second seconds ", 1},
        {" m min mins minute minutes ", 60},
        {" h hr hrs hour hours ", 3600},
        {" d day days ", 86400},
        {" w week weeks ", 604800},
    }};
    const std::string word = fmt::format(" {} ", lowerCase(unit));
    const auto* found = std::ranges::find_if(units, [&](const auto& entry) { return entry.first.contains(word); });
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> secondsFromUnits(std::string_view text) {
    double total = 0;
    for (bool first = true; first || !text.empty(); first = false) {
        const std::optional<double> count = takeNumber(text);
        if (!count || *count < 0) {
            return std::nullopt;
        }
        if (first && text.empty()) {
            return count;
        }
        const std::string_view unit = text.substr(0, text.find_first_of(" 0123456789."));
        const std::optional<double> scale = secondsPerUnit(unit);
        if (!scale) {
            return std::nullopt;
        }
        total += *count * *scale;
        text = withoutBlanks(text.substr(unit.size()));
    }
    return total;
}

/// Slurm's spellings: M:S, H:M:S, D-H:M and D-H:M:S.
std::optional<double> secondsFromClock(std::string_view text) {
    double days = 0;
    const std::size_t dash = text.find('-');
    if (dash != std::string_view::npos) {
        days = parseNumber(text.substr(0, dash)).value_or(-1);
        text.remove_prefix(dash + 1);
    }
    double seconds = 0;
    int fields = 0;
    for (bool more = true; more; ++fields) {
        const std::size_t colon = text.find(':');
        const double field = parseNumber(text.substr(0, colon)).value_or(-1);
        if (field < 0 || (fields > 0 && field >= 60)) {
            return std::nullopt;
        }
        seconds = seconds * 60 + field;
        more = colon != std::string_view::npos;
        text.remove_prefix(more ? colon + 1 : text.size());
    }
    if (days < 0 || fields > 3) {
        return std::nullopt;
    }
    return days * 86400 + seconds * (dash != std::string_view::npos && fields == 2 ? 60 : 1);
}

/// Removes a K, M, G, T or P from the front of a lower-case unit, and returns its factor.
double takePrefix(std::string_view& unit, double base) {
    const std::size_t power = unit.empty() ? std::string_view::npos : std::string_view("kmgtp").find(unit.front());
    if (power == std::string_view::npos) {
        return 1;
    }
    unit.remove_prefix(1);
    return std::pow(base, static_cast<double>(power + 1));
}

template <typename Quantity>
std::optional<Quantity> inRange(double value) {
    return value >= 0 && value < Quantity::unlimited().value() / 2 ? std::optional(Quantity::atMost(value))
                                                                   : std::nullopt;
}

std::string scaled(double value, double base, std::initializer_list<std::string_view> units) {
    const auto* unit = units.begin();
    for (; std::abs(value) >= base && unit + 1 != units.end(); ++unit) {
        value /= base;
    }
    return fmt::format("{:g} {}", std::abs(value) < 100 ? std::round(value * 10) / 10 : std::round(value), *unit);
}

} // namespace

std::optional<double> parseNumber(std::string_view text) {
    text = withoutBlanks(text);
    const std::optional<double> value = takeNumber(text);
    return text.empty() ? value : std::nullopt;
}

std::optional<bool> parseFlag(std::string_view text) {
    const std::string word = lowerCase(withoutBlanks(text));
    if (word == "true" || word == "yes" || word == "on" || word == "1") {
        return true;
    }
    if (word == "false" || word == "no" || word == "off" || word == "0") {
        return false;
    }
    return std::nullopt;
}

std::optional<Duration> parseDuration(std::string_view text) {
    // A thousand years: far beyond any trace, and far enough below `forever` that sums of such times stay below it.
    constexpr double longest = 3.2e10;
    text = withoutBlanks(text);
    const std::optional<double> seconds = text.contains(':') ? secondsFromClock(text) : secondsFromUnits(text);
    return seconds && *seconds <= longest ? std::optional(fromSeconds(*seconds)) : std::nullopt;
}

std::optional<Bytes> parseBytes(std::string_view text, Bytes bareUnit) {
    text = withoutBlanks(text);
    const std::optional<double> count = takeNumber(text);
    if (!count) {
        return std::nullopt;
    }
    if (text.empty()) {
        return inRange<Bytes>(*count * bareUnit.value());
    }
    const std::string lower = lowerCase(text);
    std::string_view unit = lower;
    const double factor = takePrefix(unit, 1024);
    const bool known = unit == "b" || unit == "bytes" || (factor > 1 && (unit.empty() || unit == "ib" || unit == "i"));
    return known ? inRange<Bytes>(*count * factor) : std::nullopt;
}

std::optional<BitRate> parseBitRate(std::string_view text) {
    text = withoutBlanks(text);
    const std::optional<double> count = takeNumber(text);
    if (!count) {
        return std::nullopt;
    }
    const std::string lower = lowerCase(text);
    std::string_view unit = lower;
    const bool binary = unit.ends_with("ib/s");
    const double factor = takePrefix(unit, binary ? 1024 : 1000);
    if (text.ends_with("B/s") && (unit == "b/s" || unit == "ib/s")) {
        return inRange<BitRate>(*count * factor * 8);
    }
    const bool known = unit.empty() || unit == "bit" || unit == "bit/s" || unit == "bps" || unit == "b/s";
    return known ? inRange<BitRate>(*count * factor) : std::nullopt;
}

std::string formatDuration(Duration duration) {
    if (duration < Duration{}) {
        return fmt::format("-{}", formatDuration(-duration));
    }
    const double seconds = toSeconds(duration);
    if (seconds > 0 && seconds < 0.9995) {
        return fmt::format("{:.3g} ms", seconds * 1000);
    }
    if (seconds < 59.5) {
        return fmt::format("{:g} s", seconds < 10 ? std::round(seconds * 10) / 10 : std::round(seconds));
    }
    const auto inTwoUnits = [&](double smallSeconds, long long perLarge, const char* large, const char* small) {
        const long long count = std::llround(seconds / smallSeconds);
        return count % perLarge == 0 ? fmt::format("{} {}", count / perLarge, large)
                                     : fmt::format("{} {} {} {}", count / perLarge, large, count % perLarge, small);
    };
    if (seconds < 3599.5) {
        return inTwoUnits(1, 60, "min", "s");
    }
    return seconds < 86370 ? inTwoUnits(60, 60, "h", "min") : inTwoUnits(3600, 24, "d", "h");
}

std::string formatBytes(Bytes bytes) {
    return bytes.isUnlimited() ? "unlimited" : scaled(bytes.value(), 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
}

std::string formatBitRate(BitRate rate) {
    return rate.isUnlimited() ? "unlimited"
                              : scaled(rate.value(), 1000, {"bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s"});
}

} // namespace signalbox
