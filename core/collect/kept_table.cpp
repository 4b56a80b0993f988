#include "core/collect/kept_table.h"

#include "core/formats/text/strings.h"
#include "core/formats/traces/sacct_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::collect {
namespace {

using namespace formats;

/// Past the end if there is none.
std::size_t columnAmong(const std::vector<std::string>& headings, std::string_view keys) {
    for (const std::string_view key : split(keys, " ")) {
        if (const auto found = std::ranges::find(headings, key, keyOf); found != headings.end()) {
            return static_cast<std::size_t>(found - headings.begin());
        }
    }
    return SIZE_MAX;
}

/// Where a text has the columns that matter.
struct Columns {
    std::vector<std::size_t> key;
    std::vector<std::size_t> kept; ///< For each column of the table.
    std::size_t end = SIZE_MAX;
    bool asKept = false;
};

std::string_view cellAt(const Records& row, std::size_t column) {
    return column < row.cells().size() ? row.cells()[column] : std::string_view();
}

std::string lineOf(const Records& row, const Columns& columns) {
    const auto cell = [&](std::size_t column) { return cellAt(row, column); };
    std::string line = columns.asKept ? fmt::format("{}", fmt::join(row.cells(), "|"))
                                      : fmt::format("{}", fmt::join(textsOf(columns.kept, cell), "|"));
    std::ranges::replace(line, '\n', ' '); // A job's name may hold one.
    return line + '\n';
}

/// Numbers are padded, so that they sort as numbers do. A damaged row is its own key.
std::string keyOfRow(const Records& row, const Columns& columns) {
    std::string key;
    for (const std::size_t column : columns.key) {
        key += fmt::format("{:>20}|", column < row.cells().size() ? row.cells()[column] : row.raw());
    }
    return key;
}

} // namespace

std::vector<std::string> KeptTable::merge(const Source& source, const Wanted& wanted) {
    Records rows(source, {.separator = '|', .quoting = false});
    while (rows.next() && rows.blank()) {
    }
    const std::vector<std::string> headings = textsOf(rows.cells());
    Columns columns{.end = columnAmong(headings, "end timeend")};
    for (const std::string_view keys : keyColumns_) {
        if (columns.key.emplace_back(columnAmong(headings, keys)) == SIZE_MAX) {
            throw InputError(fmt::format("it has no column '{}' between '|', so nothing can be added to it",
                                         split(keys, " ").back()),
                             "Collect into a new folder.", source.at(1));
        }
    }
    headings_ = headings_.empty() ? headings : headings_;
    columns.asKept = headings == headings_;
    for (const std::string& heading : headings_) {
        columns.kept.push_back(columnAmong(headings, keyOf(heading)));
    }

    const SacctRowRepair repair(TableLayout{.dialect = rows.dialect(), .headings = headings});
    const bool hasSteps = columnAmong(headings, "jobid jobidraw") != SIZE_MAX;
    std::map<std::string, Entry> read;
    Entry* last = nullptr;
    while (rows.next()) {
        if (rows.blank() || cellAt(rows, 0) == headings.front()) {
            continue;
        }
        repair(rows);
        if (const std::string_view name = cellAt(rows, columns.key[1]);
            last == nullptr || !hasSteps || !name.contains('.')) {
            last = &read[keyOfRow(rows, columns)];
            last->time = cellAt(rows, columns.key[0]);
            last->name = name;
            last->unfinished = cellAt(rows, columns.end) == "Unknown";
        }
        last->lines += lineOf(rows, columns);
    }
    std::vector<std::string> keys;
    for (auto& [key, entry] : read) {
        if (!wanted || wanted(key)) {
            entries_.insert_or_assign(keys.emplace_back(key), std::move(entry));
        }
    }
    return keys;
}

std::string KeptTable::text() const {
    std::string text = fmt::format("{}\n", fmt::join(headings_, "|"));
    for (const Entry& entry : entries_ | std::views::values) {
        text += entry.lines;
    }
    return text;
}

} // namespace signalbox::collect
