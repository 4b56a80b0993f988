#pragma once

#include "core/strategy/strategy.h"

namespace signalbox {

/// In the order of the `objective` setting's choices.
enum class Objective : std::uint8_t { CompletionTime, Makespan, Deadlines };

/// One queue, ordered for the objective by learned run times, with backfilling and a bound on how long backfilling
/// delays the head.
std::unique_ptr<Strategy> makeLearnedQueue(Objective objective);
/// Smallest ETA; and work that has not started moves to an endpoint that falls idle, if it would finish sooner there.
std::unique_ptr<Strategy> makeRebalancing();

} // namespace signalbox
