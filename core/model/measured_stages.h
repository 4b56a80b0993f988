#pragma once

#include "core/model/trainer_measured.h"

namespace signalbox {

/// The profile of a job whose steps have been timed. If its trainer times no stages, those that were typed keep their
/// proportions; without them it has no profile.
inline std::optional<StageProfile> profileFrom(const StageProfile& measured, const StageProfile* typed) {
    if (!measured.stages.empty()) {
        return measured;
    }
    if (typed == nullptr || typed->iteration <= Duration{}) {
        return std::nullopt;
    }
    StageProfile scaled{typed->stages, measured.iteration};
    for (Duration& stage : scaled.stages) {
        stage = fromSeconds(toSeconds(stage) * toSeconds(measured.iteration) / toSeconds(typed->iteration));
    }
    return scaled;
}

/// A guess at the stages of a trainer that times none, from what worker 0 keeps busy: its share of its GPUs, then a
/// CPU. The rest of a step is storage if it reads anything, and otherwise network.
inline StageProfile stagesFromUse(const TrainerMeasured& use, Gpus held) {
    const double step = toSeconds(use.profile.iteration);
    const double gpu = held > Gpus{} ? step * std::min(use.gpus.value_or(0) / held.value(), 1.0) : 0;
    const double cpu = std::min(step * use.cpus, step - gpu);
    const Duration rest = fromSeconds(step - gpu - cpu);
    const bool reads = use.readRate > 0;
    return {{reads ? rest : Duration{}, fromSeconds(cpu), fromSeconds(gpu), reads ? Duration{} : rest},
            use.profile.iteration};
}

} // namespace signalbox
