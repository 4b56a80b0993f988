#pragma once

// Parts of names for the files in the user's data folder.

#include <string>
#include <string_view>

namespace signalbox {

/// The start of the name, with a dash for all that is not a letter or a digit.
std::string fileStemFor(std::string_view name);

/// Twelve hexadecimal digits that are the same in every process.
std::string shortDigest(std::string_view text);

} // namespace signalbox
