#pragma once

// Quantities as people write them. A parser gives nothing for text that is malformed, not finite or out of range;
// only parseNumber accepts a negative value.

#include "core/model/units.h"

#include <optional>
#include <string>
#include <string_view>

namespace signalbox {

std::optional<double> parseNumber(std::string_view text);
/// true, yes, on, 1 and their opposites, in any case.
std::optional<bool> parseFlag(std::string_view text);
/// Bare seconds, "1.5h", "20ms", "1h 2m 3s", "2:03" (minutes and seconds), "1:02:03" or "1-02:03:04".
std::optional<Duration> parseDuration(std::string_view text);
/// K, M, G, T and P, with or without B or iB, are powers of 1024. A bare number counts `bareUnit`s.
std::optional<Bytes> parseBytes(std::string_view text, Bytes bareUnit);
/// Decimal: "10Gbit/s", "30Mbps", or "100MB/s" in bytes. A bare number is bits a second.
std::optional<BitRate> parseBitRate(std::string_view text);

/// For people, in at most two units: "250 ms", "4.5 s", "3 min 20 s", "2 d 4 h".
std::string formatDuration(Duration duration);
/// For people: "512 MiB", "1.5 GiB".
std::string formatBytes(Bytes bytes);
/// For people: "30 Mbit/s".
std::string formatBitRate(BitRate rate);

} // namespace signalbox
