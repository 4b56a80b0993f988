#include "core/formats/input_limits.h"
#include "core/formats/text/numbers.h"
#include "core/formats/text/strings.h"
#include "core/formats/text/table.h"
#include "core/model/advice.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// Which decimal marks some cells have shown beyond doubt.
struct SeenMarks {
    bool point = false;
    bool comma = false;

    void add(DecimalMark mark) {
        point = point || mark == DecimalMark::Point;
        comma = comma || mark == DecimalMark::Comma;
    }
};

} // namespace

void Table::markNumeric(Column column) {
    if (column) {
        styles_[column.index()].numeric = true;
    }
}

void Table::setDateOrder(DateOrder order) {
    for (ColumnStyle& style : styles_) {
        style.dateOrder = order;
    }
}

bool Table::usesDecimalComma(Column column) {
    std::optional<bool>& known = styles_[column.index()].decimalComma;
    if (known) {
        return *known;
    }
    const char separator = records_ ? records_->dialect().separator : '\0';
    const bool mayHaveCommas = !records_          ? text(column).contains(',')
                               : separator == ',' ? records_->source().hasQuotes()
                                                  : records_->source().text().contains(',');
    if (!mayHaveCommas) {
        return *(known = false);
    }
    SeenMarks own;
    SeenMarks others;
    bool unclearComma = false;
    for (Table ahead = rewound(); !own.point && !own.comma && ahead.next();) {
        const DecimalMark mark = decimalMarkOf(ahead.text(column));
        own.add(mark);
        unclearComma = unclearComma || (mark == DecimalMark::Unclear && ahead.text(column).contains(','));
        for (std::size_t i = 0; i < styles_.size(); ++i) {
            const std::string_view cell = ahead.text(Column(i));
            if (styles_[i].numeric && cell.find_first_of(".,") != std::string_view::npos) {
                others.add(decimalMarkOf(cell));
            }
        }
    }
    const SeenMarks tally = own.point || own.comma ? own : others;
    if (tally.point != tally.comma) {
        return *(known = tally.comma);
    }
    // Spreadsheets separate with commas only where the comma is not the decimal mark.
    if (!unclearComma || (separator == ',' && !tally.comma)) {
        return *(known = false);
    }
    throw InputError(fmt::format("{} in the column {} is ambiguous: the comma may mark decimals or thousands",
                                 shown(text(column)), shown(headings_[column.index()])),
                     "Write the column with decimal points and without grouping.", here());
}

std::string_view Table::plain(Column column) {
    const std::string_view cell = text(column);
    const auto ordinary = [](char c) { return isDigit(c) || isLetter(c) || c == ':' || c == '-'; };
    const auto* other = std::ranges::find_if_not(cell, ordinary);
    if (other == cell.end()) {
        return cell;
    }
    if (*other == '.' && std::all_of(other + 1, cell.end(), ordinary) &&
        (cell.end() - other < 4 || other - cell.begin() > 3 || styles_[column.index()].decimalComma == false)) {
        return cell;
    }
    if (std::string narrow = withAsciiDigits(cell); narrow != cell && quickNumber(narrow)) {
        return scratch_ = std::move(narrow);
    }
    const DecimalMark mark = decimalMarkOf(cell);
    scratch_ =
        withPlainNumber(cell, mark == DecimalMark::Unclear ? usesDecimalComma(column) : mark == DecimalMark::Comma);
    return scratch_;
}

bool Table::isAbsent(Column column) {
    const std::string_view cell = text(column);
    if (cell.empty()) {
        return true;
    }
    const bool placeholder = !isDigit(cell.front()) && isOneOf(lower(cell), "- n/a na null (null) none unknown");
    placeholders_ += placeholder ? 1 : 0;
    return placeholder;
}

void Table::refuseValue(Column column, std::string_view kind, std::string remedy) const {
    const std::string cell = lower(text(column));
    if (isOneOf(cell, "nan .nan -nan")) {
        refuse(column, "is NaN, not a number", std::move(remedy));
    }
    if (isOneOf(cell, "inf +inf -inf .inf infinity -infinity \u221e")) {
        refuse(column, "is infinite", std::move(remedy));
    }
    if ((cell.size() > 1 && cell[0] == '-' && isDigit(cell[1])) || cell.starts_with("\u2212")) {
        refuse(column, "is negative", std::move(remedy));
    }
    refuse(column, parseNumber(cell) ? "is too large" : fmt::format("is not {}", kind), std::move(remedy));
}

