#pragma once

// Reads the text of /proc, of cgroups and of nvidia-smi. What is missing or no number counts as zero.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::agent {

inline constexpr std::uint64_t kibibyte = 1024;

/// A file that tells of swap or cgroups, by its path below /proc. SIGNALBOX_PROC names a stand-in for that folder.
std::string readProc(std::string_view file);

/// The number that follows the label, which must begin a line.
std::optional<std::uint64_t> findNumber(std::string_view text, std::string_view label);
/// The same; 0 if there is none.
inline std::uint64_t numberAfter(std::string_view text, std::string_view label) {
    return findNumber(text, label).value_or(0);
}

/// Each line of a file as its words.
std::vector<std::vector<std::string>> readTable(const std::string& text);
std::uint64_t sumOf(const std::vector<std::string>& row, std::initializer_list<std::size_t> columns);

/// One for each GPU, and empty for one whose use is "[N/A]" or the like. Leaves out the complaints of nvidia-smi.
std::vector<std::optional<std::uint64_t>> gpuPercentages(const std::string& answer);

} // namespace signalbox::agent
