#pragma once

#include "core/watch/slurm/job_ledger.h"
#include "core/watch/slurm/site_rules.h"

namespace signalbox::polling {

/// What a poll asks about nodes. Only the first two are asked each time.
struct NodeCalls {
    collect::SlurmCall nodes;
    collect::SlurmCall reservations;
    collect::SlurmCall events;
    collect::SlurmCall pastReservations;
};

/// Gives the log its endpoints, rules and settings, and the status of its nodes and partitions. Its workload must be up
/// to date, and its closures are carried on. Without an answer about nodes, they are guessed. Returns false if the
/// answers about the past were of no use. Throws InputError.
bool describeCluster(Scenario& scenario, ClusterStatus& status, const SiteRules& site, const NodeCalls& calls,
                     const PollTimes& times);

} // namespace signalbox::polling
