#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

/// A sentence for each thing that a reader of a watch's figures should know: that its cluster is simulated, what the
/// site hides, and which periods are missing. None for a snapshot without Snapshot::cluster.
std::vector<std::string> watchCaveats(const Snapshot& run);

} // namespace signalbox
