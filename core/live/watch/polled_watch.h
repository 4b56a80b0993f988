#pragma once

#include "core/live/watch/poll_schedule.h"
#include "core/live/watch/published_watch.h"
#include "core/live/watch/shared_watch.h"
#include "core/live/watch/watch_saver.h"
#include "core/live/watch/watch_server.h"

#include <QThreadPool>

namespace signalbox {

struct WatchStart {
    WatchRecord record;
    std::unique_ptr<ClusterSource> source;
    std::unique_ptr<WatchSaver> saver; ///< Null if the watch is not saved.
    // What an earlier process saved, if any did.
    WatchLog log;
    std::string model;
};

/// A watch that this process polls, on a thread of its own.
class PolledWatch final : public PublishedWatch {
public:
    /// Blocks and throws as startWatch() does.
    PolledWatch(WatchStart start, const std::function<bool()>& stopped);
    ~PolledWatch() override { detach(); }

    [[nodiscard]] bool pollsHere() const override { return status().active(); }
    [[nodiscard]] std::future<std::vector<StartOption>> when(JobRequest job) override;
    [[nodiscard]] std::future<ClusterWhatIf> tryChange(QueueChange change) override;

    /// Stops polling and lets go of the session, leaving the watch to be carried on. Blocks.
    void detach();

private:
    enum class Wish : std::uint8_t { GoOn, Detach, Stop };

    std::future<void> stop() override;
    void wish(Wish wanted);

    // These run on the watch's thread.
    void run();
    void begin();
    /// Returns why it failed, if it did.
    std::exception_ptr poll();
    void adopt(WatchLog fetched, Duration answeredAt);
    void saveAndPublish();
    void listen();
    void sleepUntilDue();
    void end(const std::string& failure);

    WatchRecord record_;
    SharedWatch watch_;
    std::unique_ptr<WatchSaver> saver_;
    std::optional<WatchServer> server_;
    PollSchedule schedule_;
    SnapshotPtr latest_;
    std::string model_;
    std::string saveProblem_;
    Duration askedAt_{}; ///< Since boot, as is the next.
    std::optional<Duration> answeredAt_;

    std::mutex wishMutex_;
    std::condition_variable wished_;
    std::atomic<Wish> wish_ = Wish::GoOn;
    const std::function<bool()> leaving_ = [this] { return wish_ != Wish::GoOn; };

    std::promise<void> begun_;
    QThreadPool questions_;
    std::unique_ptr<QThread> thread_;
};

} // namespace signalbox
