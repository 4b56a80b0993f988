#pragma once

#include "core/watch/cluster_source.h"

namespace signalbox {

/// As demoSource(), but on this clock.
std::unique_ptr<ClusterSource> demoSource(std::function<std::chrono::system_clock::time_point()> clock);

} // namespace signalbox
