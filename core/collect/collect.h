#pragma once

// Gathers a cluster export with Slurm's read-only commands.

#include "core/model/units.h"

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace signalbox {

struct CollectRequest {
    std::filesystem::path folder; ///< An export that is there already is added to.
    std::string login;            ///< The SSH host that has Slurm's commands; empty for this computer.
    std::string sshConfig;
    /// Dates in the cluster's time zone. Without `from` a new export has 30 days; without `to` it reaches until now.
    std::string from;
    std::string to;
    bool steps = false; ///< Also the jobs' steps, which tell the CPU time and memory that they used.
    Duration pause = std::chrono::milliseconds(500); ///< Between two queries for jobs.
    /// Told the fraction that is done, several times a second. Returning false stops the work.
    std::function<bool(double fraction)> progress;
};

struct Collected {
    std::size_t jobs = 0; ///< In the export now.
    std::size_t added = 0;
    std::string period; ///< What its log covers, such as "2026-03-01 00:00 to 2026-04-01 00:00 (UTC)"; may be empty.
    /// A sentence for each thing that the site hid or refused, or that was done otherwise than asked.
    std::vector<std::string> notes;
    bool stopped = false; ///< By `progress`. The same request carries on from there.
};

/// Throws InputError or EnvironmentError. Whatever happens, the folder keeps what it had, and each day that was read.
Collected collectExport(const CollectRequest& request);

/// A sentence on its jobs and its period.
std::string describe(const Collected& collected);

} // namespace signalbox
