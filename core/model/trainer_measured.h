#pragma once

#include "core/model/events.h"
#include "core/model/function.h"

namespace signalbox {

/// What has been measured of one attempt of a live trainer, from its launch until now. A time or rate of 0 is not
/// known.
struct TrainerMeasured {
    AttemptId attempt;
    bool resumed = false;      ///< It carries on from a checkpoint, so its start-up is part of a restart.
    Duration startup{};        ///< From its launch to its first step.
    Duration checkpoint{};     ///< From the request to stop until it had saved its work and exited.
    double steps = 0;          ///< Of the job, over all its attempts.
    double stepsPerSecond = 0; ///< With any waits for its team mates.
    /// Worker 0's mean step, without those waits. It has four stages, or none if the trainer times none.
    StageProfile profile;
    double cpus = 0; ///< That worker 0 kept busy.
    std::optional<double> gpus;
    double readRate = 0; ///< Bytes a second.

    bool operator==(const TrainerMeasured&) const = default;
};

/// As a samples::measured.
PolicySample sampleOf(const TrainerMeasured& measured);
/// Nothing if it is another kind of sample.
std::optional<TrainerMeasured> measuredIn(const PolicySample& sample);

} // namespace signalbox
