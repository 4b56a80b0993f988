#pragma once

// How many servers and workers each training job of one site gets. These know nothing of the scheduler.

#include "core/predict/step_speed.h"

#include <span>

namespace signalbox {

/// A job that has been granted one server and one worker.
struct SizedJob {
    Resources server;
    Resources worker;
    StepCurve curve;
    double stepsLeft = 0;
    double weight = 1; ///< Multiplies its gains.
    JobSize size{1, 1};

    [[nodiscard]] Resources bundle() const { return server + worker; }
    [[nodiscard]] double secondsLeft(JobSize at) const { return stepsLeft * curve.seconds(at.servers, at.workers); }
};

struct SiteBudget {
    Resources total;
    Resources free; ///< After each job's first server and worker.
    JobSize most;
};

/// What the time saved by one more server or worker is divided by: its amount of its dominant resource, or its share.
enum class GainBasis : std::uint8_t { Amount, Share };

// Each takes jobs in order of arrival, which breaks ties, and skips whatever does not fit.

/// Optimus: the next server or worker goes to the job whose remaining time it shortens most for what it takes.
void growByMarginalGain(std::span<SizedJob> jobs, SiteBudget budget, GainBasis basis);

/// DRF: the next server and worker, as a bundle, go to the job with the least dominant share.
void growByFairShare(std::span<SizedJob> jobs, SiteBudget budget);

/// Tetris: fills nodes in turn with the bundles that match their free room best, of the jobs with least work left.
/// `nodes` is the room of each before any job has any.
void growByPacking(std::span<SizedJob> jobs, SiteBudget budget, std::vector<Resources> nodes);

} // namespace signalbox
