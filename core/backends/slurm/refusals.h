#pragma once

// What it means when sbatch refuses a job.

#include <cstdint>
#include <string_view>

namespace signalbox::slurm {

enum class Refusal : std::uint8_t {
    Limit,     ///< Too many jobs are in the queue; it will be taken later.
    Closed,    ///< Its partition is drained or inactive; it will be taken when that opens.
    Uncertain, ///< The controller did not answer, and may have taken the job.
    Final,
};

Refusal refusalOf(int status, std::string_view complaint);

/// The limit that sbatch names before its sentence on policy, such as "MaxCpuPerAccount"; empty if there is none.
std::string_view limitNamedIn(std::string_view complaint);

} // namespace signalbox::slurm
