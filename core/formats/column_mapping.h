#pragma once

#include <map>
#include <string>

namespace signalbox {

/// Where one field of a task comes from in a table that has column names of its own.
struct ColumnSource {
    std::string column; ///< A heading, or "#3" for the third column. Empty means that the field has no column.
    std::string unit;   ///< Of bare numbers ("ms", "GiB"), or the order of a date ("dmy"). Empty means the usual one.

    bool operator==(const ColumnSource&) const = default;
};

/// By task field, such as "arrival". A field that is not here is read from the column of its own name.
using ColumnMapping = std::map<std::string, ColumnSource, std::less<>>;

} // namespace signalbox
