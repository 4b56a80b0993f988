#pragma once

#include "core/live/results/results.h"

#include <ostream>

namespace signalbox {

/// Results::headings(), and a row for each task.
void writeResultsCsv(std::ostream& out, const Results& results);
/// {"schema": 1, "results": [...], "runs": [...]}, where a task's parameters are an object of their own.
void writeResultsJson(std::ostream& out, const Results& results);

} // namespace signalbox
