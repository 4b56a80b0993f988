#pragma once

// The command and the values of `signalbox each`, from its words, files and standard input.

#include "app/command.h"
#include "core/live/sweep.h"

namespace signalbox::app {

/// COMMAND, --with, --arg-file, --null, --quote, and what each task asks for.
Options sweepOptions();

/// Reads standard input to its end if nothing else gives the values of {}, unless the run is to stay open and has no
/// command. Throws InputError.
Sweep sweepFrom(const Arguments& arguments);

} // namespace signalbox::app
