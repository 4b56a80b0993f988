#pragma once

// What the reports say. Any thread may compose one; it takes a few passes over the tasks.

#include "core/compare/comparison.h"
#include "ui/reports/document.h"

namespace signalbox::ui {

struct ReportOptions {
    QString title;                 ///< Empty names the report after its scenario.
    QString notes;                 ///< Empty takes the run's own.
    std::filesystem::path session; ///< Where the runs are saved, if they are.
};

Document runReport(const RunResult& run, const ReportOptions& options);
Document comparisonReport(const Comparison& comparison, const ReportOptions& options);

/// A chart that can be saved by itself.
template <typename Subject>
struct NamedFigure {
    const char* key; ///< For --chart.
    const char* title;
    Figure (*make)(const Subject& subject, QSize size);
};

std::span<const NamedFigure<RunResult>> runFigures();
std::span<const NamedFigure<Comparison>> comparisonFigures();

} // namespace signalbox::ui
