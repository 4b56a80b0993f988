#include "core/live/watch/shared_watch.h"

namespace signalbox {
namespace {

/// Gives the ClusterWatch a log that has been fetched already.
class FetchedSource final : public ClusterSource {
public:
    explicit FetchedSource(WatchLog& fetched) : fetched_(fetched) {}

    void poll(WatchLog& log, Duration, const std::function<bool()>&) override { log = std::exchange(fetched_, {}); }

private:
    WatchLog& fetched_;
};

} // namespace

InputError watchNotGoing() {
    return {"the watch is not going", "Carry it on, and ask again."};
}

EnvironmentError stoppedBeforeReading() {
    return EnvironmentError{"Stopped before the cluster had been read."};
}

SharedWatch::SharedWatch(std::unique_ptr<ClusterSource> source, Duration keep, WatchLog log, std::string_view model)
    : source_(std::move(source)), keep_(keep),
      watch_(std::make_unique<FetchedSource>(adopted_), keep, std::move(log), model) {}

WatchLog SharedWatch::fetch(const std::function<bool()>& stopped) {
    WatchLog fetched = log();
    source_->poll(fetched, keep_, stopped);
    return fetched;
}

void SharedWatch::adopt(WatchLog log, const std::function<bool()>& stopped) {
    const std::scoped_lock guard(mutex_);
    adopted_ = std::move(log);
    watch_.poll(stopped);
    // If it was stopped, the forecaster may be anywhere in the log.
    state_ = stopped() ? State::Closed : State::Ready;
    changed_.notify_all();
}

std::string SharedWatch::model() const {
    const std::scoped_lock guard(mutex_);
    return watch_.forecaster().save();
}

void SharedWatch::close() {
    const std::scoped_lock guard(mutex_);
    state_ = State::Closed;
    changed_.notify_all();
}

std::unique_lock<std::mutex> SharedWatch::lockWhenReady() const {
    std::unique_lock guard(mutex_);
    changed_.wait(guard, [&] { return state_ != State::Starting; });
    if (state_ == State::Closed) {
        throw watchNotGoing();
    }
    return guard;
}

std::vector<StartOption> SharedWatch::when(JobRequest job) const {
    const std::unique_lock guard = lockWhenReady();
    return watch_.when(std::move(job));
}

ClusterWhatIf SharedWatch::whatIf(QueueChange change) const {
    const std::unique_lock guard = lockWhenReady();
    return watch_.whatIf(std::move(change));
}

} // namespace signalbox
