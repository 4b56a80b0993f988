#include "core/backends/calls/call_result.h"

#include "core/backends/calls/answer_log.h"
#include "core/backends/calls/call_answer.h"

#include <fmt/format.h>

namespace signalbox {

std::string CallResult::summary() const {
    if (!raised) {
        return text;
    }
    return text.empty() ? type : fmt::format("{}: {}", type, text);
}

std::optional<CallResult> readCallResult(const RunEnvironment& place, AttemptId attempt, ResultPart part) {
    std::string logged = AnswerLog::find(place, attempt);
    std::optional<CallAnswer> answer =
        logged.empty() ? readAnswerFile(place.answerFile({attempt}), part) : parseAnswer(std::move(logged), part);
    return answer ? std::optional(std::move(answer->result)) : std::nullopt;
}

} // namespace signalbox
