#pragma once

// The parts of a run's report that are about a cluster and its users.

#include "core/analysis/usage_summary.h"
#include "ui/reports/sections.h"

namespace signalbox::ui {

/// The first page of a recorded run: its period, who used most, who waited longest, what failed, and what is guessed.
void addRecordedSummary(Document& document, const Snapshot& run);
/// For the first page of a replay: what it assumes, and what it does not model.
void addReplayLimits(Document& document, const RunResult& run);

/// A table for each grouping that tells the tasks apart, after a chart over time unless the run is a recorded one.
void addUsage(Document& document, const Snapshot& run);
/// The periods in which CPUs were idle while tasks waited, and the causes of waiting if the run can tell.
void addIdleTime(Document& document, const Snapshot& run);
/// How the jobs of a recorded run ended, and the hours that those of each ending held.
void addEndings(Document& document, const Snapshot& run);

} // namespace signalbox::ui
