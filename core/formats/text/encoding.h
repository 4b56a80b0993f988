#pragma once

#include "core/model/errors.h"

namespace signalbox::formats {

inline constexpr std::string_view sqliteMagic = "SQLite format 3";

/// Throws InputError, saying what the file seems to be, if its first bytes are not text.
void refuseBinary(std::string_view bytes, const Location& where);

/// Converts from UTF-16 or UTF-32, and drops a byte-order mark. Bytes that are none of these nor UTF-8 are read as
/// Windows-1252, and then the result is false. `whole` is false for text that was cut at an arbitrary byte.
bool convertToUtf8(std::string& text, bool whole, const Location& where);

/// Makes every line end \n, and drops stray NULs, terminal colours and a Markdown fence around the whole. Lines keep
/// their numbers.
void tidyText(std::string& text);

} // namespace signalbox::formats
