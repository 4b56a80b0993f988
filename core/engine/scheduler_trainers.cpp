// What the scheduler makes of the figures that trainers report.

#include "core/engine/scheduler.h"
#include "core/model/measured_stages.h"

namespace signalbox {
namespace {

/// The tasks of a function do the same work unless they have a command or values of their own.
bool runsLikeItsFunction(const Task& task) {
    const TaskDetail& detail = task.details();
    return !task.command && detail.args.empty() && detail.columns.empty() && detail.parameters.empty();
}

void believe(TaskState& task, StageProfile profile) {
    auto detail = std::make_shared<TaskDetail>(task.task.details());
    detail->stages = std::move(profile);
    task.task.detail = std::move(detail);
}

/// Timings jitter, and every change of belief may cost a team its restart.
bool differsNoticeably(const StageProfile& believed, const StageProfile& measured) {
    const Duration noticeable = measured.iteration / 5;
    const auto close = [&](Duration a, Duration b) { return std::chrono::abs(a - b) <= noticeable; };
    return !close(believed.iteration, measured.iteration) ||
           !std::ranges::equal(believed.stages, measured.stages, close);
}

} // namespace

void Scheduler::handle(const TrainerMeasured& report) {
    const auto [task, attempt] = state_.tasks.findWithTask(report.attempt);
    if (attempt == nullptr || !attempt->launched) {
        return;
    }
    // One with neither only recalls a profile from before a resume.
    if (report.steps > 0 || report.checkpoint > Duration{}) {
        outbox_.publish(state_, sampleOf(report));
    }
    const FunctionId function = task->task.function;
    if (report.startup > Duration{} && !std::exchange(attempt->startupLearned, true)) {
        state_.models.edit().learnStartup(function, report.resumed, report.startup);
    }
    if (report.checkpoint > Duration{}) {
        state_.models.edit().learnCheckpoint(function, report.checkpoint);
    }
    if (report.profile.iteration > Duration{} && !state_.functionOf(task->task).training) {
        const bool onlyUseIsKnown = report.profile.stages.empty() && report.gpus &&
                                    !attempt->allocation.shares.empty() &&
                                    stagesOf(task->task, state_.functionOf(task->task)) == nullptr;
        learnStages(*task,
                    onlyUseIsKnown ? stagesFromUse(report, attempt->allocation.shares[0].held.gpus) : report.profile);
    }
}

void Scheduler::learnStages(TaskState& task, const StageProfile& measured) {
    const bool first = !std::exchange(task.measured, true);
    changed_ = changed_ || (first && needs().stages);
    const StageProfile* believed = stagesOf(task.task, state_.functionOf(task.task));
    const std::optional<StageProfile> profile = profileFrom(measured, believed);
    if (!profile || (!first && believed != nullptr && !differsNoticeably(*believed, *profile))) {
        return;
    }
    believe(task, *profile);
    anyCheckpoints_ = true;
    changed_ = changed_ || needs().stages;
    if (!measured.stages.empty() && runsLikeItsFunction(task.task)) {
        state_.models.edit().learnStages(task.task.function, measured);
        for (const TaskId id : state_.tasks.ids()) {
            if (TaskState& sibling = state_.tasks[id]; sibling.task.function == task.task.function) {
                inheritStages(sibling);
            }
        }
    }
}

void Scheduler::inheritStages(TaskState& task) {
    if (!state_.live || state_.forecasting || !needs().gpus || task.measured || task.current() != nullptr ||
        !runsLikeItsFunction(task.task)) {
        return;
    }
    const StageProfile* learned = state_.models->stages(task.task.function);
    if (learned != nullptr && (!task.task.details().stages || task.inheritsStages)) {
        believe(task, *learned);
        task.inheritsStages = true;
    }
}

double Scheduler::stepsIn(const TaskState& task, const Progress& progress) const {
    const Function& function = state_.functionOf(task.task);
    if (!state_.live || state_.forecasting || function.training || stagesOf(task.task, function) != nullptr) {
        return progress.steps;
    }
    return progress.stepsPerSecond > 0 ? progress.steps / progress.stepsPerSecond : task.steps;
}

} // namespace signalbox
