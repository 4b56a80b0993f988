#pragma once

#include "core/formats/load.h"

namespace signalbox {

enum class FileKind : std::uint8_t {
    Unknown,
    Scenario,
    Endpoints,
    Functions,
    Trace,
    Table,   ///< A table whose columns need a ColumnMapping before it is a trace.
    Model,   ///< For `transfer_model` or `import_model`.
    Session, ///< Any SQLite file.
};

std::string_view nameOf(FileKind kind);

struct FormatInfo {
    std::string name;
    FileKind kind = FileKind::Unknown;
    std::string summary;
};

bool hasSqliteHeader(const std::filesystem::path& path);

/// Tells from the start of a file what it is, quickly enough for a file that is dragged over the window.
/// Gives Unknown rather than throwing.
FormatInfo recognizeFile(const std::filesystem::path& path);

/// What a reader understood.
struct Inspection {
    FormatInfo format;
    std::size_t tasks = 0;
    std::size_t functions = 0;
    std::size_t users = 0;
    Duration span{};       ///< From the first arrival to the last.
    bool recorded = false; ///< It says when its tasks really ran.
    /// Totals of the endpoints that the file describes; 0 if it describes none.
    std::size_t endpoints = 0;
    std::size_t nodes = 0;
    double cpus = 0;
    double gpus = 0;
    LoadNotes notes;
};

/// Reads the whole of a file of any kind but a session. Throws InputError or LoadCancelled.
/// Of `options`, only the format, columns, overrides and progress are used.
Inspection inspectFile(const std::filesystem::path& path, const LoadRequest& options = {});

} // namespace signalbox
