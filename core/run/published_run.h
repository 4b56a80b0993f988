#pragma once

#include "core/model/errors.h"
#include "core/run/history.h"
#include "core/run/run_handle.h"

#include <condition_variable>

namespace signalbox {

/// The part of a RunHandle that every kind of run shares: its thread publishes, and others read.
class PublishedRun : public RunHandle {
public:
    /// The least time between two snapshots of a moving run.
    static constexpr std::chrono::milliseconds framePeriod{34};

    [[nodiscard]] SnapshotPtr snapshot() const final;
    [[nodiscard]] RunStatus status() const final;
    void setListener(std::function<void()> listener) final;
    bool waitUntilOver(std::chrono::milliseconds timeout) const final;
    /// The latest snapshot if there is no history, or `time` is not before it.
    [[nodiscard]] SnapshotPtr snapshotAt(Time time) const override;

protected:
    /// Call it once before the handle is given out. A null snapshot keeps the last.
    void publish(SnapshotPtr snapshot, RunStatus status);
    void setHistory(std::shared_ptr<const History> history);

private:
    mutable std::mutex mutex_;
    mutable std::condition_variable changed_;
    SnapshotPtr snapshot_;
    RunStatus status_;
    std::shared_ptr<const History> history_;

    std::mutex listenerMutex_;
    std::function<void()> listener_;
};

/// The state of a run that is no longer going.
constexpr RunState stateAfter(RunProgress progress) {
    constexpr std::array states{RunState::Interrupted, RunState::Finished, RunState::Stopped, RunState::Failed};
    return states.at(static_cast<std::size_t>(progress));
}

/// The answer to a request or question that comes after the end.
template <typename Answer>
std::future<Answer> refusedAsOver() {
    std::promise<Answer> promise;
    promise.set_exception(std::make_exception_ptr(InputError("the run is over", "Run it again to change it.")));
    return promise.get_future();
}

} // namespace signalbox
