#pragma once

#include "core/forecast/queue/observed_queue.h"
#include "core/forecast/queue/run_ahead.h"

namespace signalbox::queue_model {

/// What a look at the whole queue says of one waiting job. Times are seconds from then.
struct Standing {
    // When it would start.
    double byLimits = 0;   ///< If every job took its time limit.
    double expected = 0;   ///< If every job took its expected time.
    double unhindered = 0; ///< And if those that are passed over stayed where they are.
    double opens = 0;      ///< If no other job ran or waited, so that only closures kept it.
    double alone = 0;      ///< If no other job waited.
    double amongOwn = 0;   ///< If its user's jobs ran as many at a time as they lately have.
    bool fitsNow = false;
    double capacity = 1; ///< CPUs, of the pools that it may use.
    double freeCpus = 0;
    double runningWork = 0; ///< The CPU seconds that running jobs have left.
    // Of the waiting jobs of higher priority that share a pool with it. The first two leave out those at a limit.
    double jobsAhead = 0;
    double cpusAhead = 0;
    double workAhead = 0;
    double passedOver = 0; ///< How many jobs in the queue are.
    /// Of the other jobs that wait, the longest wait so far: by Likeness, and among those that are no larger.
    std::array<double, likenessCount> longestWait{};
    double longestWaitOfSmaller = 0;
    double smallerWaiting = 0;

    [[nodiscard]] double longestWaitOf(Likeness likeness) const {
        return longestWait.at(static_cast<std::size_t>(likeness));
    }
};

/// For the waiting jobs at these positions, in that order, or for all if none is given. Adds to `effort` as runAhead().
std::vector<Standing> standingsIn(const OrderedQueue& queue, std::span<const std::size_t> wanted, double& effort);

} // namespace signalbox::queue_model
