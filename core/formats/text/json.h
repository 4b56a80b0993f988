#pragma once

#include "core/formats/text/node.h"

namespace signalbox::formats {

/// None unless the text is a JSON object or array. Throws InputError past a limit. Progress is reported to
/// `source`, if given.
std::optional<Node> parseJson(const std::string& text, const Source* source = nullptr);
/// A list of the objects, one a line. Throws InputError.
Node parseJsonLines(const Source& source);

/// True for any JSON value.
bool isJson(std::string_view text);
bool isUtf8(std::string_view text);

/// On one line. A scalar without quotes stays a number or a truth value if it is one. A task's arguments are kept as
/// this text, and task digests and consent fingerprints are made from it, so its spacing and escapes must not change.
std::string toJson(const Node& node);

} // namespace signalbox::formats
