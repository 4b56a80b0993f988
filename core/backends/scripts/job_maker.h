#pragma once

#include "core/backends/calls/pickled_calls.h"
#include "core/backends/job.h"
#include "core/backends/scripts/task_values.h"

#include <deque>

namespace signalbox {

/// Turns a launch into the script and surroundings that any back end can run.
class JobMaker {
public:
    /// Both must outlive it.
    JobMaker(const RunInputs& inputs, const RunEnvironment& place) : inputs_(inputs), place_(place) {}

    /// Throws InputError if the task has neither a command nor a Python function, or its command holds a NUL or a value
    /// that cannot be passed safely.
    Job make(const Launch& launch);
    /// The same without a script, which is enough to ask what has become of one.
    [[nodiscard]] Job describe(const Launch& launch) const;

private:
    /// The text of a Python file, for the tasks with ids below `end`. There is none if this computer lacks the file.
    struct PythonSource {
        TaskId end;
        std::optional<std::string> text;
    };

    [[nodiscard]] TaskValues valuesOf(const Job& job, const Endpoint& endpoint) const;
    /// Editing a file does not change a run half-way: it counts for tasks that are submitted later, and for retries.
    std::optional<std::string> pythonSource(const std::string& file, AttemptId attempt);

    const RunInputs& inputs_;
    const RunEnvironment& place_;
    std::map<std::string, std::deque<PythonSource>> pythonSources_; ///< The last few versions of each.
    PickledCalls pickledCalls_;
};

/// Whether the task calls a function in a Python file, and not a command.
bool callsPython(const Task& task, const Function& function);
/// Whether it is a pickled call, whose result readCallResult() gives.
bool callsPickled(const Task& task, const Function& function);

} // namespace signalbox
