#include "core/analysis/trainer_paces.h"

namespace signalbox {

TrainerPaces trainerPacesOf(const Snapshot& run) {
    TrainerPaces paces;
    absl::flat_hash_map<AttemptId, std::pair<Time, double>> lastSteps;
    for (const auto& [time, sample] : run.policySamples) {
        std::optional<TrainerMeasured> measured = measuredIn(sample);
        if (!measured || measured->steps <= 0) {
            continue;
        }
        auto& [from, steps] = lastSteps.try_emplace(measured->attempt, time, measured->steps).first->second;
        if (time <= from || measured->steps <= steps || measured->profile.iteration <= Duration{}) {
            continue;
        }
        // A report that came late must not make the next stretch look faster than the trainer can go.
        const double speed =
            std::min((measured->steps - steps) / toSeconds(time - from), 1 / toSeconds(measured->profile.iteration));
        steps = measured->steps;
        std::vector<TrainerPace>& ofAttempt = paces[measured->attempt];
        ofAttempt.push_back({std::exchange(from, time), time, speed, std::move(*measured)});
    }
    return paces;
}

} // namespace signalbox
