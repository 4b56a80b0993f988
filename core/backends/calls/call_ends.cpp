#include "core/backends/calls/call_ends.h"

#include "core/agent/answer.h"
#include "core/backends/byte_strings.h"
#include "core/backends/scripts/exits.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// Whether the exit is one that classifyExit() gives, so that the job was not stopped or lost.
bool endedByItself(Exit exit) {
    return exit == Exit::Succeeded || exit == Exit::Failed || exit == Exit::MissingModule ||
           exit == Exit::MissingProgram || exit == Exit::OutOfMemory;
}

} // namespace

ImportTimes CallEnds::settle(Exited& how, const std::string& answer) {
    if (!answer.empty() && !log_.add(place_, how.attempt, answer)) {
        how.message = fmt::format("its result could not be kept: {}", std::generic_category().message(errno));
        how.exit = Exit::Failed;
        return {};
    }
    std::optional<CallAnswer> found = answer.empty() ? findInFiles(how.attempt) : parseAnswer(answer, ResultPart::Text);
    if (!endedByItself(how.exit)) {
        return {};
    }
    if (!found || (!found->result.raised && how.exit != Exit::Succeeded)) {
        explainMissingAnswer(how);
        return {};
    }
    how.runTime = found->runTime;
    if (found->result.raised) {
        const std::string summary = found->result.summary();
        how.exit = found->missingModule ? Exit::MissingModule : Exit::Failed;
        how.exitCode = 1;
        how.message = lastLine(summary.substr(0, summary.find_first_of("\r\n")));
    }
    return std::move(found->imports);
}

std::optional<CallAnswer> CallEnds::findInFiles(AttemptId attempt) const {
    // A call without a worker has answered on its standard output.
    const std::filesystem::path out = place_.outputFile({attempt}, Stream::Out);
    const std::filesystem::path file = place_.answerFile({attempt});
    if (FileAtPath printed(out); printed.open(QIODevice::ReadOnly) &&
                                 printed.read(std::ssize(agent::answerMark)).toStdString() == agent::answerMark) {
        std::error_code ignored;
        std::filesystem::rename(out, file, ignored);
    }
    return readAnswerFile(file, ResultPart::Text);
}

void CallEnds::explainMissingAnswer(Exited& how) const {
    if (how.exit != Exit::Succeeded && how.exit != Exit::Failed) {
        return;
    }
    how.exit = Exit::Failed;
    if (std::error_code unknown; std::filesystem::exists(place_.answerFile({how.attempt}), unknown) ||
                                 !std::filesystem::is_directory(place_.outputFolder(), unknown)) {
        how.message = "its result was not kept whole";
    } else if (const std::string signal = signalName(how.exitCode.value_or(0)); !signal.empty()) {
        how.message = fmt::format("its worker was ended by {}", signal);
    } else if (how.exitCode) {
        how.message = fmt::format("its worker exited with status {} before the call returned{}{}", *how.exitCode,
                                  how.message.empty() ? "" : ": ", how.message);
    }
}

} // namespace signalbox
