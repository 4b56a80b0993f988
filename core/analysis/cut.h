#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

/// Whether the task waited or ran at some time in the range, as far as the run has come.
inline bool wasActiveIn(const TimeRange& range, const Snapshot& run, const TaskRecord& task) {
    return range.meets(task.arrival, std::min(task.finish, run.now));
}

/// The part of a run that lies in a range, as a snapshot that begins and ends with it.
///
/// Its tasks are those that waited or ran at some time in the range, as sacct selects jobs. They keep their whole
/// records, and its counts, waits and ETA scores are over them. Every other task has a blank record; see
/// Snapshot::includes(). Its curves, utilization, lanes and log cover the range alone, and its endpoints and nodes hold
/// what they held as the range ended. It has no makespan.
///
/// It takes a pass over the tasks and attempts. Below Depth::Full, only the tasks and curves are cut.
SnapshotPtr cutTo(const Snapshot& run, const TimeRange& range);

} // namespace signalbox
