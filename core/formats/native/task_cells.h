#pragma once

// Reading single cells of a task table.

#include "core/formats/text/node.h"

namespace signalbox::formats {

/// What a command runs, as a function's name: "convert", or "python train.py" for an interpreter.
std::string programOf(std::string_view command);

/// The items of a cell: separated by ';', or a JSON array.
std::vector<std::string> listInCell(std::string_view cell);

/// None unless the cell is a JSON array.
std::optional<Node> jsonListIn(std::string_view cell);

} // namespace signalbox::formats
