#include "core/backends/scripts/exits.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace signalbox {
namespace {

constexpr int notFoundStatus = 127;
constexpr int signalBase = 128;

Exit failureOf(const ScriptEnd& end, std::string_view line) {
    if (end.outOfMemory || line == "MemoryError" || line.starts_with("MemoryError:")) {
        return Exit::OutOfMemory;
    }
    // The second form is that of `python3 -m`.
    if (line.starts_with("ModuleNotFoundError:") || (line.starts_with('/') && line.contains(": No module named "))) {
        return Exit::MissingModule;
    }
    // A script may exit with 127 for reasons of its own, so there must also be a message that something was not found.
    if (end.status == notFoundStatus &&
        (end.errorTail.contains("not found") || end.errorTail.contains("No such file or directory"))) {
        return Exit::MissingProgram;
    }
    return Exit::Failed;
}

} // namespace

std::string lastLine(std::string_view text) {
    constexpr std::size_t longest = 300;
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    text.remove_prefix(text.find_last_of("\r\n") + 1);
    std::size_t length = std::min(text.size(), longest);
    while (length < text.size() && length > 0 && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U) {
        --length; // Not in the middle of a character.
    }
    std::string line(text.substr(0, length));
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    return line;
}

std::string signalName(int status) {
    const bool signalled = status > signalBase && status <= signalBase + SIGSYS;
    return signalled ? fmt::format("SIG{}", ::sigabbrev_np(status - signalBase)) : "";
}

Exited classifyExit(AttemptId attempt, const ScriptEnd& end) {
    Exited exited{.attempt = attempt, .exitCode = end.status, .runTime = std::max(end.runTime, Duration{})};
    if (end.status == 0) {
        return exited;
    }
    exited.message = lastLine(end.errorTail);
    if (exited.message.contains("bash: -c: line ") && exited.message.contains(": `")) {
        // Bash follows a syntax error with the line that holds it.
        const std::string_view tail = end.errorTail.substr(0, end.errorTail.find_last_not_of('\n'));
        exited.message = lastLine(tail.substr(0, tail.rfind('\n')));
    }
    exited.exit = failureOf(end, exited.message);
    if (end.outOfMemory) {
        exited.message = "killed for want of memory";
    } else if (const std::string signal = signalName(end.status); exited.message.empty() && !signal.empty()) {
        exited.message = fmt::format("ended by {}", signal);
    }
    return exited;
}

} // namespace signalbox
