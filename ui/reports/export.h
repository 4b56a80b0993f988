#pragma once

#include "ui/reports/reports.h"

namespace signalbox::ui {

enum class ExportFormat : std::uint8_t { Html, Pdf, Csv, AttemptsCsv, Json, SeriesJson, Trace, Svg, Png };

struct FormatSpec {
    ExportFormat format;
    std::string_view suffix;
    const char* ofRun;        ///< What the file holds, for people.
    const char* ofComparison; ///< Null if it takes one run only.
    bool drawn;               ///< It needs a QApplication.
    Depth depth;              ///< Of the snapshots that it reads.
};

std::span<const FormatSpec> exportFormats();

/// By the longest suffix that matches, in any case. Throws InputError if none does.
const FormatSpec& formatOf(const std::filesystem::path& file);

using ReportSubject = std::variant<RunResult, Comparison>;

struct ExportRequest {
    std::filesystem::path file;
    ReportOptions report;
    Paper paper = Paper::A4;
    std::string chart;              ///< For SVG and PNG: the key of a NamedFigure; empty for the first.
    std::optional<TimeRange> range; ///< Of a run: the part of it to export. See cutTo().
};

/// Does the slow part of an export, on any thread. It returns the rest, which must be called on the application's
/// thread. Both throw InputError or EnvironmentError, and then leave an existing file as it was.
std::function<void()> prepareExport(const ReportSubject& subject, const ExportRequest& request);

} // namespace signalbox::ui
