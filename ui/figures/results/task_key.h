#pragma once

#include "core/model/ids.h"
#include "core/model/units.h"

#include <string>

namespace signalbox {
struct Snapshot;
}

namespace signalbox::ui {

/// Names a task in every snapshot of its run. Its id does not, in a watch: each poll may number the jobs anew.
class TaskKey {
public:
    TaskKey() = default;
    TaskKey(const Snapshot& run, TaskId task);

    /// None if it names no task, or the watch does not have the job.
    [[nodiscard]] TaskId in(const Snapshot& run) const;

private:
    TaskId task_;
    std::string job_; ///< Slurm's id. Empty unless the run is a watch.
    Time submitted_;  ///< Tells the lives of a requeued job apart.
};

} // namespace signalbox::ui
