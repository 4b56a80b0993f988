#include "core/formats/text/layout.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/dates.h"
#include "core/formats/text/numbers.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

constexpr std::size_t sampledRows = 60;

bool isValueCell(std::string_view cell) {
    return !cell.empty() && (parseNumber(withPlainNumber(cell, decimalMarkOf(cell) == DecimalMark::Comma)) ||
                             parseDuration(cell) || parseDate(cell) || parseDate(cell, DateOrder::MonthFirst));
}

struct SampledRow {
    std::size_t line = 0;
    std::vector<std::string> cells;
    bool comment = false;

    [[nodiscard]] std::size_t count(const HeadingTest& test) const {
        return static_cast<std::size_t>(std::ranges::count_if(cells, test));
    }
    [[nodiscard]] std::size_t filled() const {
        return count([](std::string_view cell) { return !cell.empty(); });
    }
};

/// The first rows of a text, as one dialect cuts them.
struct Sample {
    Dialect dialect;
    std::vector<SampledRow> rows;

    Sample(const Source& source, const Dialect& how) : dialect(how) {
        Records records(source, how);
        records.lines().silence();
        for (std::size_t content = 0; content < sampledRows && rows.size() < 10 * sampledRows && records.next();) {
            if (records.cells().size() > limits::columns) {
                if (how.separator == ' ' || content > 0) {
                    return;
                }
                throw InputError(fmt::format("the row has more than the limit of {} columns", limits::columns),
                                 "Check that this is the right file.", source.at(records.line()));
            }
            if (!records.blank()) {
                const bool comment = records.raw().starts_with('#');
                rows.push_back({records.line(), {records.cells().begin(), records.cells().end()}, comment});
                content += comment ? 0 : 1;
            }
        }
    }

    /// True if most rows below this one are as wide as it is.
    [[nodiscard]] bool evenBelow(const SampledRow& row) const {
        std::ptrdiff_t lead = 0;
        for (const SampledRow& other : rows) {
            if (other.line > row.line && !other.comment) {
                lead += other.cells.size() == row.cells.size() ? 1 : -1;
            }
        }
        return lead >= 0;
    }

    [[nodiscard]] bool isFirst(const SampledRow& row) const {
        return std::ranges::none_of(rows, [&](const SampledRow& r) { return r.line < row.line && !r.comment; });
    }
};

/// A known heading also turns up in titles, data and shell commands, so a row with only one must pass more checks.
bool plausibleHeader(const Sample& sample, const SampledRow& row, std::size_t known) {
    const std::size_t filled = row.filled();
    if (sample.dialect.separator == ' ') {
        return known >= 2 && known * 3 > filled * 2 && !row.comment && sample.evenBelow(row);
    }
    if (known >= 2) {
        return !row.comment || sample.evenBelow(row);
    }
    if (known == 0 || row.comment) {
        return false;
    }
    if (sample.dialect.separator == '\n') {
        return isOneOf(keyOf(row.cells.front()), "command commands duration function arrival args") ||
               (sample.isFirst(row) && isOneOf(keyOf(row.cells.front()), "id name"));
    }
    const auto holdsShell = [](std::string_view cell) { return cell.find_first_of("$=<>&") != std::string_view::npos; };
    const bool belowHeader = std::ranges::any_of(sample.rows, [&](const SampledRow& above) {
        return above.line < row.line && !above.comment && above.filled() >= std::max<std::size_t>(filled, 2);
    });
    return row.cells.size() > 1 && !belowHeader && sample.evenBelow(row) && row.count(holdsShell) == 0 &&
           row.count(isValueCell) == 0;
}

/// For a table none of whose headings is known.
std::optional<TableLayout> layoutByShape(const Sample& sample) {
    const auto top = std::ranges::find_if(sample.rows, [&](const SampledRow& row) {
        return !row.comment && row.filled() > 1 && row.filled() * 2 > row.cells.size() && sample.evenBelow(row);
    });
    if (top == sample.rows.end()) {
        return std::nullopt;
    }
    std::ptrdiff_t lead = 0;
    for (auto row = top + 1; row != sample.rows.end(); ++row) {
        // A first cell with an option in it is a command whose arguments hold the separator.
        lead += row->count(isValueCell) > 0 && !row->cells.front().contains(" -") ? 1 : -1;
    }
    if (lead <= 0) {
        return std::nullopt;
    }
    if (top->count(isValueCell) == 0) {
        return TableLayout{sample.dialect, top->line, top->cells};
    }
    if (!isValueCell(top->cells.front()) && top->cells.front().contains(' ')) {
        return std::nullopt;
    }
    TableLayout layout{.dialect = sample.dialect, .headerLine = top == sample.rows.begin() ? 0 : (top - 1)->line};
    for (std::size_t i = 1; i <= top->cells.size(); ++i) {
        layout.headings.push_back(fmt::format("#{}", i));
    }
    return layout;
}

} // namespace

bool TableLayout::has(std::string_view keys) const {
    return std::ranges::all_of(split(keys, " "), [&](std::string_view key) {
        return std::ranges::find(headings, key, keyOf) != headings.end();
    });
}

std::optional<TableLayout> findLayout(const Source& source, const HeadingTest& isKnown) {
    std::string separators = "\t,;|\n ";
    if (const std::size_t hint = source.text().starts_with('"') ? 1 : 0;
        source.text().size() > hint + 4 && source.text().compare(hint, 4, "sep=") == 0) {
        separators = source.text().substr(hint + 4, 1); // Excel's way of naming the separator.
    }
    std::optional<TableLayout> byName;
    std::optional<TableLayout> byShape;
    for (const char separator : separators) {
        const Sample sample(source, {separator});
        for (const SampledRow& row : sample.rows) {
            const std::size_t known = row.count(isKnown);
            const bool better = !byName || known > byName->knownHeadings ||
                                (known == byName->knownHeadings && row.line < byName->headerLine);
            if (better && plausibleHeader(sample, row, known)) {
                byName = TableLayout{sample.dialect, row.line, row.cells, known};
            }
        }
        if (separator != ' ' && !byName) {
            std::optional<TableLayout> shaped = layoutByShape(sample);
            const auto merit = [](const TableLayout& l) { return std::pair(l.headings[0] != "#1", l.headings.size()); };
            if (shaped && (!byShape || merit(*shaped) > merit(*byShape))) {
                byShape = std::move(shaped);
            }
        }
    }
    return byName ? byName : byShape;
}

std::optional<HeadingWithUnit> splitUnit(std::string_view heading) {
    const auto inWord = [](char c) { return isLetter(c) || isDigit(c); };
    const auto end = std::find_if(heading.rbegin(), heading.rend(), inWord);
    const auto begin = std::find_if_not(end, heading.rend(), inWord);
    HeadingWithUnit parts{keyOf({heading.begin(), begin.base()}), std::string(begin.base(), end.base())};
    if (std::string_view(heading.begin(), begin.base()).ends_with("\u00b5")) {
        parts.unit = fmt::format("u{}", parts.unit);
    }
    const bool isUnit = !parts.unit.empty() && isLetter(parts.unit.front()) &&
                        (parseDuration("1" + parts.unit) || parseBytes("1" + parts.unit, Bytes(1)));
    return isUnit && !parts.key.empty() ? std::optional(parts) : std::nullopt;
}

} // namespace signalbox::formats
