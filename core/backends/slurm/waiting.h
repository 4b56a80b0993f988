#pragma once

// What squeue says of a job that has not started, in the run's terms.

#include "core/backends/slurm/replies.h"

namespace signalbox::slurm {

struct Waiting {
    std::string reason;
    Time start = never; ///< Slurm's estimate.
};

/// `listedAt` is the time of the listing by the login host's clock, and `now` the same by the run's.
Waiting waitingOf(const QueueRow& row, std::optional<std::chrono::sys_seconds> listedAt, Time now);

/// Slurm revises its estimates all the time.
bool movedNoticeably(Time before, Time now, Time start);

/// None unless it is a number.
BatchJobId batchJobIdIn(std::string_view digits);

} // namespace signalbox::slurm
