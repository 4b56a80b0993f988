#pragma once

#include "core/formats/text/table.h"
#include "core/model/workload.h"

namespace signalbox::polling {

/// What sacct or squeue says of one life of a job, or of a range of array tasks. Its times count from 1970.
struct SlurmJob {
    std::string id;
    std::string name;
    std::string user;
    std::string partition;
    TaskRow row; ///< Without the ids of those three.
    Recording recording;
    std::size_t rowIndex = 0; ///< In the answer.

    [[nodiscard]] Time submit() const { return row.arrival - recording.held; }
    /// The latest time that it shows to have passed.
    [[nodiscard]] Time latest() const;
};

struct SlurmJobs {
    std::vector<SlurmJob> jobs; ///< In order of submission.
    std::string problem;        ///< Why a row was left out, if any was.
};

/// Reads rows with sacct's headings and values, the first of which is JobID, as those of a cluster export are read.
/// Throws InputError if there are rows and none can be read.
SlurmJobs readJobRows(std::vector<std::string> headings, std::size_t count,
                      const std::function<void(std::size_t index, std::vector<std::string>& cells)>& fill);

/// Keeps the job's submission and its end.
void moveArrival(TaskRow& row, Recording& recording, Time arrival);

inline Time submitOf(const Workload& log, TaskId job) {
    return log.rows()[job].arrival - log.recordings[job].held;
}

inline bool isWaiting(const Recording& recording) {
    return recording.state == RecordedState::Pending;
}

/// Slurm forgot the job before anyone saw how it ended.
inline bool isLost(const Recording& recording) {
    return recording.state == RecordedState::Unknown;
}

} // namespace signalbox::polling
