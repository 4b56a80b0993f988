#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

/// A task table, another table through its mapping, or a document that lists tasks.
Contents readTasks(const Reading& reading);
/// The `tasks` of a scenario.
Contents readTaskList(const Node& list, const Reading& reading);
/// Rows that are made in memory. Columns of other names are kept for command templates.
Contents readMadeTasks(Table& table, const Reading& reading);

/// What a command runs, as a function's name: "convert", or "python train.py" for an interpreter.
std::string programOf(std::string_view command);

/// The items of a cell: separated by ';', or a JSON array.
std::vector<std::string> listInCell(std::string_view cell);

/// None unless the cell is a JSON array.
std::optional<Node> jsonListIn(std::string_view cell);

} // namespace signalbox::formats
