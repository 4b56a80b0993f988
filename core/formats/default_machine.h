#pragma once

#include "core/model/scenario.h"

namespace signalbox::formats {

/// A cluster for a trace that describes none. Its nodes fit the largest task, and it has as many as the log had busy at
/// once or, without a log, as the tasks would keep 80% busy. It is in every partition that the tasks name.
EndpointEntry machineFor(const Scenario& scenario);

} // namespace signalbox::formats
