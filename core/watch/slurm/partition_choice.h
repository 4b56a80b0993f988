#pragma once

#include "core/model/watch_log.h"
#include "core/watch/slurm/job_ledger.h"

namespace signalbox::polling {

/// A task has one partition. This gives each that waits in several the first in which it could start.
void choosePartitions(Workload& log, std::span<const WaitingTask> waiting, const Scenario& cluster,
                      const ClusterStatus& status);

} // namespace signalbox::polling
