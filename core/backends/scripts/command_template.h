#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

/// The words that a name stands for, or nothing if it is not a name of this task.
using TemplateValues = std::function<std::optional<std::vector<std::string>>(std::string_view name)>;

/// The text within each pair of braces that could be a {name}.
std::vector<std::string_view> bracedNames(std::string_view text);

/// Replaces each {name} in a shell command so that its value arrives intact, whether it stands bare, within quotes, in
/// a here-document, or in the script of an inner shell (`eval`, `sh -c`, `ssh`). Other braces, and ${name}, stay. A
/// value that is more than a plain word travels in a variable, so that the shell never reads it as code. Where that
/// cannot be done, as in any shell that is not `bourne`, it throws InputError.
std::string expandCommand(std::string_view command, const TemplateValues& values, bool bourne = true);

/// True if expandCommand() is not expected to throw for a Bourne shell, whatever the values.
bool takesAnyValues(std::string_view command);

/// Replaces each {name} in text that no shell will read.
std::string expandText(std::string_view text, const TemplateValues& values);

} // namespace signalbox
