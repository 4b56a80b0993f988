#include "core/backends/scripts/inner_shell.h"

#include "core/formats/text/strings.h"

#include <algorithm>

namespace signalbox {
namespace {

using ScriptKind = InnerScript::Kind;

std::string_view programName(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

InnerScript scriptOfShell(std::span<const std::string> words, std::size_t shell) {
    bool command = false;
    bool input = false;
    std::size_t at = shell + 1;
    for (; at < words.size() && (words[at].starts_with('-') || words[at].starts_with('+')); ++at) {
        const std::string& option = words[at];
        if (option.starts_with("--")) {
            at += formats::isOneOf(option, "--rcfile --init-file") ? 1 : 0;
        } else {
            command = command || option.contains('c');
            input = input || option.contains('s');
            at += option.contains('o') || option.contains('O') ? 1 : 0;
        }
    }
    const bool bourne = isBourneName(words[shell]);
    if (at >= words.size() || (!command && (input || words[at] == "/dev/stdin"))) {
        return {.kind = command ? ScriptKind::None : ScriptKind::Input, .bourne = bourne};
    }
    return {.kind = command ? ScriptKind::Words : ScriptKind::File, .begin = at, .end = at + 1, .bourne = bourne};
}

InnerScript scriptOfSsh(std::span<const std::string> words, std::size_t ssh) {
    bool pastHost = false;
    for (std::size_t at = ssh + 1; at < words.size(); ++at) {
        if (words[at].starts_with('-')) {
            at += words[at].find_first_of("BbcDEeFIiJLlmOoPpQRSWw") == words[at].size() - 1 ? 1 : 0;
        } else if (pastHost) {
            return {.kind = ScriptKind::Words, .begin = at, .end = words.size()};
        } else {
            pastHost = true;
        }
    }
    return {.kind = ScriptKind::Input};
}

InnerScript scriptOfOption(std::span<const std::string> words, std::size_t program, std::string_view shortName,
                           const std::string& longName) {
    for (std::size_t at = program + 1; at < words.size(); ++at) {
        if (words[at].starts_with(longName + '=')) {
            return {.kind = ScriptKind::Words, .begin = at, .end = at + 1, .skipped = longName.size() + 1};
        }
        if ((words[at] == shortName || words[at] == longName) && at + 1 < words.size()) {
            return {.kind = ScriptKind::Words, .begin = at + 1, .end = at + 2};
        }
    }
    return {};
}

/// Only a -c that directly follows the lock file is flock's own.
InnerScript scriptOfFlock(std::span<const std::string> words, std::size_t flock) {
    std::size_t file = flock + 1;
    while (file < words.size() && words[file].starts_with('-')) {
        file += formats::isOneOf(words[file], "-w -E --wait --timeout --conflict-exit-code") ? 2 : 1;
    }
    return scriptOfOption(words.first(std::min(file + 3, words.size())), file, "-c", "--command");
}

} // namespace

bool isBourneName(std::string_view program) {
    return formats::isOneOf(programName(program), "sh bash dash ash ksh ksh93 mksh zsh yash posh");
}

InnerScript innerScriptOf(std::span<const std::string> words) {
    const std::string_view first = programName(words.front());
    if (words.size() > 1 && formats::isOneOf(first, "eval trap source .")) {
        const std::size_t begin = std::min<std::size_t>(words[1] == "--" ? 2 : 1, words.size() - 1);
        return {.kind = formats::isOneOf(first, "eval trap") ? ScriptKind::Words : ScriptKind::File,
                .begin = begin,
                .end = first == "eval" ? words.size() : begin + 1};
    }
    const bool wraps =
        formats::isOneOf(first, "apptainer busybox chroot docker doas env flock ionice kubectl mpiexec mpirun nice"
                                " nohup podman setsid singularity srun sshpass stdbuf sudo taskset time timeout xargs");
    for (std::size_t at = 0; at < words.size(); ++at) {
        // After an unknown program, a name such as "ssh" may be mere text, but `sh -c` hardly is.
        const bool runs = at == 0 || wraps;
        const std::string_view name = programName(words[at]);
        InnerScript script;
        if (isBourneName(name) || formats::isOneOf(name, "csh tcsh fish")) {
            script = scriptOfShell(words, at);
        } else if (runs && name == "ssh") {
            script = scriptOfSsh(words, at);
        } else if (runs && formats::isOneOf(name, "su runuser sg script")) {
            script = scriptOfOption(words, at, "-c", "--command");
        } else if (runs && name == "flock") {
            script = scriptOfFlock(words, at);
        } else if (runs && name == "sbatch") {
            script = scriptOfOption(words, at, "--wrap", "--wrap");
        }
        if (script.kind == ScriptKind::Words || (runs && script.kind != ScriptKind::None)) {
            return script;
        }
    }
    return {};
}

} // namespace signalbox
