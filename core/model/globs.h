#pragma once

// Paths with *, ? and [...], as the shell reads them. A name that really holds such a character stands for itself.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox {

inline constexpr std::string_view wildcards = "*?[";

constexpr bool isGlob(std::string_view path) {
    return path.find_first_of(wildcards) != std::string_view::npos;
}

/// For one part of a path.
bool globMatches(const std::string& pattern, const std::string& name);

/// The paths that exist and match, in order.
std::vector<std::filesystem::path> expandGlob(const std::filesystem::path& pattern);

} // namespace signalbox
