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

/// A parameter's value as a cell, and back. An empty cell means no value, so an empty value, and any other that a table
/// would change, is a JSON list of that one text.
std::string parameterCell(std::string_view value);
std::string parameterInCell(std::string_view cell);

} // namespace signalbox::formats
