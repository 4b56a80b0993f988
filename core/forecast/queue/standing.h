#pragma once

#include "core/forecast/queue/observed_queue.h"

namespace signalbox::queue_model {

/// What a look at the whole queue says of one waiting job. Times are seconds from then.
struct Standing {
    std::array<double, 3> starts{}; ///< By Assumption.
    double alone = 0;               ///< If no other job waited.
    double amongOwn = 0;            ///< If its user's jobs ran as many at a time as they lately have.
    bool fitsNow = false;
    double capacity = 0; ///< CPUs, of the pools that it may use.
    double freeCpus = 0;
    double runningWork = 0; ///< The CPU seconds that running jobs have left.
    // Of the waiting jobs of higher priority that share a pool with it.
    double jobsAhead = 0;
    double cpusAhead = 0;
    double workAhead = 0;
    double passedOver = 0; ///< How many jobs in the queue are.
    /// Of the other jobs that wait, the longest wait so far: by Likeness, and among those that are no larger.
    std::array<double, likenessCount> longestWait{};
    double longestWaitOfSmaller = 0;
    double smallerWaiting = 0;

    [[nodiscard]] double start(Assumption assumption) const { return starts.at(static_cast<std::size_t>(assumption)); }
};

/// For the waiting jobs at these positions, in that order, or for all if none is given. Adds to `effort` as runAhead().
std::vector<Standing> standingsIn(const OrderedQueue& queue, std::span<const std::size_t> wanted, double& effort);

} // namespace signalbox::queue_model
