#pragma once

#include "core/model/scenario.h"
#include "core/model/task_fields.h"
#include "core/model/workload.h"

#include <algorithm>

namespace signalbox {

/// The first and the last arrival; both 0 if there are no tasks.
std::ranges::minmax_result<Time> arrivalSpan(const Workload& tasks);

/// Divides the time between arrivals by `factor`, so 2 is twice the load. The first arrival stays where it is.
/// In a period, its start does, and the jobs from before it arrive then, with what was left of their run times.
/// Recordings are dropped, since they describe another load. Throws InputError unless the factor is positive.
std::shared_ptr<const Workload> scaleLoad(const Workload& tasks, double factor);

/// Keeps the tasks that arrive in [from, to), both counted from the first arrival, with their names and times.
/// A dependency on a task outside the window counts as met. Throws InputError if the window holds no task.
/// If the tasks cover a period already, it counts from that period's start, and cuts as cutPeriod() does.
std::shared_ptr<const Workload> cutWindow(const Workload& tasks, Duration from, Duration to = forever);

/// Changes one task's function, arrival, duration, CPUs, memory, GPUs, time limit or command, given as in a scenario
/// file. Empty text leaves it to the task's function. Recordings are dropped, as by scaleLoad(). Throws InputError.
std::shared_ptr<const Workload> editTask(const Scenario& scenario, TaskId task, TaskField field, std::string_view text);

/// Where the times of a window count from: the start of the tasks' period, else the first arrival.
Time windowOrigin(const Workload& tasks);

/// Keeps the jobs of a log that arrive in [from, to), and those that were running or waiting at `from`, which becomes
/// the start of its period. The hosts of those that were running are listed one by one, for a replay to put them there.
/// Throws InputError if that leaves none.
std::shared_ptr<Workload> cutPeriod(const Workload& log, Time from, Time to = never);

} // namespace signalbox
