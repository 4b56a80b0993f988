#pragma once

#include "core/forecast/queue/wait_features.h"

#include <absl/time/time.h>

namespace signalbox::queue_model {

/// Forecasts the starts and finishes of a real queue's jobs. It is told of arrivals, starts and ends in order of time,
/// and of nothing else about a job, so a forecast cannot depend on what came after it.
class QueueForecaster {
public:
    /// `saved` is from saved(), or empty.
    explicit QueueForecaster(std::string_view saved) : waits_(std::string(featureSet), featureCount(), saved) {}

    /// For hours and weekdays.
    void setCalendar(absl::Time origin, absl::TimeZone zone);
    /// For news that needs no forecast: of the cluster, and of changes to jobs.
    [[nodiscard]] ObservedQueue& queue() { return queue_; }

    std::pair<JobKey, ArrivalForecast> arrive(const JobRequest& request, std::string_view name, Time at);
    void start(JobKey key, Time at, Allocation allocation);
    /// See ObservedQueue::end().
    void end(JobKey key, Time at);

    struct Forecasts {
        std::map<JobKey, QueueForecast> unfinished;
        std::vector<QueueForecast> added; ///< For the jobs of the change.
    };
    /// As of the queue's clock. Their `job` is left for the caller to fill in.
    Forecasts forecast(const QueueChange& change);
    /// If it alone were submitted now.
    QueueForecast forecastOne(const JobRequest& request);

    [[nodiscard]] const WaitModel& waits() const { return waits_; }

private:
    /// The latest standing that was worked out, which serves for the next jobs while the budget is spent.
    struct KnownStanding {
        Standing standing;
        Time at;
        double workArrived = 0; ///< By then.
    };

    Standing standingOnArrival(const ObservedJob& job);
    [[nodiscard]] Standing carriedOver(const KnownStanding& known, const ObservedJob& job) const;
    [[nodiscard]] WaitEvidence evidence(const ObservedJob& job, const Standing& standing) const;
    [[nodiscard]] QueueForecast forecastOf(const OrderedQueue& queue, std::size_t position, const Standing& standing,
                                           WaitDeciles wait) const;

    ObservedQueue queue_;
    WaitModel waits_;
    absl::Time origin_;
    absl::TimeZone zone_;
    /// The predictions that each waiting job will settle.
    absl::flat_hash_map<JobKey, absl::InlinedVector<WaitModel::CaseId, 2>> cases_;

    double budget_ = 0; ///< In the units of runAhead()'s effort.
    std::size_t surveys_ = 0;
    double workArrived_ = 0;
    std::optional<KnownStanding> latest_;
    absl::flat_hash_map<UserId, KnownStanding> latestOfUser_;
};

} // namespace signalbox::queue_model
