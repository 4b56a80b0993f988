// The keys of settings and variations, in words for people.
#pragma once

#include <string>
#include <string_view>

namespace signalbox {

/// A comma after such text, as in max(wait, 1h), does not end a value.
bool hasOpenBracket(std::string_view text);

/// "Backfill depth", "Nodes of lab", "Load".
std::string keyInWords(std::string_view key);

/// "easy with 10 nodes in lab", for the label "easy, endpoints.lab.nodes=10". Any other name stays as it is.
std::string labelInWords(std::string_view label, std::string_view strategy);

} // namespace signalbox
