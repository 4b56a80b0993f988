#pragma once

#include "core/analysis/snapshot.h"

#include <ostream>

namespace signalbox {

/// The run in the Trace Event format, which Perfetto and chrome://tracing open: a process for each node, a thread for
/// each of its rows, and counters for the whole run. Needs Depth::Full.
void writePerfettoTrace(std::ostream& out, const Snapshot& run);

} // namespace signalbox
