#include "core/analysis/start_curves.h"

#include "core/analysis/start_scores.h"

namespace signalbox {

StartCurves startCurvesOf(const Snapshot& run) {
    std::vector<std::pair<Time, TaskId>> starts;
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        if (startIsScored(run.inputs, run.tasks[index])) {
            starts.emplace_back(run.tasks[index].start, TaskId(index));
        }
    }
    std::ranges::sort(starts);
    StartCurves curves;
    double estimates = 0;
    double batchSystemErrors = 0;
    double ownErrors = 0;
    for (const TaskId id : std::views::values(starts)) {
        const TaskRecord& task = run[id];
        const auto errorOf = [&](Time predicted) { return std::abs(toSeconds(predicted - task.start)); };
        curves.own.addSample(task.start, errorOf(task.startEta.expected));
        curves.noWait.addSample(task.start, errorOf(task.arrival));
        if (task.startByLimits != never) {
            curves.limits.addSample(task.start, errorOf(task.startByLimits));
        }
        if (task.startEta.low != never && task.startEta.high != never) {
            const bool inside = task.startEta.low <= task.start && task.start <= task.startEta.high;
            curves.coverage.addSample(task.start, inside ? 1 : 0);
        }
        if (task.startByBatchSystem != never) {
            ++estimates;
            batchSystemErrors += errorOf(task.startByBatchSystem);
            ownErrors += errorOf(task.startEta.expected);
            curves.batchSystemSoFar.addSample(task.start, batchSystemErrors / estimates);
            curves.ownSoFar.addSample(task.start, ownErrors / estimates);
        }
    }
    return curves;
}

} // namespace signalbox
