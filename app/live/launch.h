#pragma once

// Starting a live run from the command line. But for runLive(), the caller must hold a LiveProcess.

#include "app/command.h"
#include "app/live/follow.h"
#include "core/live/live.h"

namespace signalbox::app {

/// --live, --stay-open and --background.
Options liveOptions();
/// --session, --background and outputOptions(): what launchTyped() reads.
Options launchOptions();
/// SESSION, --run, --live and --background.
Options savedRunOptions();

/// Throws InputError if another of liveOptions() is given without --live.
bool wantsLive(const Arguments& arguments);
LiveOptions liveOptionsFrom(const Arguments& arguments);

/// Asks on a terminal, unless it has been given or --live gives it. Throws InputError if it is not.
void obtainConsent(const Arguments& arguments, const Consent& consent);

/// Leaves the run in the background if that is asked for, or else follows it and prints its summary and outputs.
ExitStatus followOrDetach(const Arguments& arguments, const RunHandlePtr& run);

/// `run --live`.
ExitStatus runLive(const Arguments& arguments);

/// Launches commands that were typed, as part of `command`. Standard output is left to `taskEnded`, and a short summary
/// goes to standard error. With --json or --background it is as `run --live`, and `taskEnded` is not called.
ExitStatus launchTyped(const Arguments& arguments, Scenario scenario, std::string command,
                       const TaskEndHandler& taskEnded);

} // namespace signalbox::app
