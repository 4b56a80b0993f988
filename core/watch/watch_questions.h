#pragma once

// What can be asked of a watched cluster, and the answers.

#include "core/model/batch_queue.h"

namespace signalbox {

/// How long a job would wait, with its 80% interval. All are `forever` if it could not start.
struct ExpectedWait {
    Duration expected = forever;
    Duration low = forever;
    Duration high = forever;
};

/// When a job would start in one partition.
struct StartOption {
    /// A smaller request that would start sooner.
    struct Gain {
        std::string change; ///< Such as "a limit of 2 h" or "4 nodes".
        Duration wait{};
    };

    std::string partition;
    ExpectedWait wait;
    std::string reason; ///< A sentence.
    std::vector<Gain> gains;
};

/// How the jobs that are unfinished now are expected to go.
struct QueueOutcome {
    std::size_t waiting = 0; ///< Those that have a forecast.
    std::size_t stuck = 0;   ///< Those that could never start.
    Duration meanWait{};     ///< From now.
    Time lastFinish = never;
    std::vector<Time> starts; ///< Of the waiting jobs, in order.
};

struct ClusterWhatIf {
    struct JobShift {
        std::string job;
        Time current = never; ///< Its start.
        Time changed = never;
    };

    Time at;
    QueueOutcome current;
    QueueOutcome changed; ///< Of the same jobs.
    QueueOutcome added;   ///< Of the change's own jobs.
    std::vector<JobShift> mine;
};

} // namespace signalbox
