#pragma once

#include "core/forecast/queue/arrival_standings.h"
#include "core/forecast/queue/job_times.h"
#include "core/forecast/queue/wait_features.h"

#include <absl/time/time.h>

namespace signalbox::queue_model {

/// Forecasts the starts and finishes of a real queue's jobs. It is told of arrivals, starts and ends in order of time,
/// and of nothing else about a job, so a forecast cannot depend on what came after it.
class QueueForecaster {
public:
    /// `saved` is from saved(), or empty.
    explicit QueueForecaster(std::string_view saved) : waits_(waitFeatures(), saved) {}

    /// For hours and weekdays.
    void setCalendar(absl::Time origin, absl::TimeZone zone);
    /// For news that needs no forecast: of the cluster, and of changes to jobs.
    [[nodiscard]] ObservedQueue& queue() { return queue_; }

    /// Brings the clock to a poll of a watch.
    void polled(Time at);

    /// Only right after the job has arrived in queue().
    ArrivalForecast forecastArrival(ObservedJob& job);
    void start(JobKey key, Time at, Allocation allocation);
    /// See ObservedQueue::end().
    void end(JobKey key, Time at);

    struct Forecasts {
        std::map<JobKey, QueueForecast> unfinished;
        std::vector<QueueForecast> added; ///< For the jobs of the change.
    };
    /// As of the queue's clock. Their `job` is left for the caller to fill in.
    Forecasts forecast(const QueueChange& change);
    /// For each, if it alone were submitted now. Once `budget` of runAhead()'s effort is spent, the rest are taken to
    /// stand in the queue as the last one did.
    std::vector<QueueForecast> forecastEach(std::span<const JobRequest> requests, double budget);

    [[nodiscard]] const WaitModel& waits() const { return waits_; }

private:
    [[nodiscard]] Time since1970(Time time) const {
        return time + absl::ToChronoMicroseconds(origin_ - absl::UnixEpoch());
    }
    [[nodiscard]] WaitEvidence evidence(const ObservedJob& job, const Standing& standing) const;
    [[nodiscard]] QueueForecast forecastOf(const OrderedQueue& queue, std::size_t position, const Standing& standing,
                                           const WaitDeciles& wait) const;

    ObservedQueue queue_;
    ArrivalStandings arrivals_;
    WaitModel waits_;
    JobTimes times_;
    absl::Time origin_;
    absl::TimeZone zone_;
    /// The predictions that each waiting job will settle.
    absl::flat_hash_map<JobKey, absl::InlinedVector<WaitModel::CaseId, 2>> cases_;
};

} // namespace signalbox::queue_model
