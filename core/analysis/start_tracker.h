#pragma once

#include "core/analysis/snapshot.h"
#include "core/analysis/start_scores.h"

namespace signalbox {

/// Scores a run's predicted starts as its tasks start. A task is scored only when the instant is over, since a
/// baseline, or the true time of the start, may still follow.
class StartTracker {
public:
    /// The task now has both a start and its prediction.
    void note(TaskId task) { unscored_.push_back(task); }
    /// The tasks whose records are still needed.
    [[nodiscard]] std::span<const TaskId> unscored() const { return unscored_; }

    void endInstant(const Snapshot& run) {
        addUnscored(run, tally_);
        unscored_.clear();
    }

    /// With the tasks of the present instant.
    StartScores scores(const Snapshot& run, bool exact);

private:
    void addUnscored(const Snapshot& run, StartTally& tally) const {
        for (const TaskId id : unscored_) {
            tally.add(run.inputs, run[id]);
        }
    }

    StartTally tally_;
    std::size_t countAtPercentiles_ = 0;
    std::vector<TaskId> unscored_;
};

} // namespace signalbox
