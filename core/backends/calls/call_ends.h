#pragma once

#include "core/backends/calls/answer_log.h"
#include "core/backends/calls/call_answer.h"

namespace signalbox {

/// Makes the end of a job into the end of its pickled call, in the same way for every back end.
class CallEnds {
public:
    explicit CallEnds(const RunEnvironment& place) : place_(place) {}

    /// Keeps the answer for readCallResult(), and puts the call's own outcome and run time in `how`. `answer` is empty
    /// unless the back end has handed one over. Returns the imports that the worker measured.
    ImportTimes settle(Exited& how, const std::string& answer);

private:
    [[nodiscard]] std::optional<CallAnswer> findInFiles(AttemptId attempt) const;
    void explainMissingAnswer(Exited& how) const;

    const RunEnvironment& place_;
    AnswerLog log_;
};

} // namespace signalbox
