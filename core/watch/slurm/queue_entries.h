#pragma once

#include "core/model/watch_log.h"
#include "core/watch/slurm/job_ledger.h"

#include <map>

namespace signalbox::polling {

/// How many tasks of each array may run at once. squeue does not say, but it shows when that many do.
using ArrayThrottles = std::map<std::string, std::size_t, std::less<>>;

/// An entry for each waiting job of the log. One that is not listed keeps what it had in `before`. It also gives the
/// jobs Slurm's first estimates, and updates the throttles.
std::vector<QueueEntry> queueEntries(Workload& log, const QueueListing& listing, std::span<const WaitingTask> waiting,
                                     const ClusterStatus& before, ArrayThrottles& throttles);

} // namespace signalbox::polling
