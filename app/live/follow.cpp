#include "app/live/follow.h"

#include "app/live/progress.h"
#include "app/terminal.h"
#include "core/live/live_record.h"
#include "core/live/results/task_facts.h"
#include "core/model/errors.h"

#include <iostream>

namespace signalbox::app {
namespace {

/// Finds the tasks that have ended from one snapshot to the next, looking only at the chunks that have changed.
class EndedTasks {
public:
    explicit EndedTasks(const RunStatus& run) : place_(LiveRecord::read(run.session, run.info.number).place()) {}

    std::vector<EndedTask> take(const Snapshot& run) {
        constexpr std::size_t chunk = SharedVector<TaskRecord>::chunkSize;
        std::vector<EndedTask> ended;
        for (std::size_t first = 0; first < run.tasks.size(); first += chunk) {
            const std::size_t last = std::min(first + chunk, run.tasks.size()) - 1;
            for (std::size_t index = first; index <= last && run.tasks.mayDiffer(seen_, last); ++index) {
                const TaskRecord& task = run.tasks[index];
                if (task.ended() &&
                    (index >= seen_.size() || !seen_[index].ended() || seen_[index].finish != task.finish)) {
                    ended.push_back(describe(run, TaskId(index)));
                }
            }
        }
        seen_ = run.tasks;
        std::ranges::stable_sort(ended, {}, [&](const EndedTask& task) { return run[task.id].finish; });
        return ended;
    }

private:
    [[nodiscard]] EndedTask describe(const Snapshot& run, TaskId id) const {
        EndedTask task{.id = id, .phase = run[id].phase};
        if (const AttemptRecord* attempt = decidingAttempt(run, id)) {
            task.out = place_.outputFile({attempt->id}, Stream::Out);
            task.err = place_.outputFile({attempt->id}, Stream::Err);
        }
        return task;
    }

    RunEnvironment place_;
    SharedVector<TaskRecord> seen_;
};

} // namespace

void printOutputOf(const EndedTask& task) {
    printTaskFile(Channel::Output, task.out);
    printTaskFile(Channel::Error, task.err);
}

RunResult follow(RunHandle& run, const TaskEndHandler& taskEnded) {
    const Interruption interruption;
    const ProgressLine line;
    std::optional<EndedTasks> ended = taskEnded ? std::make_optional<EndedTasks>(run.status()) : std::nullopt;
    bool stopping = false;
    for (bool over = false; !over;) {
        over = run.waitUntilOver(std::chrono::milliseconds(100));
        if (!over && (interruption.requested() || !std::cout) && !std::exchange(stopping, true)) {
            run.send(request::StopRun{});
        }
        const SnapshotPtr now = run.snapshot();
        if (ended) {
            std::ranges::for_each(ended->take(*now), std::cref(taskEnded));
        }
        const std::string label = stopping ? "Stopping: " : "";
        Progress progress = progressOf(*now, run.status().state == RunState::Paused);
        progress.going = !stopping;
        line.show(label + progressLine(progress, line.width() - std::min(line.width(), label.size())));
    }
    const RunStatus status = run.status();
    if (status.state == RunState::Failed) {
        throw EnvironmentError(status.problem);
    }
    if (!status.problem.empty()) {
        printMessage("warning", status.problem);
    }
    return {status.info, run.snapshot()};
}

} // namespace signalbox::app
