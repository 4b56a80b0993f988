#pragma once

#include "core/analysis/usage_summary.h"
#include "core/store/session.h"

#include <ostream>

namespace signalbox {

/// What `signalbox usage --json` prints. `run` is the snapshot that `usage` was made from.
void writeUsageJson(std::ostream& out, const RunInfo& info, const Snapshot& run, const Usage& usage);

} // namespace signalbox
