#pragma once

#include "core/model/scenario.h"

namespace signalbox {

/// How large a change is, for a curve of its effect.
struct ChangeSize {
    enum class Unit : std::uint8_t { Count, Number, Share, Seconds, Bytes };

    std::string title; ///< "Nodes in the cluster"
    Unit unit = Unit::Count;
    double before = 0;
    double after = 0;
};

/// One way in which a scenario differs from another, in plain words.
struct Change {
    std::string phrase; ///< The subject of a sentence: "8 more nodes like n1-n4".
    std::string brief;  ///< For a row of a table, if the phrase is too long for one.
    std::string detail; ///< A sentence, or empty.
    std::optional<ChangeSize> size;
};

/// All but the strategy. It looks at the scenarios and not at how they were made, so it serves saved runs too.
std::vector<Change> changesBetween(const Scenario& before, const Scenario& after);

/// "a, b and c", or "a, b and 7 others" if there are more than `most`.
std::string listInWords(std::span<const std::string> items, std::size_t most = 4);
/// With a capital first letter.
std::string asSentenceStart(std::string text);

} // namespace signalbox
