#pragma once

#include "core/backends/job.h"
#include "core/model/run_inputs.h"

namespace signalbox {

/// Turns a launch into the script and surroundings that any back end can run.
class JobMaker {
public:
    /// Both must outlive it.
    JobMaker(const RunInputs& inputs, const RunPlace& place);

    /// Throws InputError if the task has neither a command nor a Python function, or its command holds a NUL.
    Job make(const Launch& launch);

private:
    const RunInputs& inputs_;
    const RunPlace& place_;
    /// Read once, so that editing a file does not change a run half-way.
    std::map<std::string, std::optional<std::string>> pythonSources_;
};

} // namespace signalbox
