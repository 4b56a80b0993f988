#include "ui/figures/results/task_key.h"

#include "ui/figures/results/watch_text.h"

namespace signalbox::ui {

TaskKey::TaskKey(const Snapshot& run, TaskId task) : task_(task) {
    if (isWatch(run) && task && task.index() < run.inputs.taskCount()) {
        job_ = run.inputs.givenName(task);
        submitted_ = submissionOf(run, task);
    }
}

TaskId TaskKey::in(const Snapshot& run) const {
    if (job_.empty()) {
        return task_;
    }
    const auto sameId = [&](TaskId task) { return run.inputs.givenName(task) == job_; };
    if (task_.index() < run.inputs.taskCount() && sameId(task_) && submissionOf(run, task_) == submitted_) {
        return task_;
    }
    TaskId latestLife;
    for (std::size_t index = 0; index < run.inputs.taskCount(); ++index) {
        if (const TaskId task(index); sameId(task)) {
            if (submissionOf(run, task) == submitted_) {
                return task;
            }
            latestLife = task;
        }
    }
    return latestLife;
}

} // namespace signalbox::ui
