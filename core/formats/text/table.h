#pragma once

#include "core/formats/input_limits.h"
#include "core/formats/text/dates.h"
#include "core/formats/text/layout.h"
#include "core/formats/text/strings.h"
#include "core/model/ids.h"

namespace signalbox::formats {

/// A fault of one row. A reader of logs skips the row; in a file that people write it stops the loading.
class RowError : public InputError {
public:
    using InputError::InputError;
};

/// A column of a Table. None stands for one that is missing, whose cells are all empty.
using Column = Id<struct ColumnTag>;

/// A moment in a trace: a date, as the time since 1970, or a time on the trace's own axis.
struct Instant {
    Duration time{};
    bool dated = false;
    bool zoned = false; ///< The date names its zone.
};

/// The one reader of rows and cells, under every tabular format.
class Table {
public:
    /// Fills the cells of the row at an index, and gives its line.
    using RowMaker = std::function<std::size_t(std::size_t index, std::vector<std::string>& cells)>;
    /// Repairs a record of a format that does not quote.
    using RowRepair = std::function<void(Records&)>;

    Table(const Source& source, const TableLayout& layout, RowRepair repair = {});
    /// Rows that come from a document or a generator.
    Table(std::string file, std::vector<std::string> headings, std::size_t rows, RowMaker maker);

    [[nodiscard]] const std::vector<std::string>& headings() const { return headings_; }
    /// The column with the first of these blank-separated names that the table has, as keyOf() spells them.
    [[nodiscard]] Column find(std::string_view keys) const;
    /// The unit in a column's heading or in a row of units below it; empty if there is none.
    [[nodiscard]] std::string unitOf(Column column) const;
    /// A generous guess from the length of the first lines, for reserving room.
    [[nodiscard]] std::size_t likelyRows() const;
    [[nodiscard]] Location header() const { return {file_, headerLine_}; }

    /// A copy that is before its first row, for looking ahead.
    [[nodiscard]] Table rewound() const;
    /// Goes to the next row, past blank rows, comments and repeats of the header. False at the end.
    bool next();
    [[nodiscard]] std::size_t line() const { return line_; }
    [[nodiscard]] Location here() const { return {file_, line_}; }
    /// The row lacks the cells of its last columns.
    [[nodiscard]] bool isShort() const { return cells_.size() < namedWidth_; }
    /// The row is the last, and holds sums under the word "Total".
    [[nodiscard]] bool isTotal();
    /// Throws RowError if the row has cells beyond the header or an unclosed quote.
    void checkShape() const;

    [[nodiscard]] std::string_view text(Column column) const {
        return column.index() < cells_.size() ? cells_[column.index()] : std::string_view();
    }
    /// The text with the blanks that were quoted around it: for a command or a value.
    [[nodiscard]] std::string_view exactText(Column column) const {
        if (column.index() >= cells_.size()) {
            return {};
        }
        return records_ ? records_->exactCell(column.index()) : std::string_view(madeCells_[column.index()]);
    }

    // Each gives none for an empty cell or a word such as "N/A", and throws RowError for any other text that is not a
    // finite value of at least 0. `unit` is what a bare number counts.
    std::optional<double> number(Column column) {
        const double value = plainDigits(column);
        return value >= 0 ? value : parseNumberCell(column);
    }
    std::optional<Duration> duration(Column column, double unitSeconds = 1) {
        const double seconds = plainDigits(column) * unitSeconds;
        return seconds >= 0 && seconds <= limits::seconds ? fromSeconds(seconds)
                                                          : parseDurationCell(column, unitSeconds);
    }
    std::optional<Bytes> bytes(Column column, Bytes unit) {
        constexpr double surelyInRange = 1e18;
        const double count = plainDigits(column) * unit.value();
        return count >= 0 && count < surelyInRange ? Bytes::atMost(count) : parseBytesCell(column, unit);
    }
    std::optional<Instant> instant(Column column, double unitSeconds = 1) {
        const double seconds = plainDigits(column) * unitSeconds;
        return seconds >= 0 && seconds <= limits::seconds ? Instant{fromSeconds(seconds)}
                                                          : parseInstantCell(column, unitSeconds);
    }
    /// The cell with its number's decimal comma and grouping undone. It lasts until the next call.
    std::string_view plain(Column column);

    /// True for an empty cell or a word such as "N/A".
    bool isAbsent(Column column);

    /// Lets this column's numbers settle what "1,234" means in the others.
    void markNumeric(Column column);
    void setDateOrder(DateOrder order);
    /// How many cells said "N/A" or the like.
    [[nodiscard]] std::size_t placeholders() const { return placeholders_; }

    /// Throws RowError, quoting the cell: "the duration 'x' " and then the complaint.
    [[noreturn]] void refuse(Column column, std::string_view complaint, std::string remedy) const;

private:
    /// How a column writes its numbers and dates, found by looking over all of it.
    struct ColumnStyle {
        bool numeric = false;
        std::optional<bool> decimalComma;
        std::optional<DateOrder> dateOrder;
    };

    /// The cell's value if it is plain digits whose meaning is beyond doubt, as nearly all are; else -1.
    [[nodiscard]] double plainDigits(Column column) const {
        const std::string_view cell = text(column);
        const bool mayBeGrouped = cell.size() > 4 && cell.size() < 8 && cell[cell.size() - 4] == '.';
        return mayBeGrouped && styles_[column.index()].decimalComma.value_or(true) ? -1
                                                                                   : quickNumber(cell).value_or(-1);
    }
    std::optional<double> parseNumberCell(Column column);
    std::optional<Duration> parseDurationCell(Column column, double unitSeconds);
    std::optional<Bytes> parseBytesCell(Column column, Bytes unit);
    std::optional<Instant> parseInstantCell(Column column, double unitSeconds);

    void readUnitsRow();
    [[nodiscard]] bool holdsNoData() const;
    bool usesDecimalComma(Column column);
    DateOrder dateOrderOf(Column column);
    [[noreturn]] void refuseValue(Column column, std::string_view kind, std::string remedy) const;

    std::string file_;
    std::vector<std::string> headings_;
    std::vector<std::string> units_;
    std::size_t namedWidth_ = 0;
    std::size_t headerLine_ = 0;
    std::optional<Records> records_;
    std::optional<Records> start_;
    RowRepair repair_;
    RowMaker maker_;
    std::size_t madeRows_ = 0;
    std::size_t nextRow_ = 0;
    std::vector<std::string> madeCells_;
    std::vector<std::string_view> madeViews_;
    std::span<const std::string_view> cells_;
    std::size_t line_ = 0;
    std::vector<ColumnStyle> styles_;
    std::string scratch_;
    std::size_t placeholders_ = 0;
};

} // namespace signalbox::formats
