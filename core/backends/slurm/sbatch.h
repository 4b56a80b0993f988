#pragma once

// Builds the arguments of Slurm's commands.

#include "core/backends/backend.h"
#include "core/backends/process.h"
#include "core/backends/slurm/replies.h"

namespace signalbox::slurm {

/// Shell commands that set the endpoint's `env`. If sbatch would send jobs to another cluster, they also set $cluster
/// to the option that makes any of Slurm's commands go there.
std::string loginSettings(const Endpoint& endpoint);

/// Runs a script where the endpoint's Slurm commands are, after loginSettings(). Read the output with Shell::unmarked.
ProcessSpec onLoginHost(const Endpoint& endpoint, std::string_view script);

/// Shell commands that set these variables.
std::string exports(const std::map<std::string, std::string>& env);

/// Of Slurm's partitions, those that the endpoint stands for: the ones in `sbatch_args`, else in `partitions`, else the
/// one with its name. None means Slurm's default.
std::vector<std::string> partitionsOf(const Endpoint& endpoint, const std::set<std::string>& known);

/// The value of --partition for a task that names `own`, or none. Empty leaves the choice to Slurm.
std::string partitionFor(const std::string& own, const Endpoint& endpoint, const Partitions& known);

/// True if the task names no partition, or one of the endpoint's as it was discovered.
bool takesPartitionOf(const Endpoint& endpoint, const Task& task, const Catalog& catalog);

/// The task's own limit, else the endpoint's.
Duration timeLimitOf(const Task& task, const Endpoint& endpoint);

/// What a job asks of Slurm.
struct Request {
    std::int64_t nodes = 1;
    Resources each; ///< On each node.
    Duration timeLimit = forever;
    std::string partition;
    std::string gpuType;
    std::string constraint;
};

/// For a task, without its size and partition.
Request requestOf(const Task& task, const Function& function, const Endpoint& endpoint);

/// A task's request on the fewest nodes that hold it. Nothing if the endpoint has too few.
std::optional<Request> spreadOver(const Endpoint& endpoint, const Task& task, Request request);

/// sbatch's options for a request and the endpoint's account, as shell words. `sbatch_args` come last, and win.
std::string sbatchOptions(const Request& request, const Endpoint& endpoint);

/// A sentence for each thing that the task asks for and that its job will not get.
std::vector<std::string> unmetRequests(const Task& task, const Function& function, const Request& request,
                                       const Endpoint& endpoint);

} // namespace signalbox::slurm
