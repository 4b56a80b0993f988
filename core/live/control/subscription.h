#pragma once

#include "core/analysis/analysis.h"
#include "core/backends/job.h"
#include "core/run/run_handle.h"

#include <absl/container/flat_hash_set.h>

#include <deque>

namespace signalbox {

/// One client's stream of the starts and ends of a run's tasks, beginning with those before it subscribed.
///
/// It keeps only which tasks it has yet to tell of, and describes each as it is when the client is ready for it. So a
/// reader that lags costs a few bytes a task.
class Subscription {
public:
    /// The analysis must outlive it. `frame` gives a snapshot of it, which costs far more than a task's record.
    Subscription(const Analysis& analysis, std::function<SnapshotPtr()> frame, RunEnvironment place, bool withResults);

    /// Takes every event from now on, as soon as the analysis has it.
    void observe(std::span<const Event> events);
    /// No more events will come. The stream's last line says so.
    void end(RunState state) { ending_ = state; }

    /// Empty if the client has been told everything so far.
    std::string nextLines();

private:
    /// None if there is none.
    TaskId takeNext();
    /// `frame` is taken when first needed.
    void appendEnd(TaskId id, SnapshotPtr& frame, std::string& lines) const;

    const Analysis& analysis_;
    std::function<SnapshotPtr()> frame_;
    RunEnvironment place_;
    bool withResults_;
    /// The tasks that the run had at first are gone through in order; these are those still to come.
    std::size_t nextOld_ = 0;
    std::size_t oldCount_;
    std::deque<TaskId> changed_;
    absl::flat_hash_set<TaskId> inChanged_;
    std::optional<RunState> ending_;
};

} // namespace signalbox
