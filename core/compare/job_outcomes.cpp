#include "core/compare/job_outcomes.h"

#include "core/analysis/tally.h"

#include <map>

namespace signalbox {
namespace {

JobOutcome outcomeOfRecord(const TaskRecord& task) {
    if (task.phase != TaskPhase::Completed) {
        return {JobOutcome::Kind::Unfinished};
    }
    return {JobOutcome::Kind::Completed, static_cast<float>(waitOf(task)), static_cast<float>(jctOf(task))};
}

} // namespace

JobOutcomes outcomesOf(const Snapshot& run, const Workload& jobs) {
    JobOutcomes outcomes(jobs.size());
    const Workload& own = *run.inputs.scenario().workload;
    const std::size_t count = std::min(own.size(), run.tasks.size());
    std::size_t alike = 0;
    for (; alike < std::min(count, jobs.size()) && own.givenName(TaskId(alike)) == jobs.givenName(TaskId(alike));
         ++alike) {
        outcomes[TaskId(alike)] = outcomeOfRecord(run.tasks[alike]);
    }
    // A requeued job has several rows of one name, which are paired in order.
    std::multimap<std::string, TaskId> others;
    for (std::size_t index = alike; index < jobs.size(); ++index) {
        others.emplace(jobs.name(TaskId(index)), TaskId(index));
    }
    for (std::size_t index = alike; index < count && !others.empty(); ++index) {
        const std::string name = own.name(TaskId(index));
        if (const auto found = others.lower_bound(name); found != others.end() && found->first == name) {
            outcomes[others.extract(found).mapped()] = outcomeOfRecord(run.tasks[index]);
        }
    }
    return outcomes;
}

JobOutcomes recordedOutcomes(const Workload& jobs) {
    JobOutcomes outcomes(jobs.size());
    for (const TaskId id : jobs.recordings.ids()) {
        if (const Recording& recording = jobs.recordings[id]; recording.start != never && recording.finish != never) {
            outcomes[id] = outcomeOfRecord({.phase = TaskPhase::Completed,
                                            .arrival = jobs.rows()[id].arrival,
                                            .start = recording.start,
                                            .finish = recording.finish});
        }
    }
    return outcomes;
}

std::vector<TaskId> completedInAll(std::span<const JobOutcomes* const> runs) {
    std::vector<TaskId> jobs;
    std::ranges::copy_if(runs.front()->ids(), std::back_inserter(jobs), [&](TaskId id) {
        return std::ranges::all_of(runs, [id](const JobOutcomes* run) { return (*run)[id].completed(); });
    });
    return jobs;
}

bool isFigureOfJobs(Metric metric) {
    return metric == Metric::MeanWait || metric == Metric::MaxWait || metric == Metric::MeanJct ||
           metric == Metric::P95Jct;
}

std::optional<double> figureOver(const JobOutcomes& run, std::span<const TaskId> jobs, Metric metric) {
    const bool ofWaits = metric == Metric::MeanWait || metric == Metric::MaxWait;
    ValueTally tally;
    for (const TaskId id : jobs) {
        tally.add(ofWaits ? run[id].wait : run[id].jct);
    }
    if (metric == Metric::P95Jct) {
        tally.computePercentiles();
    }
    return specOf(metric).of({.wait = tally.spread(), .jct = tally.spread()});
}

} // namespace signalbox
