#pragma once

#include <filesystem>
#include <string_view>

namespace signalbox {

/// Replaces a file whole, so that a crash leaves the old content or the new. Throws EnvironmentError.
void writeDurably(const std::filesystem::path& file, std::string_view content);

} // namespace signalbox
