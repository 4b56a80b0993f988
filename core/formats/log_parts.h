#pragma once

#include "core/model/workload.h"

#include <functional>

namespace signalbox {

struct KeptTasks {
    std::shared_ptr<Workload> tasks; ///< Its tables have only the names that these use.
    IdVector<TaskId, TaskId> newIds; ///< None for a task that was left out.
};

/// Keeps their order, names and times. A dependency on a task that is left out counts as met.
KeptTasks tasksWhere(const Workload& tasks, const std::function<bool(TaskId)>& keep);

/// When a job left the cluster, or was last seen there; its arrival if the log does not say.
Time recordedEnd(const Workload& log, TaskId id);

/// Sets Workload::periodStart, and writes out the hosts of the jobs that had started by then.
void beginPeriod(Workload& log, Time from);

} // namespace signalbox
