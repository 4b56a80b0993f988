#pragma once

// How predicted starts are scored, alike for a whole run and for any part of it.

#include "core/analysis/recorded_states.h"
#include "core/analysis/tally.h"

namespace signalbox {

/// True for a job that was running as its log's period began. The log lacks the queue that it waited in, and a replay
/// is told when it started.
inline bool ranBeforePeriod(const RunInputs& inputs, const TaskRecord& task) {
    return task.start < inputs.scenario().workload->periodStart;
}

inline bool startIsScored(const RunInputs& inputs, const TaskRecord& task) {
    return task.start != never && task.startEta.expected != never && !ranBeforePeriod(inputs, task);
}

/// Whether the task counts in the scores of such predicted finishes as it has.
inline bool finishIsScored(const RunInputs& inputs, const TaskRecord& task) {
    return task.phase == TaskPhase::Completed && !(ranBeforePeriod(inputs, task) && isRecorded(inputs));
}

/// The figures of StartScores. Its medians are as of computePercentiles().
class StartTally {
public:
    /// Ignores a task whose start is not scored.
    void add(const RunInputs& inputs, const TaskRecord& task);
    void computePercentiles();
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] StartScores scores() const;

private:
    struct Source {
        EtaTally errors;
        double logErrors = 0;

        void add(const Estimate& start, const TaskRecord& task);
        [[nodiscard]] StartScore score() const;
    };

    std::size_t count_ = 0;
    Source own_;
    Source noWait_;
    Source limits_;
    Source batchSystem_;
    Source ownBesideBatchSystem_;
};

} // namespace signalbox
