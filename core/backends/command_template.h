#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox {

/// A letter, a digit or mild punctuation, which no shell treats specially.
bool isPlainCharacter(char c);

/// One word of /bin/sh that stands for exactly this text.
std::string shellQuote(std::string_view text);
/// The same for a path, but a leading "~" or "~/" is the home folder.
std::string shellPath(std::string_view path);
/// The same, but *, ? and [...] keep their meaning.
std::string shellGlob(std::string_view pattern);

/// The words that a name stands for, or nothing if it is not a name of this task.
using TemplateValues = std::function<std::optional<std::vector<std::string>>(std::string_view name)>;

/// Replaces each {name} in a shell command so that its value arrives intact, whether it stands bare or within quotes.
/// Other braces, and ${name}, stay. A value that holds more than letters, digits and mild punctuation travels in a
/// variable, so that the shell never reads it as code, even in a here-document.
std::string expandCommand(std::string_view command, const TemplateValues& values);

/// Replaces each {name} in text that no shell will read.
std::string expandText(std::string_view text, const TemplateValues& values);

} // namespace signalbox
