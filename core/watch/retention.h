#pragma once

#include "core/model/watch_log.h"

namespace signalbox {

/// The most that a watch holds.
inline constexpr std::size_t mostEndedJobs = 250'000;

/// Forgets the jobs, closures and gaps that ended more than `keep` before the latest poll, and the oldest ended jobs
/// beyond the most that a watch holds. It waits until that is worth while, since it renumbers the remaining jobs.
/// Returns whether it did.
bool forgetOld(WatchLog& log, Duration keep);

} // namespace signalbox
