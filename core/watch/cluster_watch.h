#pragma once

#include "core/run/log_forecaster.h"
#include "core/watch/cluster_source.h"
#include "core/watch/idle_alarm.h"
#include "core/watch/watch_questions.h"

namespace signalbox {

/// Follows a cluster, a poll at a time, and forecasts its queue. It has no thread, clock or file of its own.
class ClusterWatch {
public:
    /// `keep` is how long ended jobs stay in the log. `log` and `model` are what an earlier process saved, if any did.
    ClusterWatch(std::unique_ptr<ClusterSource> source, Duration keep, WatchLog log = {}, std::string_view model = {});

    /// Reads the cluster, forgets what is old, forecasts, and adds notices. Throws as ClusterSource::poll() does.
    void poll(const std::function<bool()>& stopped);

    [[nodiscard]] const WatchLog& log() const { return log_; }
    [[nodiscard]] const LogForecaster& forecaster() const { return forecaster_; }

    // These two need a poll() first, and throw InputError for a question that makes no sense on this cluster.

    /// For the job's partition, or for each if it names none; soonest first. Without a user, it is the watcher's own.
    [[nodiscard]] std::vector<StartOption> when(JobRequest job) const;
    /// A closure's nodes may be host lists and partitions, and none means all. One that begins in the past begins now.
    [[nodiscard]] ClusterWhatIf whatIf(QueueChange change) const;

private:
    std::unique_ptr<ClusterSource> source_;
    Duration keep_;
    WatchLog log_;
    LogForecaster forecaster_;
    IdleAlarm idleAlarm_;
};

} // namespace signalbox
