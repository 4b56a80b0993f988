// How much of the machine was allocated on average, over a snapshot's run or range.
#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox::ui {

struct MeanUse {
    Utilization shares;
    /// Set for a log that lacks most jobs before this time, which the shares then leave out. See incompleteBefore().
    std::optional<Time> from;
};

/// For a recorded run it takes a pass over the log.
MeanUse meanUseOf(const Snapshot& run);

/// Whether what is held at the snapshot's last moment says little, as when all tasks have ended, and means are known.
bool showsMeans(const Snapshot& run);

// Each is a share of what it had while it had it, and none if it has none of the resource, or has it without limit.
// They need Depth::Full.
std::optional<double> meanShareOf(const Snapshot& run, EndpointId endpoint, Resource resource);
std::optional<double> meanShareOf(const Snapshot& run, NodeId node, Resource resource);

} // namespace signalbox::ui
