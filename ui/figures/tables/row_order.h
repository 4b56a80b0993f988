#pragma once

// Sorting and filtering of a snapshot's records, apart from any widget, for a background thread.

#include "core/analysis/snapshot.h"

#include <atomic>

namespace signalbox::ui {

/// What a column sorts by: a number, which is NaN where there is none, or a name. With neither, it is the records' own
/// order. A name must be stored in the snapshot or statically, since names are grouped by their address.
struct SortKey {
    std::function<double(const Snapshot&, std::size_t record)> number;
    std::string_view (*name)(const Snapshot&, std::size_t record) = nullptr;
    /// Slower than `name`, for text that is not stored in that way.
    std::function<std::string(const Snapshot&, std::size_t record)> text;

    explicit operator bool() const { return number != nullptr || name != nullptr || text != nullptr; }
};

using RecordTest = std::function<bool(std::size_t record)>;
/// Prepares the test for one snapshot, which outlives it.
using RecordFilter = std::function<RecordTest(const Snapshot&)>;

struct TableQuery {
    RecordFilter filter; ///< Empty keeps all.
    SortKey key;
    bool descending = false;

    /// Whether each record's row is its own number.
    [[nodiscard]] bool trivial() const { return !filter && !key && !descending; }
};

struct RowOrder {
    static constexpr std::uint32_t hidden = std::numeric_limits<std::uint32_t>::max();

    std::vector<std::uint32_t> records; ///< By row.
    std::vector<std::uint32_t> rows;    ///< By record.
};

/// Ties keep the records' order, and records without a value come last in both directions. The result means nothing
/// once `cancelled` is set.
RowOrder orderRows(const Snapshot& snapshot, std::size_t count, const TableQuery& query,
                   const std::atomic<bool>& cancelled);

} // namespace signalbox::ui
