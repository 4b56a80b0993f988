#pragma once

// Numbers as spreadsheets in any country write them: "1,5", "1.234,5", "1 234", "1,234.5".

#include <cstdint>
#include <string>
#include <string_view>

namespace signalbox::formats {

/// What the number at the front of a cell shows about its decimal mark.
enum class DecimalMark : std::uint8_t {
    None, ///< It has no mark, or is no number.
    Point,
    Comma,
    Unclear, ///< One mark and three digits, as in 1,234.
};

DecimalMark decimalMarkOf(std::string_view cell);

/// The cell with its leading number rewritten with a decimal point and no grouping, and any unit left after it. A cell
/// whose digits are not grouped in threes comes back as it is.
std::string withPlainNumber(std::string_view cell, bool decimalComma);

/// With the full-width digits and point of East Asian keyboards made plain.
std::string withAsciiDigits(std::string_view cell);

} // namespace signalbox::formats
