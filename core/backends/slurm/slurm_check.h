#pragma once

#include "core/backends/backend.h"

namespace signalbox {

/// Asks sinfo for the endpoint's partitions and nodes, and sbatch whether it would take a job.
EndpointCheck checkSlurmEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder);

/// The same, with jobs like those of the tasks that could go there.
EndpointCheck checkSlurmEndpointFor(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                    const RunInputs& work);

} // namespace signalbox
