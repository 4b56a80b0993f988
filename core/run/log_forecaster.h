#pragma once

#include "core/model/watch_log.h"

namespace signalbox {

/// Forecasts a real cluster's queue from its log, whether that is finished or still being written. It plays the log to
/// a QueueForecaster in order of time, so no forecast can depend on what happened after it. One thread uses it at a
/// time.
class LogForecaster {
public:
    /// `saved` is from an earlier save(), or empty.
    explicit LogForecaster(std::string_view saved = {});
    LogForecaster(LogForecaster&&) noexcept;
    LogForecaster& operator=(LogForecaster&&) noexcept;
    ~LogForecaster();

    /// Learns from all that is new in the log, up to its latest poll if it has one, and gives each job that has become
    /// eligible its forecast, unless it has one. Jobs are known by name and submission, so old ones may be forgotten
    /// between calls, and the nodes may change. Once `stopped` is true it returns early; a later call carries on.
    void catchUp(WatchLog& log, const std::function<bool()>& stopped = {});

    /// Each unfinished job of the log as of the last catchUp(), in order, and then each job of the change.
    [[nodiscard]] std::vector<QueueForecast> forecast(const QueueChange& change = {}) const;
    /// For each of these jobs, if it alone were submitted now.
    [[nodiscard]] std::vector<QueueForecast> forecastEach(std::span<const JobRequest> jobs) const;

    /// How many waits it has learned from, those of the saved model included.
    [[nodiscard]] std::size_t waitsSeen() const;
    /// What it has learned. It changes only now and then.
    [[nodiscard]] std::string save() const;

private:
    class Feed;
    std::unique_ptr<Feed> feed_;
};

} // namespace signalbox
