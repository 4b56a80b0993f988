// The expression by which the strategy `rule` orders its queue.

#include "core/strategy/rule/rank_rule.h"
#include "tests/fuzz/targets.h"

#include <cmath>

namespace signalbox::fuzz {
namespace {

void readAsRank(std::string_view text) {
    if (const std::optional<RankFault> fault = findRankFault(text)) {
        require(fault->position + fault->length <= text.size(), "a fault lies within the rule");
    }
    const RankRule rule(text);
    RankValues values;
    RankValues unreadChanged;
    for (std::size_t index = 0; index < rankInputCount; ++index) {
        const auto input = static_cast<RankInput>(index);
        values[input] = 2.0 + static_cast<double>(index);
        unreadChanged[input] = rule.reads(input) ? values[input] : -1;
    }
    const double rank = rule.rank(values);
    const double again = RankRule(rule).rank(unreadChanged);
    require(rank == again || (std::isnan(rank) && std::isnan(again)),
            "a rank depends only on the inputs that it reads");
}

} // namespace

Target rankTarget() {
    return parserTarget("rank", readAsRank,
                        {"wait >= 1.5h && gpus != 0 ? -max(priority, 1e3) : log10(Limit) * cpus^2 / (usage + .5)",
                         "WFP3",
                         "min(predicted, estimate, 2d) - sqrt(abs(memory)) * floor(nodes / 2) || arrival == 0"});
}

} // namespace signalbox::fuzz
