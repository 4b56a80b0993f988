#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

/// True for a table whose own headings do not make it a task table, so that its columns must be guessed or mapped.
bool isUnmappedTable(Input& input, FileKind expected);
bool isTaskList(Input& input, FileKind expected);

/// A task table, another table through its mapping, or a document that lists tasks.
Contents readTasks(const Reading& reading);
/// The `tasks` of a scenario, for each combination of its `matrix`. A matrix without a list calls each function.
Contents readTaskList(const Node& list, const Reading& reading, const Node& matrix = {});
/// From a table of generated or submitted rows. Columns of other names are kept for command templates.
Contents readTasksInMemory(Table& table, const Reading& reading);

} // namespace signalbox::formats
