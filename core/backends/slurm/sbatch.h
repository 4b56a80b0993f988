#pragma once

// What is said to Slurm's commands, and what their refusals mean.

#include "core/backends/backend.h"
#include "core/backends/process.h"

#include <set>

namespace signalbox::slurm {

/// Runs a script where the endpoint's Slurm commands are, with its `env`. Read the output with Shell::unmarked.
ProcessSpec onLoginHost(const Endpoint& endpoint, std::string_view script);

/// Shell commands that set these variables.
std::string exports(const std::map<std::string, std::string>& env);

/// Of Slurm's partitions, those that the endpoint stands for: the ones in `sbatch_args`, else in `partitions`, else the
/// one with its name. None means Slurm's default.
std::vector<std::string> partitionsOf(const Endpoint& endpoint, const std::set<std::string>& known);

/// The task's own limit, else the endpoint's.
Duration timeLimitOf(const Task& task, const Endpoint& endpoint);

/// sbatch's options for a job's resources and the endpoint's account, as shell words. `sbatch_args` come last, and win.
std::string sbatchOptions(const Job& job, const Endpoint& endpoint, const std::vector<std::string>& partitions);

enum class Refusal : std::uint8_t {
    Limit,     ///< Too many jobs are in the queue; it will be taken later.
    Uncertain, ///< The controller did not answer, and may have taken the job.
    Final,
};

Refusal refusalOf(int status, std::string_view complaint);

} // namespace signalbox::slurm
