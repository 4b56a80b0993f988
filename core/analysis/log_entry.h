#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

/// What Snapshot::log keeps of an event that `run` has just taken; nothing if it is routine.
std::optional<LogEntry> logEntryFor(const Snapshot& run, const Event& event);

} // namespace signalbox
