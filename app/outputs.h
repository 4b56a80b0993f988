#pragma once

#include "app/command.h"
#include "core/run/simulations.h"

namespace signalbox::app {

/// --json, --tasks-csv, --attempts-csv, --series-json and --log-level.
Options outputOptions();

/// The session of --session, the log on standard error, and as much depth as the outputs need. Throws if an output
/// file could not be written, so that this is known before the run.
RecordOptions recordOptionsFrom(const Arguments& arguments);

/// Simulates to the end, with progress on a terminal. Ctrl-C or TERM stops it.
RunResult simulateWithProgress(Scenario scenario, RecordOptions options);

/// How many tasks ended in each way. For a recorded run, these are the log's own endings.
std::string outcomesText(const Snapshot& run);
/// Prints what is guessed or missing in a run of a log, after an empty line; nothing for any other run.
void printCaveats(const Snapshot& run);

/// Prints the result as a summary or as JSON, and writes the files asked for.
ExitStatus writeOutputs(const Arguments& arguments, const RunResult& result);
/// Only the files.
ExitStatus writeOutputFiles(const Arguments& arguments, const RunResult& result);

/// True if every task completed, but for the jobs that never started in their log, which a replay cancels.
bool completesWhatItCan(const TaskCounts& counts, const Workload& tasks);

} // namespace signalbox::app
