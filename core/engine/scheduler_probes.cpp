// A probe holds room as any attempt does, but does none of its task's work, so it can neither end nor fail the task.

#include "core/engine/scheduler.h"
#include "core/model/policy_samples.h"

namespace signalbox {

void Scheduler::endProbe(TaskState& task, AttemptState& probe, const Exited& report) {
    const JobSize size{probe.allocation.servers(), probe.allocation.workers()};
    if (report.stepsPerSecond > 0) {
        // A forecast's copy learns this too, because the strategy waits for it.
        state_.models.edit().training().learnSpeed(task.task.function, size, 1 / report.stepsPerSecond);
    }
    if (probe.phase != AttemptPhase::Stopping) {
        release(task, probe, report.exit);
    }
    dropAttempt(task, report);
    if (report.exit != Exit::Withdrawn && report.exit != Exit::LaunchFailed) {
        std::vector<double> values{1.0 * size.servers, 1.0 * size.workers, toSeconds(report.runTime),
                                   report.stepsPerSecond};
        outbox_.publish(
            state_,
            PolicySample{.name = std::string(samples::probe), .task = task.task.id, .values = std::move(values)});
    }
    if (task.phase != SchedulingPhase::Ended) {
        requeue(task, task.nextKind);
    } else if (task.attempts.empty()) {
        state_.tasks.remove(report.attempt.task);
    }
}

} // namespace signalbox
