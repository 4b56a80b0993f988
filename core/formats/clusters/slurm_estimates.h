#pragma once

#include "core/formats/clusters/slurm_closures.h"

namespace signalbox::formats {

/// Gives the log's jobs Slurm's first estimate of their start, from a table with the columns job, asked_at and
/// estimated_start. Of a requeued job, the life that was waiting at the time gets it. Throws InputError.
void addSlurmEstimates(const Source& source, ExportClock& clock, Workload& log, LoadNotes& notes);

} // namespace signalbox::formats
