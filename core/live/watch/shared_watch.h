#pragma once

#include "core/watch/cluster_watch.h"
#include "core/watch/other_cluster.h"

#include <condition_variable>
#include <mutex>

namespace signalbox {

/// A ClusterWatch that one thread polls while others ask it questions. A question never waits for Slurm.
class SharedWatch {
public:
    SharedWatch(std::unique_ptr<ClusterSource> source, Duration keep, WatchLog log, std::string_view model);

    // These are for the thread that polls.

    /// What the cluster says now, added to a copy of the log. Throws OtherCluster, or as ClusterSource::poll() does.
    [[nodiscard]] WatchLog fetch(const std::function<bool()>& stopped);
    /// Learns from the log and forecasts it. It takes a result of fetch(), or at first the log as it was saved.
    void adopt(WatchLog log, const std::function<bool()>& stopped);
    [[nodiscard]] const WatchLog& log() const { return watch_.log(); }
    [[nodiscard]] std::string model() const;
    /// From now on, questions are refused.
    void close();

    // These wait for the first adopt(). They throw InputError.
    [[nodiscard]] std::vector<StartOption> when(JobRequest job) const;
    [[nodiscard]] ClusterWhatIf whatIf(QueueChange change) const;

private:
    enum class State : std::uint8_t { Starting, Ready, Closed };

    [[nodiscard]] std::unique_lock<std::mutex> lockWhenReady() const;

    std::unique_ptr<ClusterSource> source_;
    Duration keep_;
    WatchLog adopted_; ///< On its way to `watch_`.

    mutable std::mutex mutex_;
    mutable std::condition_variable changed_;
    State state_ = State::Starting;
    ClusterWatch watch_;
};

/// The refusal of a question to a watch that nobody polls.
InputError watchNotGoing();
EnvironmentError stoppedBeforeReading();

} // namespace signalbox
