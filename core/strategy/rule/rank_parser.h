#pragma once

#include "core/strategy/rule/rank_rule.h"

#include <muParser.h>

namespace signalbox {

/// A parser that knows a rule's functions, units and variables. It holds the addresses of `values`.
struct RankParser {
    RankParser();
    RankParser(const RankParser&) = delete;
    RankParser& operator=(const RankParser&) = delete;

    RankValues values;
    mu::Parser parser;
};

/// The rule in lower case, with each byte where it was typed; or the expression of the preset that it names.
std::string rankExpressionOf(std::string_view rule);

} // namespace signalbox
