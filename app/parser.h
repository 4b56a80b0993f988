#pragma once

#include "app/command.h"

#include <span>

namespace signalbox::app {

/// Runs the command that the words (without the program's name) ask for, or `fallback` if the first names none, or
/// prints help or the version. Throws InputError for bad usage.
ExitStatus dispatch(std::vector<std::string> words, std::span<const CommandSpec> commands, const CommandSpec& fallback);

} // namespace signalbox::app
