#pragma once

#include "core/model/watch_log.h"

namespace signalbox::polling {

/// Adds a period to some that are in order and apart, and keeps them so.
void addPeriod(std::vector<WatchGap>& periods, WatchGap period);

/// Whether accounting should know how the job ended, although the log does not. It has no record of a waiting array
/// task that was cancelled.
bool hasVanished(const Workload& log, TaskId job, Time polledAt);

/// The parts of the gaps that accounting has yet to read, and the whole of each in which a job vanished that it knows
/// nothing of. `unread` counts from 1970.
std::vector<WatchGap> unfilledGaps(std::span<const WatchGap> gaps, std::span<const WatchGap> unread,
                                   const Workload& log, Time polledAt);

} // namespace signalbox::polling
