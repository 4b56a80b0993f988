#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

/// What a table of Slurm's jobs is.
enum class SlurmJobs : std::uint8_t {
    Log,   ///< What happened. A job that had not ended takes its time so far.
    Queue, ///< What was yet to happen. A job that had not ended takes its time limit.
};

/// Reads a table with sacct's headings and values, whichever layout it came from.
Contents readSlurmJobs(Table table, const Reading& reading, SlurmJobs kind = SlurmJobs::Log);
/// The same, for a table that came from no file: all its jobs, as an export's log is read.
std::shared_ptr<Workload> readWholeSlurmLog(Table table, LoadNotes& notes);

} // namespace signalbox::formats
