#pragma once

#include "app/command.h"

namespace signalbox::app {

/// --live, --stay-open and --background.
Options liveOptions();

/// Throws InputError if another of those options is given without --live.
bool wantsLive(const Arguments& arguments);

/// `run --live`.
ExitStatus runLive(const Arguments& arguments);

} // namespace signalbox::app
