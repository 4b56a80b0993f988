#include "core/backends/scripts/task_shell.h"

#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/inner_shell.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

#include <algorithm>

namespace signalbox {
namespace {

constexpr std::size_t longestShellArgument = 100'000; // Linux allows 128 KiB.

// Runs "$1". Bash is brought as near to the host's /bin/sh as its options allow: `echo` reads backslashes if that of
// /bin/sh does, and the locale, which programs still get, changes neither the order of a glob nor a decimal point.
// Without --norc, a bash below sshd may read ~/.bashrc.
constexpr std::string_view defaultShellLauncher = R"sh(for signalbox_bash in bash /bin/bash ''; do
    command -v "$signalbox_bash" >/dev/null && break
done
test -n "$signalbox_bash" || exec /bin/sh -c "$1"
set -- "LINENO=0
$1"
test "$(echo '\t')" = '\t' || set -- 'shopt -s xpg_echo; : "${LC_COLLATE=C}${LC_NUMERIC=C}${LC_MESSAGES=C}"; '"$1"
exec "$signalbox_bash" --norc -c "shopt -s expand_aliases inherit_errexit 2>/dev/null; $1"
)sh";

std::string execOf(std::string_view shell) {
    std::string line = "exec";
    for (const std::string_view word : formats::split(shell, " \t")) {
        line += ' ' + shellPath(word);
    }
    return line;
}

/// A line for /bin/sh after which descriptor 9 gives the text.
std::string offerOnDescriptor(std::string_view text) {
    std::string mark = "SIGNALBOX_END";
    while (text.contains(mark)) {
        mark += '_';
    }
    return fmt::format("exec 9<<'{0}'\n{1}\n{0}\n", mark, text);
}

std::string bourneScript(std::string_view shell, std::string_view text) {
    if (shell == "/bin/sh") {
        return std::string(text);
    }
    if (text.size() > longestShellArgument) {
        return offerOnDescriptor(text) + bourneScript(shell, R"sh(eval "$(command -p cat <&9)" 9<&-)sh");
    }
    return formats::trim(shell).empty() ? fmt::format("set -- {}\n{}", shellQuote(text), defaultShellLauncher)
                                        : fmt::format("{} -c {}\n", execOf(shell), shellQuote(text));
}

} // namespace

std::string scriptFor(std::string_view shell, std::string_view setup, std::string_view command) {
    if (!isBourneShell(shell)) {
        const std::string script = command.size() > longestShellArgument
                                       ? offerOnDescriptor(command) + execOf(shell) + " /dev/fd/9\n"
                                       : fmt::format("{} -c {}\n", execOf(shell), shellQuote(command));
        return setup.empty() ? script : scriptFor("", setup, script);
    }
    // Standard output is the task's result, so the set-up keeps out of it.
    return setup.empty() ? bourneScript(shell, command)
                         : bourneScript(shell, fmt::format("{{ {}\n}} >&2 || exit\n{}", setup, command));
}

bool isBourneShell(std::string_view shell) {
    const std::vector<std::string_view> words = formats::split(shell, " \t");
    const auto program = std::ranges::find_if(words, [](std::string_view word) {
        return !formats::isOneOf(word.substr(word.rfind('/') + 1), "env busybox");
    });
    return program == words.end() || isBourneName(*program);
}

std::vector<std::string> directProgram(std::string_view command) {
    constexpr std::string_view shellsOwn =
        " . : alias bg bind break builtin caller case cd chdir command compgen complete compopt continue coproc declare"
        " dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for function getopts hash"
        " help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly return"
        " select set shift shopt source suspend test then time times trap true type typeset ulimit umask unalias unset"
        " until wait while ";
    const auto literal = [](char c) { return c == ' ' || c == '\t' || c == '=' || isPlainCharacter(c); };
    if (command.size() > longestShellArgument || !std::ranges::all_of(command, literal)) {
        return {};
    }
    const std::vector<std::string_view> parts = formats::split(command, " \t");
    std::vector<std::string> words(parts.begin(), parts.end());
    if (words.empty() || words[0].contains('=') || words[0].starts_with('%')) {
        return {};
    }
    if (words[0] == ":") {
        return {"/bin/true"};
    }
    // These three differ from the programs of their names only in their options.
    if (formats::isOneOf(words[0], "true false echo") && (words.size() == 1 || !words[1].starts_with('-'))) {
        words[0].insert(0, "/bin/");
    }
    return formats::isOneOf(words[0], shellsOwn) ? std::vector<std::string>() : words;
}

} // namespace signalbox
