#pragma once

#include "core/model/errors.h"

#include <cstdint>
#include <map>

namespace signalbox::formats {

inline constexpr std::string_view sqliteMagic = "SQLite format 3";

/// Throws InputError if a file that begins with these bytes is not text.
void refuseBinary(std::string_view bytes, const Location& where);

/// Which lines of a text were not UTF-8, and so were read as Windows-1252.
class Recoding {
public:
    void add(std::string_view line, std::size_t number);

    /// 0 if there is none.
    [[nodiscard]] std::size_t firstLine() const { return firstLine_; }
    /// The number of such a line, other than a comment, whose non-ASCII characters are in this text; else 0.
    [[nodiscard]] std::size_t lineOf(std::string_view text) const;

private:
    std::size_t firstLine_ = 0;
    std::map<std::string, std::size_t, std::less<>> lines_;
};

/// Converts from UTF-16 or UTF-32, and drops a byte-order mark. Lines that are none of these nor UTF-8 are read as
/// Windows-1252. `whole` is false for text that was cut at an arbitrary byte.
Recoding convertToUtf8(std::string& text, bool whole, const Location& where);

/// NULs, terminal colours and carriage returns within a line: noise in a log, but part of a command or a value.
enum class Controls : std::uint8_t { Drop, Keep };

/// Whether the text has any such character.
bool hasControls(std::string_view text);

/// Makes every line end \n, and drops a Markdown fence around the whole. Lines keep their numbers.
void tidyText(std::string& text, Controls controls);

} // namespace signalbox::formats
