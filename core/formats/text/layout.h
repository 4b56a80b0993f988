#pragma once

#include "core/formats/text/records.h"

namespace signalbox::formats {

/// Where a table is in a text, and how it is written.
struct TableLayout {
    Dialect dialect;
    std::size_t headerLine = 0;        ///< Rows begin after the record on this line; 0 if they begin at the top.
    std::vector<std::string> headings; ///< "#1", "#2" and so on for a table without a header.
    std::size_t knownHeadings = 0;

    /// True if it has all of these blank-separated headings, given as keyOf() spells them.
    [[nodiscard]] bool has(std::string_view keys) const;
};

using HeadingTest = std::function<bool(std::string_view heading)>;

/// Finds the separator and the header, below any titles and comments: the row with the most known headings, or failing
/// that the top of the first block of even rows that hold numbers. None if the text does not seem to be a table.
std::optional<TableLayout> findLayout(const Source& source, const HeadingTest& isKnown);

/// A heading such as "Run time (ms)" or "memory_gb", taken apart.
struct HeadingWithUnit {
    std::string key;
    std::string unit;
};

/// None if its last word is not a unit of time or size.
std::optional<HeadingWithUnit> splitUnit(std::string_view heading);

} // namespace signalbox::formats
