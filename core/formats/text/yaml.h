#pragma once

#include "core/formats/text/node.h"

namespace signalbox::formats {

/// Expands aliases and `<<` merges. Throws InputError with a line but no file. Progress is reported to
/// `source`, if given.
Node parseYaml(std::string text, const Source* source = nullptr);

/// Short lists and maps go on one line, and with `oneLine` all do.
std::string toYaml(const Node& node, bool oneLine = false);

} // namespace signalbox::formats
