#include "core/backends/agent/agent_program.h"

#include "core/backends/scripts/command_template.h"
#include "core/posix/posix.h"

#include <QCryptographicHash>

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr const char* agentName = "signalbox-agent";

const std::string& agentContent() {
    static const std::string content = posix::readWhole(findProgram(agentName));
    return content;
}

/// Sets $f to the place of this agent on a host.
std::string locateCopy() {
    static const std::string digest =
        QCryptographicHash::hash(agentContent(), QCryptographicHash::Sha256).toHex().left(16).toStdString();
    return fmt::format(R"(f="${{XDG_CACHE_HOME:-$HOME/.cache}}/signalbox/agent-{}")", digest);
}

/// `locate` sets $f to the place of the copy.
ProcessSpec copyAgent(const Shell& shell, std::string_view locate) {
    // The size is checked because a broken link looks like the end of the input.
    const std::string script = fmt::format(
        R"sh({}; mkdir -p "${{f%/*}}" && t=$(mktemp "$f.XXXXXX") || exit; cat >"$t" && test $(wc -c <"$t") -eq {} && )sh"
        R"sh(chmod 700 "$t" && mv -f "$t" "$f" || {{ rm -f "$t"; exit 1; }})sh",
        locate, agentContent().size());
    return {.argv = shell.command(script), .input = agentContent(), .timeout = std::chrono::minutes(5)};
}

} // namespace

std::string agentScript(const Shell& shell, std::string_view arguments) {
    if (!shell.remote()) {
        return fmt::format("exec {} {}", shellQuote(findProgram(agentName).string()), arguments);
    }
    // On one line, for the login shell need not understand a line break.
    return fmt::format(
        R"sh({0}; other=$(command -v {1}); if test -f "$f"; then test -x "$f" || chmod 700 "$f"; )sh"
        R"sh(elif test -z "$other" || {{ mkdir -p "${{f%/*}}" && test -w "${{f%/*}}"; }} 2>/dev/null; then exit {2}; fi; )sh"
        R"sh("$f" --help >/dev/null 2>&1 || f=$other; test -n "$f" || {{ echo "its copy cannot run, as in a home )sh"
        R"sh(folder mounted noexec, and no {1} is on the PATH" >&2; exit 126; }}; exec "$f" {3})sh",
        locateCopy(), agentName, agentMissingStatus, arguments);
}

ProcessSpec agentInstallation(const Shell& shell) {
    return copyAgent(shell, locateCopy());
}

ProcessSpec agentInstallation(const Shell& shell, const std::string& path) {
    return copyAgent(shell, fmt::format("f={}", shellPath(path)));
}

} // namespace signalbox
