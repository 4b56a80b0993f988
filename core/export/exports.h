#pragma once

// The JSON and CSV that scripts rely on. Equal runs give equal bytes.

#include "core/compare/comparison.h"

#include <ostream>

namespace signalbox {

/// One object, then a line break.
void writeRunJson(std::ostream& out, const RunInfo& info, const Totals& totals,
                  const std::optional<ReplayDistance>& distance = {});
/// {"runs": [...]} with such an object for each run, and the ranking.
void writeComparisonJson(std::ostream& out, const Comparison& comparison);
/// Every series of the run and of its nodes.
void writeSeriesJson(std::ostream& out, const Snapshot& snapshot);

/// A row for each task, in input order. Needs Depth::Tasks.
void writeTasksCsv(std::ostream& out, const Snapshot& snapshot);
/// The execution log: a row for each attempt. Needs Depth::Full.
void writeAttemptsCsv(std::ostream& out, const Snapshot& snapshot);
/// A row for each contender, best first.
void writeComparisonCsv(std::ostream& out, const Comparison& comparison);

/// ISO 8601, with the offset from UTC unless the log gave no zone. Empty for `never`.
std::string isoDate(const Calendar& calendar, Time time);

/// Text as one CSV field. What a spreadsheet would take for a formula gets a leading apostrophe.
std::string csvField(std::string_view text);

/// Throws the EnvironmentError that writeFile() would, so that a run can fail before it starts.
void checkWritable(const std::filesystem::path& path);

/// Writes beside the file and then replaces it, so that a failure loses nothing. Throws EnvironmentError.
void writeFile(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

/// The run in the Trace Event format, which Perfetto and chrome://tracing open: a process for each node, a thread for
/// each of its rows, and counters for the whole run. Needs Depth::Full.
void writePerfettoTrace(std::ostream& out, const Snapshot& run);

} // namespace signalbox
