#pragma once

#include "core/strategy/elastic/prober.h"
#include "core/strategy/elastic/sizing.h"

namespace signalbox {

enum class ElasticPolicy : std::uint8_t { Optimus, Drf, Tetris };

struct RoundRules {
    ElasticPolicy policy = ElasticPolicy::Optimus;
    JobSize most;
    GainBasis basis = GainBasis::Amount;
    double earlyWeight = 1;
    Spreading spreading = Spreading::Evenly;
};

/// What a round decides for one job.
struct JobPlace {
    std::optional<Allocation> allocation; ///< The one that it has, if it need not change; nothing if it must wait.
    std::optional<ProbeRoom> probeRoom;   ///< Set if the allocation is for the first of some probes.
    bool awaitsProbes = false;
};

/// Shares the cluster out afresh among these jobs, which are movable and in order of arrival.
std::vector<JobPlace> planRound(const State& state, std::span<const TaskState* const> jobs, const RoundRules& rules,
                                const Prober& prober);

} // namespace signalbox
