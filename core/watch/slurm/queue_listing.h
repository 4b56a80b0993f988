#pragma once

// What is asked of squeue, and the reader of its answer.

#include "core/collect/slurm_client.h"
#include "core/watch/slurm/slurm_job.h"

namespace signalbox::polling {

/// A row of squeue. Its times count from 1970.
struct ListedJob {
    SlurmJob job;      ///< If it waits and is not eligible, it arrives at its submission.
    std::string rawId; ///< The number that an array task or a component has beside its id.
    // The rest is of a waiting job.
    std::string reason;
    std::string dependency;
    double priority = 0;
    std::vector<std::string> partitions; ///< Only if it asks for several. The job has the first.
    Time notBefore = never;              ///< Only if that is yet to come.
    Time estimate = never;
};

struct QueueListing {
    std::vector<ListedJob> jobs; ///< In order of submission.
    /// The jobs that are there, but of which nothing can be taken: a completing job shows neither how it ended nor all
    /// its nodes.
    std::vector<std::string> unclear;
    std::string problem; ///< Why a row could not be read, if any could not.
};

/// Asks for every job that the controller remembers, with `mark` after each cell.
collect::SlurmCall queueCall(std::string_view mark);

/// Throws InputError if the answer is damaged.
QueueListing readQueueListing(std::string_view answer, std::string_view mark, Time now);

} // namespace signalbox::polling
