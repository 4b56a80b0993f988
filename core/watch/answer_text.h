#pragma once

// The answers about a watched cluster in words, for the commands and the window alike. It is plain text that quotes
// users' names, so never show it as markup.

#include "core/watch/watch_questions.h"

namespace signalbox {

/// "now", "in 25 min (10 min to 1 h)" or "never".
std::string waitText(const ExpectedWait& wait);

/// "With a limit of 2 h it would start now; with 4 nodes, in 10 min." Empty if nothing would gain.
std::string gainsText(const StartOption& option);

/// A few lines for each partition.
std::string whenText(std::span<const StartOption> options);

/// The most important first.
std::vector<std::string> whatIfSentences(const ClusterWhatIf& answer);

} // namespace signalbox
