#pragma once

// Tells shell commands from other text. The programs of a list may be on another machine, so its form must decide.

#include "core/formats/text/source.h"

namespace signalbox::formats {

/// False for prose, logs, reports in columns and the like.
bool looksLikeCommands(const Source& source);

/// True if it has an option or the shell's own syntax, or its program is one of the shell's or is on this computer.
bool isSurelyCommand(std::string_view line);

} // namespace signalbox::formats
