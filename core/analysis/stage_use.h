#pragma once

#include "core/analysis/trainer_paces.h"
#include "core/model/interleave.h"

namespace signalbox {

/// What the jobs that hold GPUs do with their time. A live run has only what its trainers have reported, and never
/// the stage times that were typed. A series is empty where nothing is known.
struct StageUse {
    /// The share of the time that goes on storage, CPU, GPU and network, averaged over all GPUs.
    std::array<TimeSeries, cycleSlots> stages;
    // Live: summed over each trainer's worker 0.
    TimeSeries cpus;
    TimeSeries gpus;
    TimeSeries readRate; ///< Bytes a second.

    std::size_t jobs = 0;       ///< That have started.
    std::size_t jobsStaged = 0; ///< Those of them that count in `stages`.
};

/// Takes a pass over the attempts.
StageUse stageUseOf(const Snapshot& run, const TrainerPaces& paces);

} // namespace signalbox
