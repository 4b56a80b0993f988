#pragma once

// Reads what worker.py answers.

#include "core/backends/calls/call_result.h"

namespace signalbox {

using ImportTimes = std::vector<std::pair<std::string, Duration>>; ///< By top-level package.

struct CallAnswer {
    CallResult result;
    Duration runTime{}; ///< Without imports.
    ImportTimes imports;
    bool missingModule = false; ///< The call's pickles name a module that its endpoint lacks, so it never began.
};

/// Nothing unless the bytes are one whole answer.
std::optional<CallAnswer> parseAnswer(std::string bytes, ResultPart part);
/// The same for a file, whose pickle is read only if it is wanted.
std::optional<CallAnswer> readAnswerFile(const std::filesystem::path& file, ResultPart part);

} // namespace signalbox
