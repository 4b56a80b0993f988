#pragma once

#include "core/backends/job.h"

#include <optional>

namespace signalbox {

/// What a pickled call returned or raised. Signalbox only passes the pickle on, since loading one runs code.
struct CallResult {
    bool raised = false;
    /// A value's repr, cut to 1,000 characters, or an exception's message. Any text, as are the next two.
    std::string text;
    std::string type;      ///< Of an exception: "ValueError", or "package.module.Name".
    std::string traceback; ///< As Python prints it, with the type and message at its end.
    std::string pickle;    ///< Empty for an exception that cannot be pickled.

    /// The repr, or "ValueError: message".
    [[nodiscard]] std::string summary() const;
};

enum class ResultPart : std::uint8_t { Text, TextAndPickle };

/// The result of an attempt whose end has been reported, from any thread or process. Nothing if the call neither
/// returned nor raised, as when its worker died, or if the run's folder has gone.
std::optional<CallResult> readCallResult(const RunEnvironment& place, AttemptId attempt,
                                         ResultPart part = ResultPart::Text);

} // namespace signalbox
