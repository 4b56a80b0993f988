#pragma once

#include "core/formats/column_mapping.h"
#include "core/formats/notes.h"

#include <filesystem>

namespace signalbox {

/// A field of a task that a column of any table can be mapped to.
struct ImportField {
    std::string name;
    std::string summary;
    std::vector<std::string> units; ///< The usual one first; empty if there is no choice.
    bool common = false;            ///< Other tools' tables often have it.
};

const std::vector<ImportField>& importFields();

/// A table as it is, and what a mapping makes of it.
struct TablePreview {
    struct Row {
        std::size_t line = 0;
        std::vector<std::string> cells;
    };

    std::vector<std::string> headings; ///< As a ColumnSource names them.
    std::vector<Row> rows;             ///< The first ones.
    /// The given mapping, completed with the columns and units that were found or guessed. Loading the file with it
    /// gives what is reported here.
    ColumnMapping columns;
    /// By field, its first values as they were understood, such as "1 min 30 s, 2 h".
    std::map<std::string, std::string, std::less<>> readings;
    std::size_t tasks = 0;
    LoadNotes notes;
    std::string error; ///< Why this mapping gives no tasks; empty if it does.
};

/// Reads the whole file. Throws InputError only if it is no table at all, and LoadCancelled.
TablePreview previewTable(const std::filesystem::path& path, const ColumnMapping& columns, LoadProgress progress = {});

} // namespace signalbox
