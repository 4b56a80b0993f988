#pragma once

#include "core/formats/column_mapping.h"

#include <filesystem>
#include <functional>

class QWidget;

namespace signalbox::ui {

/// Guesses the columns and units of a table that are not `known`, and shows them for the user to correct. Returns at
/// once; `chosen` gets the mapping to load the file with, unless the user cancels.
void importTable(QWidget* parent, const std::filesystem::path& path, ColumnMapping known,
                 std::function<void(ColumnMapping)> chosen);

} // namespace signalbox::ui
