#pragma once

#include "ui/reports/export.h"

class QWidget;

namespace signalbox::ui {

/// Told the file, once it is written.
using Exported = std::function<void(const std::filesystem::path&)>;

/// Shows the export dialog and returns at once. `session` is where the runs are saved, if they are. With a
/// `range`, it offers that part of the run first.
void askToExport(QWidget* parent, ReportSubject subject, const std::filesystem::path& session, Exported exported = {},
                 std::optional<TimeRange> range = {});

} // namespace signalbox::ui
