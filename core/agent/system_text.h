#pragma once

// Reads the text of /proc and of nvidia-smi. What is missing or no number counts as zero.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::agent {

/// The number that follows the label, which must begin a line; 0 if there is none.
std::uint64_t numberAfter(std::string_view text, std::string_view label);

/// Each line of a file as its words.
std::vector<std::vector<std::string>> readTable(const std::string& text);
std::uint64_t sumOf(const std::vector<std::string>& row, std::initializer_list<std::size_t> columns);

/// One for each GPU, and empty for one whose use is "[N/A]" or the like. Leaves out the complaints of nvidia-smi.
std::vector<std::optional<std::uint64_t>> gpuPercentages(const std::string& answer);

} // namespace signalbox::agent
