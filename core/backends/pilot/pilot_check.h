#pragma once

#include "core/backends/slurm/sbatch.h"

namespace signalbox {

/// Fills in what the endpoint's `pilot` leaves open, and asks sbatch whether it would take such a job. If `work` is not
/// null it must be the run's whole work, since pilots are cut to its size.
EndpointCheck checkPilotEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                 const RunInputs* work);

/// sbatch's options for one pilot of an endpoint whose size is settled, as shell words.
std::string pilotOptions(const Endpoint& endpoint, const slurm::Partitions& partitions);

} // namespace signalbox
