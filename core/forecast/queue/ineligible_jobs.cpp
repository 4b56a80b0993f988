#include "core/forecast/queue/ineligible_jobs.h"

namespace signalbox::queue_model {
namespace {

using Hold = QueueEntry::Hold;

/// Empty if it cannot be foreseen.
Estimate eligibilityOf(const QueueEntry& entry, const std::map<TaskId, QueueForecast>& forecasts, Time now) {
    if (entry.hold == Hold::BeginTime ? entry.notBefore == never : entry.hold == Hold::Held || entry.after.empty()) {
        return {};
    }
    const Time notBefore = entry.notBefore == never ? now : std::max(now, entry.notBefore);
    Estimate eligible{notBefore, notBefore, notBefore};
    for (const TaskId other : entry.after) {
        const auto found = forecasts.find(other);
        const auto [expected, low, high] = found == forecasts.end() ? Estimate() : found->second.times.finish;
        eligible = {std::max(eligible.expected, expected), std::max(eligible.low, low), std::max(eligible.high, high)};
    }
    return eligible;
}

/// Their positions, each after those of the jobs that it depends on. Any that depend on each other are left out.
std::vector<std::size_t> inOrderOfDependency(std::span<const IneligibleJob> jobs) {
    const auto idOf = [](const IneligibleJob& job) { return job.entry.job; };
    std::vector<std::size_t> unmet(jobs.size());
    std::multimap<TaskId, std::size_t> dependants;
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < jobs.size(); ++index) {
        for (const TaskId other : jobs[index].entry.after) {
            if (std::ranges::binary_search(jobs, other, {}, idOf)) {
                dependants.emplace(other, index);
                ++unmet[index];
            }
        }
        if (unmet[index] == 0) {
            order.push_back(index);
        }
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (auto [entry, end] = dependants.equal_range(idOf(jobs[order[next]])); entry != end; ++entry) {
            if (--unmet[entry->second] == 0) {
                order.push_back(entry->second);
            }
        }
    }
    return order;
}

} // namespace

void forecastIneligible(std::span<const IneligibleJob> jobs, QueueForecaster& forecaster,
                        std::map<TaskId, QueueForecast>& forecasts) {
    constexpr double budget = 2e7;
    std::vector<JobRequest> requests;
    std::vector<std::size_t> requestOfJob;
    for (const auto& [entry, request] : jobs) {
        forecasts[entry.job] = {.job = entry.job,
                                .cause = entry.hold == Hold::Dependency ? std::optional(WaitCause::Dependency)
                                                                        : std::nullopt};
        if (requests.empty() || requests.back() != request) {
            requests.push_back(request);
        }
        requestOfJob.push_back(requests.size() - 1);
    }
    const std::vector<QueueForecast> ifSubmitted = forecaster.forecastEach(requests, budget);
    const Time now = forecaster.queue().now();
    for (const std::size_t index : inOrderOfDependency(jobs)) {
        if (const Estimate eligible = eligibilityOf(jobs[index].entry, forecasts, now); eligible.expected != never) {
            forecasts[jobs[index].entry.job].times = postponed(ifSubmitted[requestOfJob[index]].times, eligible, now);
        }
    }
}

} // namespace signalbox::queue_model
