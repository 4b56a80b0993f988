#include "core/forecast/queue/job_times.h"

namespace signalbox::queue_model {
namespace {

Estimate estimateAfter(Time now, double expected, double low, double high) {
    return {after(now, fromSeconds(expected)), after(now, fromSeconds(low)), after(now, fromSeconds(high))};
}

/// The wait and the run time are taken to be independent.
JobForecast uncalibratedTimes(const ObservedJob& job, const WaitDeciles& wait, Time now) {
    constexpr std::array runLevels{0.04, 0.15, 0.27, 0.39, 0.5, 0.61, 0.73, 0.85, 0.96};
    JobForecast times{.start = estimateAfter(now, wait.median(), wait.low(), wait.high())};
    if (job.runTime) {
        std::vector<double> sums;
        sums.reserve(runLevels.size() * wait.size());
        for (const double level : runLevels) {
            const double run = job.runTime->quantile(level);
            std::ranges::transform(wait, std::back_inserter(sums), [&](double waited) { return waited + run; });
        }
        std::ranges::sort(sums);
        // Deciles leave out the tails of the wait, so the bounds lie further out than a tenth of the sums.
        const std::size_t outer = sums.size() / 16;
        times.finish = estimateAfter(now, sums[sums.size() / 2], sums[outer], sums[sums.size() - 1 - outer]);
    }
    return times;
}

/// Seconds. It is never 0, which no calibration could widen.
double halfWidth(Time bound, Time expected) {
    constexpr double least = 10;
    return std::abs(toSeconds(bound - expected)) + least;
}

} // namespace

JobForecast JobTimes::calibrated(JobForecast times) const {
    if (auto& [expected, low, high] = times.finish; expected != never) {
        low = std::max(times.start.low, expected - fromSeconds(halfWidth(low, expected) * below_.value()));
        high = std::max(times.start.high, after(expected, fromSeconds(halfWidth(high, expected) * above_.value())));
    }
    return times;
}

JobForecast JobTimes::ofWaiting(const ObservedJob& job, const WaitDeciles& wait, Time now) const {
    return calibrated(uncalibratedTimes(job, wait, now));
}

JobForecast JobTimes::onArrival(const ObservedJob& job, const WaitDeciles& wait, Time now) {
    const JobForecast times = uncalibratedTimes(job, wait, now);
    uncalibrated_[job.task().id] = times.finish;
    return calibrated(times);
}

JobForecast JobTimes::ofRunning(const ObservedJob& job, Time now) {
    const auto length = [&](double level) { return job.runTime->quantileGiven(level, toSeconds(now - job.start)); };
    return {.finish = job.runTime ? estimateAfter(job.start, length(0.5), length(0.1), length(0.9)) : Estimate()};
}

void JobTimes::ended(JobKey job, Time finish) {
    if (const auto entry = uncalibrated_.extract(job); entry && finish != never && entry.mapped().expected != never) {
        const auto& [expected, low, high] = entry.mapped();
        below_.learn(toSeconds(expected - finish) / halfWidth(low, expected));
        above_.learn(toSeconds(finish - expected) / halfWidth(high, expected));
    }
}

JobForecast postponed(JobForecast times, const Estimate& eligible, Time now) {
    for (Estimate* estimate : {&times.start, &times.finish}) {
        if (estimate->expected != never) {
            *estimate = {after(estimate->expected, eligible.expected - now), after(estimate->low, eligible.low - now),
                         after(estimate->high, eligible.high - now)};
        }
    }
    return times;
}

} // namespace signalbox::queue_model
