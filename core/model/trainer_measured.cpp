#include "core/model/trainer_measured.h"

#include "core/model/interleave.h"
#include "core/model/policy_samples.h"

namespace signalbox {

PolicySample sampleOf(const TrainerMeasured& measured) {
    PolicySample sample{.name = std::string(samples::measured),
                        .task = measured.attempt.task,
                        .values = {1.0 * measured.attempt.number, measured.resumed ? 1.0 : 0.0,
                                   toSeconds(measured.startup), toSeconds(measured.checkpoint), measured.steps,
                                   measured.stepsPerSecond, measured.cpus, measured.gpus.value_or(-1),
                                   measured.readRate, toSeconds(measured.profile.iteration)}};
    const std::array<double, cycleSlots> stages = stageSeconds(measured.profile);
    sample.values.insert(sample.values.end(), stages.begin(), stages.end());
    return sample;
}

std::optional<TrainerMeasured> measuredIn(const PolicySample& sample) {
    constexpr std::size_t firstStage = 10;
    const std::vector<double>& values = sample.values;
    if (sample.name != samples::measured || !sample.task || values.size() < firstStage + cycleSlots ||
        !std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
        return std::nullopt;
    }
    TrainerMeasured measured{.attempt = {sample.task, static_cast<std::uint32_t>(std::clamp(values[0], 0.0, 4e9))},
                             .resumed = values[1] != 0,
                             .startup = fromSeconds(values[2]),
                             .checkpoint = fromSeconds(values[3]),
                             .steps = values[4],
                             .stepsPerSecond = values[5],
                             .cpus = values[6],
                             .gpus = values[7] < 0 ? std::nullopt : std::optional(values[7]),
                             .readRate = values[8]};
    measured.profile.iteration = fromSeconds(values[9]);
    if (const auto stages = std::span(values).subspan(firstStage, cycleSlots); std::ranges::max(stages) > 0) {
        std::ranges::transform(stages, std::back_inserter(measured.profile.stages),
                               [](double seconds) { return fromSeconds(seconds); });
    }
    return measured;
}

} // namespace signalbox
