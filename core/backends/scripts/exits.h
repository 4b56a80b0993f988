#pragma once

#include "core/model/executor.h"

namespace signalbox {

/// How a script ended by itself.
struct ScriptEnd {
    int status = 0; ///< 128 + N after signal N.
    Duration runTime{};
    std::string_view errorTail; ///< The last few KiB of its standard error.
    bool outOfMemory = false;   ///< The kernel or the batch system says so.
};

/// Tells success and plain failure from a missing program, a missing Python module and exhausted memory. The message of
/// a failure is the last line of standard error.
Exited classifyExit(AttemptId attempt, const ScriptEnd& end);

/// "SIGKILL" for 137. Empty for a status that stands for no signal.
std::string signalName(int status);

/// The last line that is not blank, cut to a length that suits a table, without control characters.
std::string lastLine(std::string_view text);

} // namespace signalbox
