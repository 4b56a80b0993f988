#pragma once

#include "core/formats/braces.h"

#include <cstdint>

namespace signalbox {

/// A letter, a digit or mild punctuation, which no shell treats specially.
bool isPlainCharacter(char c);
/// One or more of those.
bool isPlainWord(std::string_view text);

/// One word of /bin/sh that stands for exactly this text.
std::string shellQuote(std::string_view text);
/// The same for a path, but a leading "~" or "~/" is the home folder.
std::string shellPath(std::string_view path);
/// The same, but *, ? and [...] keep their meaning.
std::string shellGlob(std::string_view pattern);

enum class FillStyle : std::uint8_t {
    Guarded,
    /// A value that stands bare is quoted in place.
    Readable,
    /// Also, as for GNU parallel, a value that stands for the program, as the first word or in an inner shell, is code.
    Typed,
};

/// Replaces each {name} in a shell command so that its value arrives intact, whether it stands bare, within quotes, in
/// a here-document, or in the script of an inner shell (`eval`, `sh -c`, `ssh`). Other braces, and ${name}, stay. A
/// value that is more than a plain word travels in a variable, so that the shell never reads it as code. Where that
/// cannot be done, as in any shell that is not `bourne`, it throws InputError.
std::string expandCommand(std::string_view command, const TemplateValues& values, bool bourne = true,
                          FillStyle style = FillStyle::Guarded);

/// True if the command has a {name} that passes the test, in a place where expandCommand() would fill it.
bool fillsAny(std::string_view command, const std::function<bool(std::string_view name)>& test);

/// True if expandCommand() is not expected to throw for a Bourne shell, whatever the values.
bool takesAnyValues(std::string_view command);

} // namespace signalbox
