#pragma once

#include "core/compare/comparison.h"

class QWidget;

namespace signalbox::ui {

/// Told the file, once it is written.
using Exported = std::function<void(const std::filesystem::path&)>;

// Both show the export dialog and return at once. `session` is where the runs are saved, if they are.

void exportRun(QWidget* parent, RunResult run, const std::filesystem::path& session = {}, Exported exported = {});
void exportComparison(QWidget* parent, Comparison comparison, const std::filesystem::path& session = {},
                      Exported exported = {});

} // namespace signalbox::ui
