#pragma once

#include "app/command.h"
#include "app/terminal.h"
#include "core/analysis/totals.h"
#include "core/formats/load.h"
#include "core/store/session.h"

namespace signalbox::app {

/// SCENARIO and --run.
Options scenarioOptions();

/// --endpoints, --trace, --functions, --format, --seed and --set.
Options inputOptions();

/// The SCENARIO argument (a file, demo:NAME or a session), or else `base`, with the input options and --strategy laid
/// over it. Warnings go to standard error. See LoadRequest::wholeLog.
LoadedScenario loadFrom(const Arguments& arguments, Mode mode, std::optional<Scenario> base = {},
                        bool wholeLog = false);

/// The same for a recorded run: all of the log, and no warning about what only a replay would do.
Scenario loadLog(const Arguments& arguments);

/// The value of --run, or 0 for the latest run.
RunNumber runNumberFrom(const Arguments& arguments);

LoadProgress showLoading(const ProgressLine& line);

/// `signalbox COMMAND` with the arguments that decide its result, quoted for a shell.
std::string reproducingCommand(std::string_view command, const Arguments& arguments);

/// The same with every one of these options that was given.
std::string typedCommand(std::string_view command, const Options& options, const Arguments& arguments);

Option rankByOption();
/// Throws InputError, naming the near ones.
Metric rankByFrom(const Arguments& arguments);

} // namespace signalbox::app