std::optional<double> Table::parseNumberCell(Column column) {
    if (isAbsent(column)) {
        return std::nullopt;
    }
    const std::optional<double> value = parseNumber(plain(column));
    if (!value || *value < 0) {
        refuseValue(column, "a number", "Give a number of at least 0, or leave the cell empty.");
    }
    return value;
}

std::optional<Duration> Table::parseDurationCell(Column column, double unitSeconds) {
    if (isAbsent(column)) {
        return std::nullopt;
    }
    const std::string_view cell = plain(column);
    const std::optional<double> count = parseNumber(cell);
    if (count && *count >= 0 && *count * unitSeconds <= limits::seconds) {
        return fromSeconds(*count * unitSeconds);
    }
    const std::optional<Duration> spelled = count ? std::nullopt : parseDuration(cell);
    if (!spelled) {
        refuseValue(column, "a time",
                    count > 0 ? "If the column counts milliseconds, say so in its heading, as in 'arrival (ms)'."
                              : "Give seconds, or a time such as 90s, 1.5h or 1-02:03:04.");
    }
    return spelled;
}

std::optional<Bytes> Table::parseBytesCell(Column column, Bytes unit) {
    if (isAbsent(column)) {
        return std::nullopt;
    }
    const std::optional<Bytes> size = parseBytes(plain(column), unit);
    if (!size) {
        refuseValue(column, "a size", "Give a size such as 512MiB or 4G.");
    }
    return size;
}

DateOrder Table::dateOrderOf(Column column) {
    std::optional<DateOrder>& known = styles_[column.index()].dateOrder;
    if (known) {
        return *known;
    }
    // If both readings give the same times from the first row, as within one day, the order does not matter.
    std::optional<Duration> gap;
    bool matters = false;
    for (Table ahead = rewound(); ahead.next();) {
        for (std::size_t i = 0; i < headings_.size(); ++i) {
            const std::string_view cell = ahead.text(Column(i));
            if (!needsDateOrder(cell)) {
                continue;
            }
            const std::optional<Duration> dayFirst = parseDate(cell, DateOrder::DayFirst);
            const std::optional<Duration> monthFirst = parseDate(cell, DateOrder::MonthFirst);
            if (dayFirst.has_value() != monthFirst.has_value()) {
                return *(known = dayFirst ? DateOrder::DayFirst : DateOrder::MonthFirst);
            }
            if (dayFirst) {
                matters = matters || gap.value_or(*dayFirst - *monthFirst) != *dayFirst - *monthFirst;
                gap = *dayFirst - *monthFirst;
            }
        }
    }
    if (matters) {
        throw InputError(fmt::format("the date {} is ambiguous: no date in the file shows whether the day or the month "
                                     "comes first",
                                     shown(text(column))),
                         fmt::format("Write dates as 2024-02-01, or {}.", advise(Advice::OrderOfDates)), here());
    }
    return *(known = DateOrder::DayFirst);
}

std::optional<Instant> Table::parseInstantCell(Column column, double unitSeconds) {
    const std::string_view cell = text(column);
    if (!cell.empty() && !quickNumber(cell)) {
        const bool ordered = needsDateOrder(cell);
        if (const auto date = parseZonedDate(cell, ordered ? dateOrderOf(column) : DateOrder::DayFirst)) {
            return Instant{date->since1970, true, date->zoned};
        }
        if (ordered || std::ranges::count(cell, '-') > 1 || std::ranges::count(cell, '/') > 1) {
            refuse(column, "is not a date", "Write it as 2024-02-01 13:45:00, with a zone such as +01:00 if need be.");
        }
    }
    const std::optional<Duration> time = duration(column, unitSeconds);
    return time ? std::optional(Instant{*time}) : std::nullopt;
}

} // namespace signalbox::formats
