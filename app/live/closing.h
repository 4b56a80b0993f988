#pragma once

// What is printed when a live run has ended: its failures by cause, and what to type next.

#include "app/command.h"
#include "core/run/simulations.h"

namespace signalbox::app {

/// As writeOutputs(), with those after the summary.
ExitStatus closeLiveRun(const Arguments& arguments, const std::filesystem::path& session, const RunResult& result);

/// The same on standard error, with one line for a summary. If every task completed, only a terminal is told.
ExitStatus closeTypedRun(const Arguments& arguments, const std::filesystem::path& session, const RunResult& result);

/// The task's command, printable and short enough for a list.
std::string exampleCommand(const RunInputs& inputs, TaskId task);

} // namespace signalbox::app
