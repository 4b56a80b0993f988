#pragma once

#include "core/compare/comparison.h"

namespace signalbox {

/// A key and a value for each of a plan's variations.
using Variant = std::vector<std::pair<std::string, std::string>>;

/// Whether it changes what the scenario has now, as +8 and a maintenance do.
bool startsFromToday(const Variation& variation);

/// Its values, after one that changes nothing if it starts from today.
std::vector<std::string> valuesToTry(const Variation& variation);

/// Whether this is the label of a contender that was added in that way.
bool isLabelOfToday(std::string_view label);

/// Every combination of the variations' values. Throws InputError.
std::vector<Variant> variantsOf(std::span<const Variation> variations);

/// Throws InputError.
Scenario withVariant(Scenario scenario, const Variant& variant);

/// Throws InputError if it is far more than anyone reads: a slip should not start a day's work.
void checkRunCount(std::size_t count);

} // namespace signalbox
