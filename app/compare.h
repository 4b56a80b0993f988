#pragma once

#include "app/command.h"
#include "core/analysis/totals.h"

namespace signalbox::app {

Option rankByOption();
/// Throws InputError, naming the near ones.
Metric rankByFrom(const Arguments& arguments);

} // namespace signalbox::app
