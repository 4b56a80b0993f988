#pragma once

#include "core/compare/comparison.h"

namespace signalbox {

/// The latest comparison among a session's runs, oldest first: two or more finished simulations in a row, with
/// different names, that one command made or, if none is known, that have as many tasks. Empty if there is none.
std::vector<RunNumber> latestComparisonIn(std::span<const SavedRun> runs);

/// Reads those runs, at Depth::Tasks. It blocks.
std::optional<Comparison> loadLatestComparison(const std::filesystem::path& session);

} // namespace signalbox
