#pragma once

#include "core/model/scenario.h"

namespace signalbox::app {

/// If a task's command names a function that the user's bash has exported (`export -f`), defines all such functions in
/// each endpoint's `setup`. The environment would carry them neither through /bin/sh, nor to a host, nor into a rerun.
void addExportedFunctions(Scenario& scenario);

} // namespace signalbox::app
