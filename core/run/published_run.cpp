#include "core/run/published_run.h"

namespace signalbox {

std::string_view nameOf(RunState state) {
    static constexpr std::array<std::string_view, 7> names{"loading", "running", "paused",     "finished",
                                                           "stopped", "failed",  "interrupted"};
    return names.at(static_cast<std::size_t>(state));
}

SnapshotPtr PublishedRun::snapshot() const {
    const std::scoped_lock guard(mutex_);
    return snapshot_;
}

RunStatus PublishedRun::status() const {
    const std::scoped_lock guard(mutex_);
    return status_;
}

void PublishedRun::setListener(std::function<void()> listener) {
    const std::scoped_lock guard(listenerMutex_);
    listener_ = std::move(listener);
}

bool PublishedRun::waitUntilOver(std::chrono::milliseconds timeout) const {
    std::unique_lock guard(mutex_);
    return changed_.wait_for(guard, timeout, [&] { return !status_.active() && status_.state != RunState::Loading; });
}

SnapshotPtr PublishedRun::snapshotAt(Time time) const {
    std::unique_lock guard(mutex_);
    if (!history_ || time >= snapshot_->now) {
        return snapshot_;
    }
    const std::shared_ptr<const History> history = history_;
    guard.unlock();
    return history->at(time);
}

void PublishedRun::publish(SnapshotPtr snapshot, RunStatus status) {
    {
        const std::scoped_lock guard(mutex_);
        if (snapshot) {
            snapshot_.swap(snapshot);
        }
        status_ = std::move(status);
    }
    changed_.notify_all();
    const std::scoped_lock guard(listenerMutex_);
    if (listener_) {
        listener_();
    }
}

void PublishedRun::setHistory(std::shared_ptr<const History> history) {
    const std::scoped_lock guard(mutex_);
    history_ = std::move(history);
}

} // namespace signalbox
