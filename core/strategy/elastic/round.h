#pragma once

#include "core/strategy/elastic/sizing.h"
#include "core/strategy/elastic/spreader.h"

namespace signalbox {

enum class ElasticPolicy : std::uint8_t { Optimus, Drf, Tetris };

struct RoundRules {
    ElasticPolicy policy = ElasticPolicy::Optimus;
    JobSize most;
    GainBasis basis = GainBasis::Amount;
    double earlyWeight = 1;
};

/// Shares the cluster out afresh among these jobs, which are movable and in order of arrival. Returns each job's
/// allocation: the one it has, if it need not change, or nothing if it must wait.
std::vector<std::optional<Allocation>> planRound(const State& state, std::span<const TaskState* const> jobs,
                                                 const RoundRules& rules);

} // namespace signalbox
