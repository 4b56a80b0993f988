#pragma once

#include "core/backends/slurm/sbatch.h"

namespace signalbox::slurm {

struct TestAnswer {
    bool accepted = false;
    Refusal refusal = Refusal::Final;
    std::string complaint;
    std::optional<Duration> wait; ///< Slurm's estimate.

    [[nodiscard]] bool final() const { return !accepted && refusal == Refusal::Final; }
};

/// Asks `sbatch --test-only` about a job with these options.
TestAnswer testJob(const Endpoint& endpoint, const std::string& options);

/// For a job that is not accepted now, but will be.
void warnOfWait(const TestAnswer& answer, EndpointCheck& check);

/// Asks the same about the commonest kinds of task in `work` that fit the endpoint as it was discovered,
/// or else about a small job. `work` may be null.
void tryTestJobs(const Partitions& partitions, const RunInputs* work, EndpointCheck& check);

} // namespace signalbox::slurm
