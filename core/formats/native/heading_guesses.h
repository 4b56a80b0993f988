#pragma once

// Guesses for the columns of another tool's table whose headings are not among a field's usual ones.

#include "core/formats/text/table.h"
#include "core/model/task_fields.h"

namespace signalbox::formats {

/// True if the heading is one of the field's once the words that add nothing are left out, as "cpu_num" and
/// "gmt_create" are.
bool paraphrasesField(std::string_view heading, const TaskFieldInfo& field);

/// The unit of a heading that is nothing but a unit of time, as "s" is; else empty.
std::string_view bareTimeUnit(std::string_view heading);

/// The column's first cell that is not empty, among the first rows.
std::string firstValueIn(const Table& table, Column column);

/// True if the text could be a value of this measure.
bool mayBeValueOf(Measure measure, std::string_view text);
bool isDateText(std::string_view text);

} // namespace signalbox::formats
