#pragma once

// What a scheduler did at one instant, and why, in the present tense. It quotes users' names, so never show it as
// markup.

#include "core/analysis/snapshot.h"

namespace signalbox {

/// Sentences such as "D backfills: it ends before C can start." `before` is the run just before the instant of `run`,
/// and both need Depth::Full. It takes a pass over the tasks and attempts. Empty if nothing happened.
std::string captionOf(const Snapshot& before, const Snapshot& run);

/// The time from which room is kept for a waiting task; `never` if none is.
Time reservedFrom(const Snapshot& run, TaskId task);

} // namespace signalbox
