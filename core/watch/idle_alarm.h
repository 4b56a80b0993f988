#pragma once

#include "core/model/run_inputs.h"
#include "core/model/watch_log.h"

namespace signalbox {

/// Gives notice when a tenth of a partition's CPUs have been idle for ten minutes while jobs that would fit on them
/// wait. Jobs that wait for a limit, a hold, a dependency or a reservation do not count. It tells of each such spell
/// once, and of none within three hours of the last notice of this kind.
class IdleAlarm {
public:
    /// After each poll, once it has its forecasts. `inputs` are those of its log.
    void check(const RunInputs& inputs, ClusterStatus& status);

private:
    std::map<std::string, Time> idleSince_; ///< By partition; `never` once the spell has been told.
};

} // namespace signalbox
