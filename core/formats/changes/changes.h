#pragma once

// The overrides that ask what a cluster would do with other nodes, limits or work. Each throws InputError.

#include "core/model/scenario.h"

namespace signalbox::formats {

/// True for `work`, a limit's key and `maintenance.NODES`, which need a scenario that is wholly loaded.
bool changesCluster(std::string_view key);

/// Follows a change in the number of nodes of some of `before`'s endpoints. New nodes of a cluster get the next free
/// host names, and join the closures that hold every node. An SSH host's name is never made up.
void nameNodes(Scenario& scenario, const Scenario& before);

/// The name of each endpoint's nodes, in order.
std::vector<std::vector<std::string>> nodeNamesOf(const Scenario& scenario);

/// Keeps ordinary jobs off the nodes of a host list, or off `*` for all, as a maintenance reservation does. The period
/// is DAY, FROM/TO or FROM/LENGTH. FROM is a date, or a time after the first arrival.
void addMaintenance(Scenario& scenario, std::string_view nodes, std::string_view period);

/// From when the log's own period begins to its last arrival.
std::ranges::minmax_result<Time> submissionPeriod(const Workload& tasks);

/// Multiplies the CPU time that is asked for in the period by `factor`. The seed draws jobs of all sizes to leave out,
/// or to submit again at the arrival of another. Every other job, and every date, stays as it is.
std::shared_ptr<const Workload> scaleWork(const Scenario& scenario, double factor);

/// Seconds on all its CPUs, for each task. It is 0 for one that never ran, or that arrived before the period.
IdVector<TaskId, double> cpuTimesOf(const Scenario& scenario);

/// A limit of a QOS, an account or a user.
struct NamedLimit {
    std::string key;    ///< "qos.normal.jobs_per_user"
    std::string phrase; ///< "running jobs per user in the QOS normal"
    UsageLimit limit;
};

/// Without those that an association only inherits.
std::vector<NamedLimit> limitsOf(const ClusterRules& rules);

bool isLimitKey(std::string_view key);
/// The value is a number, a relative one, or "none". Those who inherited the limit get the new one too.
void setLimit(Scenario& scenario, std::string_view key, std::string_view value);

} // namespace signalbox::formats
