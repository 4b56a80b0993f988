#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::formats {

constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool allDigits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, isDigit);
}

/// Without blanks at either end, the no-break and zero-width ones of web pages included.
std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
/// Lower-case letters and digits alone, so that "Time Limit", "time_limit" and "timeLimit" are one name.
std::string keyOf(std::string_view name);
/// The trimmed parts between any of the separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// The text that `textOf` gives for each item.
template <typename TextOf = std::identity>
std::vector<std::string> textsOf(const auto& items, TextOf textOf = {}) {
    std::vector<std::string> texts;
    std::ranges::for_each(items, [&](const auto& item) { texts.emplace_back(std::invoke(textOf, item)); });
    return texts;
}

/// True if the word is among the blank-separated `words`.
bool isOneOf(std::string_view word, std::string_view words);
void replaceAll(std::string& text, std::string_view from, std::string_view to);
/// The text as one cell of a CSV file: in quotes if it holds a comma, a quote or a line break.
std::string csvCell(std::string_view text, bool alwaysQuote = false);

/// A user's text for a message: in quotes, shortened, and without control characters.
std::string shown(std::string_view text);
/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

/// Reads up to 15 digits with at most one point, which is nearly every number in a trace. The result is correctly
/// rounded, since both the digits and the power of ten are exact doubles.
inline std::optional<double> quickNumber(std::string_view text) {
    static constexpr std::array<double, 15> powers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    if (text.empty() || text.size() > powers.size() || !isDigit(text.front())) {
        return std::nullopt;
    }
    std::int64_t digits = 0;
    std::size_t point = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (isDigit(text[i])) {
            digits = digits * 10 + (text[i] - '0');
        } else if (text[i] == '.' && point == 0) {
            point = i;
        } else {
            return std::nullopt;
        }
    }
    return point == 0 ? static_cast<double>(digits) : static_cast<double>(digits) / powers[text.size() - point - 1];
}

} // namespace signalbox::formats
