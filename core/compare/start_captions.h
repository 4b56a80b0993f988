#pragma once

#include "core/analysis/snapshot.h"
#include "core/compare/caption_builder.h"

namespace signalbox {

/// Says where an attempt that was made at the snapshot's instant went, and why.
void tellStart(const Snapshot& run, const AttemptRecord& attempt, CaptionBuilder& caption);

/// The share of its memory that is local, rounded down, so that 100 means all.
int localPercent(const Allocation& allocation);

} // namespace signalbox
