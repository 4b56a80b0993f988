#pragma once

#include "core/forecast/queue/queue_forecaster.h"

namespace signalbox::queue_model {

/// A waiting job that is not in the queue yet, because it is held, or waits for other jobs or for a time.
struct IneligibleJob {
    QueueEntry entry;
    JobRequest request;
};

/// Adds their forecasts to those of the other jobs. Each is taken to find the queue as it is now, once it is eligible.
/// One for which that cannot be foreseen gets no times. `jobs` are in order of id.
void forecastIneligible(std::span<const IneligibleJob> jobs, QueueForecaster& forecaster,
                        std::map<TaskId, QueueForecast>& forecasts);

} // namespace signalbox::queue_model
