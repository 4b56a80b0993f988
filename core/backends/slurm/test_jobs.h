#pragma once

#include "core/backends/slurm/sbatch.h"

namespace signalbox::slurm {

/// Asks `sbatch --test-only` about the commonest kinds of task in `work` that fit the endpoint as it was discovered,
/// or else about a small job. `work` may be null.
void tryTestJobs(const Partitions& partitions, const RunInputs* work, EndpointCheck& check);

} // namespace signalbox::slurm
