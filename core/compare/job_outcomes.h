#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

/// What became of a job in one run. It is small, since a comparison keeps one for each job of each contender.
struct JobOutcome {
    enum class Kind : std::uint8_t { Absent, Completed, Unfinished };

    Kind kind = Kind::Absent;
    float wait = 0; ///< Seconds.
    float jct = 0;

    [[nodiscard]] bool completed() const { return kind == Kind::Completed; }
};

using JobOutcomes = IdVector<TaskId, JobOutcome>;

/// One for each of `jobs`, found by its name in a run that may have had more or fewer. Needs Depth::Tasks.
JobOutcomes outcomesOf(const Snapshot& run, const Workload& jobs);
/// What the log says. A job that it does not show from start to end is absent.
JobOutcomes recordedOutcomes(const Workload& jobs);

/// The jobs that completed in every one of the runs.
std::vector<TaskId> completedInAll(std::span<const JobOutcomes* const> runs);

/// Whether figureOver() can work it out.
bool isFigureOfJobs(Metric metric);
std::optional<double> figureOver(const JobOutcomes& run, std::span<const TaskId> jobs, Metric metric);

} // namespace signalbox
