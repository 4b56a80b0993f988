#pragma once

#include "core/forecast/queue/queue_moment.h"

namespace signalbox::queue_model {

/// How long jobs are taken to run, and which count.
enum class Assumption : std::uint8_t { Limits, Expected, ExpectedWithoutPassedOver };

/// When each waiting job starts if the queue is served by priority with backfilling, and no more jobs come. It is far
/// coarser than the `slurm` strategy, and some hundred times faster: the trees make up the difference. If `wanted` has
/// any positions, it stops once those jobs have started. The jobs that it looked at are added to `effort`.
std::vector<double> runAhead(const QueueMoment& queue, Assumption assumption, std::span<const std::size_t> wanted,
                             double& effort);

} // namespace signalbox::queue_model
