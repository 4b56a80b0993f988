#pragma once

#include "core/model/workload.h"

#include <algorithm>

namespace signalbox {

/// The first and the last arrival; both 0 if there are no tasks.
std::ranges::minmax_result<Time> arrivalSpan(const Workload& tasks);

/// Divides the time between arrivals by `factor`, so 2 is twice the load. The first arrival stays where it is.
/// Recordings are dropped, since they describe another load. Throws InputError unless the factor is positive.
std::shared_ptr<const Workload> scaleLoad(const Workload& tasks, double factor);

/// Keeps the tasks that arrive in [from, to), both counted from the first arrival, with their names and times.
/// A dependency on a task outside the window counts as met. Throws InputError if the window holds no task.
std::shared_ptr<const Workload> cutWindow(const Workload& tasks, Duration from, Duration to = forever);

} // namespace signalbox
