#pragma once

#include "core/forecast/interval_reach.h"
#include "core/forecast/queue/observed_queue.h"
#include "core/predict/waits/wait_spread.h"

namespace signalbox::queue_model {

/// Turns a job's wait and run time into its start and finish, and learns how wide the finish's interval must be.
class JobTimes {
public:
    [[nodiscard]] JobForecast ofWaiting(const ObservedJob& job, const WaitDeciles& wait, Time now) const;
    /// The same, and ended() will learn from it.
    JobForecast onArrival(const ObservedJob& job, const WaitDeciles& wait, Time now);
    static JobForecast ofRunning(const ObservedJob& job, Time now);

    /// `finish` is `never` if the job did not run, or nobody saw it end.
    void ended(JobKey job, Time finish);

private:
    [[nodiscard]] JobForecast calibrated(JobForecast times) const;

    IntervalReach below_;
    IntervalReach above_;
    absl::flat_hash_map<JobKey, Estimate> uncalibrated_;
};

/// The forecast of a job that is submitted `now`, for one that becomes eligible only later and finds the same queue.
JobForecast postponed(JobForecast times, const Estimate& eligible, Time now);

} // namespace signalbox::queue_model
