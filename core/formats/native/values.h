#pragma once

// Values of a scenario, in both directions. A reader throws InputError at the node's line; what a writer gives reads
// back exactly.

#include "core/formats/text/node.h"
#include "core/model/units.h"

#include <map>

namespace signalbox::formats {

/// Throws InputError: "'x' is not `kind`", with the node's key if it has one.
[[noreturn]] void refuseNode(const Node& node, std::string_view kind, std::string remedy);

double numberFrom(const Node& node);
double positiveFrom(const Node& node);
std::uint64_t wholeFrom(const Node& node, std::uint64_t least, std::uint64_t most);
bool flagFrom(const Node& node);
Duration timeFrom(const Node& node);
/// Also "none" or "unlimited".
Duration limitFrom(const Node& node);
/// A bare number is MiB.
Bytes memoryFrom(const Node& node);
/// Also "unlimited".
BitRate rateFrom(const Node& node);
/// The position among the words, in any case.
std::size_t choiceFrom(const Node& node, std::span<const std::string_view> words);
/// The items of a list, or of text that separates them by commas or semicolons.
std::vector<Node> itemsFrom(const Node& node);
std::vector<std::string> textsFrom(const Node& node);
/// The members of a map, or of text such as "a=1, b=2".
std::vector<Node> membersFrom(const Node& node);

std::string secondsText(Duration time);
/// In the largest unit that it is a whole number of.
std::string timeText(Duration time);
std::string bytesText(Bytes size);
std::string rateText(BitRate rate);
Node numberNode(double number);
Node textsNode(const std::vector<std::string>& texts);

} // namespace signalbox::formats
