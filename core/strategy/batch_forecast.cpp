#include "core/strategy/batch_forecast.h"

namespace signalbox {
const BatchForecast* batchForecastOf(const State& state, EndpointId endpoint) {
    return endpoint.index() < state.batchForecasts.size() ? state.batchForecasts[endpoint].get() : nullptr;
}

void BatchForecast::setWait(const Task& task, Duration wait) {
    if (waits_.size() < mostShapes && !waitOf(task)) {
        waits_.emplace_back(JobShape(task), wait);
    }
}

std::optional<Duration> BatchForecast::waitOf(const Task& task) const {
    const auto found = std::ranges::find(waits_, JobShape(task), &std::pair<JobShape, Duration>::first);
    return found == waits_.end() ? std::nullopt : std::optional(found->second);
}

Time BatchForecast::startOf(AttemptId attempt) const {
    const auto found = starts_.find(attempt);
    return found == starts_.end() ? never : found->second;
}

Duration latencyFor(const State& state, const Task& task, EndpointId endpoint, Time sent) {
    // Submitting a job and hearing of its start take a moment, which is in the learned latency and in no forecast.
    constexpr Duration longestOverhead = std::chrono::seconds(10);
    const Duration learned = state.models->latency(endpoint);
    const BatchForecast* forecast = batchForecastOf(state, endpoint);
    const std::optional<Duration> wait = forecast != nullptr ? forecast->waitOf(task) : std::nullopt;
    if (!wait) {
        return learned;
    }
    // A job that is sent later starts no sooner than one that was sent then. Beyond that time it waits as past jobs
    // did, unless the queue has become shorter than they found it.
    return std::max(after(forecast->at(), *wait) - sent, std::min(learned, *wait + longestOverhead));
}

Time forecastStartOf(const State& state, const AttemptState& pending) {
    if (const BatchForecast* forecast = batchForecastOf(state, pending.endpoint)) {
        if (const Time start = forecast->startOf(pending.id); start > state.now && start != never) {
            return start;
        }
    }
    const auto said = state.batchStarts.find(pending.id);
    return said != state.batchStarts.end() && said->second > state.now ? said->second : never;
}

} // namespace signalbox
