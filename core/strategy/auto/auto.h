#pragma once

#include "core/strategy/strategy.h"

namespace signalbox {

/// In the order of the `objective` setting's choices.
enum class Objective : std::uint8_t { CompletionTime, Makespan, Deadlines };

/// The policy for general work: one queue, ordered for the objective by learned run times, from which each task goes
/// where it is predicted to finish first. Without an objective it takes the one that suits the run.
std::unique_ptr<Strategy> makeLearnedQueue(std::optional<Objective> objective);

} // namespace signalbox
