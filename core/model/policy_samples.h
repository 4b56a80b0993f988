#pragma once

// The names and layouts of PolicySample events. Sessions store them: a layout may only grow at its end.

#include <string_view>

namespace signalbox::samples {

/// A probe of the task's function is over: servers, workers, the seconds it took, steps a second (0 if it failed).
inline constexpr std::string_view probe = "probe";

/// The task's function has a new StepCurve: its five weights.
inline constexpr std::string_view speedFit = "speed-fit";

/// The task has a new LossCurve: b0, b1, b2, its origin, and the epochs that the task is expected to take.
inline constexpr std::string_view lossFit = "loss-fit";

/// What the task has reported since its last such sample: pairs of an epoch and its loss.
inline constexpr std::string_view losses = "losses";

/// What has been measured of an attempt of a live trainer; see TrainerMeasured. The attempt's number, 1 if it resumed,
/// the seconds of its start-up and of its checkpoint, steps, steps a second, CPUs, GPUs (-1 if not known), bytes read a
/// second, the seconds of an iteration, and those of each of its four stages.
inline constexpr std::string_view measured = "measured";

} // namespace signalbox::samples
