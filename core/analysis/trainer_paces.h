#pragma once

#include "core/analysis/snapshot.h"
#include "core/model/trainer_measured.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// How a live trainer went between two of its reports.
struct TrainerPace {
    Time from;
    Time to;
    double stepsPerSecond = 0; ///< In this stretch alone, with any waits for its team mates.
    TrainerMeasured measured;  ///< The report at its end.

    /// The share of the time that goes on something which takes so many seconds of each step.
    [[nodiscard]] double shareOf(double seconds) const { return std::min(seconds * stepsPerSecond, 1.0); }
};

/// The paces of each attempt that has any, in order of time.
using TrainerPaces = absl::flat_hash_map<AttemptId, std::vector<TrainerPace>>;

/// Takes a pass over the policy samples.
TrainerPaces trainerPacesOf(const Snapshot& run);

} // namespace signalbox
