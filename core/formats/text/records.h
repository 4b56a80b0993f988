#pragma once

#include "core/formats/text/source.h"

#include <algorithm>
#include <deque>

namespace signalbox::formats {

/// How a table is cut into cells.
struct Dialect {
    /// ' ' stands for any run of blanks, and '\n' for a table of one column.
    char separator = ',';
    bool quoting = true;
    std::string longSeparator; ///< One of several characters, in place of `separator`. Nothing is quoted then.
};

/// Cuts a text into records of trimmed cells, which point into the source wherever they can.
class Records {
public:
    Records(const Source& source, Dialect dialect)
        : lines_(source), dialect_(std::move(dialect)), quoted_(dialect_.quoting && source.hasQuotes()) {}

    /// False at the end. A blank line is a record of one empty cell.
    bool next();
    /// Adds the following line to this record, for a format whose cells hold line breaks without quotes.
    void extend();

    [[nodiscard]] std::vector<std::string_view>& cells() { return cells_; }
    [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
    /// A cell with the blanks that its quotes enclosed.
    [[nodiscard]] std::string_view exactCell(std::size_t index) const;
    [[nodiscard]] std::string_view raw() const { return raw_; }
    /// Where the record begins.
    [[nodiscard]] std::size_t line() const { return line_; }
    [[nodiscard]] bool blank() const { return std::ranges::all_of(cells_, &std::string_view::empty); }
    /// A cell opens a quote that nothing closes.
    [[nodiscard]] bool unclosedQuote() const { return unclosedQuote_; }
    [[nodiscard]] Lines& lines() { return lines_; }
    [[nodiscard]] const Source& source() const { return lines_.source(); }
    [[nodiscard]] const Dialect& dialect() const { return dialect_; }

private:
    void splitPlain();
    void splitQuoted();
    bool takeQuoted(std::size_t& position);
    void takeLine();

    Lines lines_;
    Dialect dialect_;
    bool quoted_; ///< There is a quote somewhere, so lines must be searched for one.
    std::string_view raw_;
    std::size_t line_ = 0;
    std::vector<std::string_view> cells_;
    std::vector<std::pair<std::size_t, std::string_view>> padded_;
    std::deque<std::string> unescaped_;
    bool unclosedQuote_ = false;
};

} // namespace signalbox::formats
