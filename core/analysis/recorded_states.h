#pragma once

// A recorded run counts every job that ran to an end as completed, so that its figures are over the same jobs as a
// replay's. What people read must say how the log ends each job instead, and takes that from here.

#include "core/analysis/records.h"
#include "core/model/run_inputs.h"

namespace signalbox {

/// Stands in the place of a strategy, in the scenario of the run that a log describes.
inline constexpr std::string_view asRecordedName = "as recorded";

inline bool isRecorded(const RunInputs& inputs) {
    return inputs.scenario().strategy == asRecordedName;
}

/// Whether the job was still waiting or running when its log was written.
bool isUnfinished(const Recording& recording);
/// Of a job that is not unfinished.
Ending endingOf(const Recording& recording);

/// For a table: "failed", "timed out", "never started".
std::string_view nameOf(Ending ending);
/// What `count` jobs did: "failed", "was preempted", "were preempted".
std::string_view predicateOf(Ending ending, std::size_t count);

/// A task's state as people should see it.
struct ShownState {
    TaskPhase phase = TaskPhase::Future; ///< For its colour and glyph.
    std::string_view word;
};

/// The record's own phase, except for a job of a recorded run that has ended.
ShownState shownState(const RunInputs& inputs, TaskId id, const TaskRecord& record);

/// How many jobs of a recorded run had each ending, or had none: successes first, then the largest count.
struct EndingCount {
    std::size_t count = 0;
    ShownState state;
    std::string_view predicate; ///< Follows the count.
};

/// Leaves out what is 0.
std::vector<EndingCount> endingCounts(const Totals& totals);
/// TaskCounts::completed, without the jobs that a recorded run's log says did not succeed.
std::size_t succeededIn(const Totals& totals);
/// "10,134 completed, 1,007 failed and 419 never started".
std::string endingsText(const Totals& totals);

} // namespace signalbox
