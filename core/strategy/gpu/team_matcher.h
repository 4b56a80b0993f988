#pragma once

#include "core/strategy/gpu/gpu_strategy.h"
#include "core/strategy/gpu/pairing.h"

namespace signalbox {

/// Finds which teams interleave best. A workload has few distinct stage profiles, so it remembers every timing and
/// matching by those; copies share what it remembers.
class TeamMatcher {
public:
    explicit TeamMatcher(std::size_t largestTeam) : largestTeam_(largestTeam) {}

    [[nodiscard]] std::size_t largestTeam() const { return largestTeam_; }

    /// For GpuJob::kind.
    std::uint32_t kindOf(const StageProfile& profile);
    /// The same for a profile that was measured. Those that differ only by jitter are one kind, so that it breaks up
    /// no team.
    std::uint32_t kindNear(const StageProfile& profile);

    /// A matching with the greatest total efficiency: for each team its mate's position, or its own. Among equal
    /// matchings it prefers jobs that are running together.
    std::vector<std::size_t> match(const GpuPass& pass, const std::vector<GpuTeam>& teams);
    /// With its timing.
    GpuTeam merge(const GpuPass& pass, const GpuTeam& first, const GpuTeam& second);

private:
    /// The kinds of a team's jobs, largest first, then zeros.
    using Mix = std::array<std::uint32_t, cycleSlots>;
    using MixCounts = std::vector<std::pair<Mix, int>>;
    struct Kinds {
        std::vector<StageProfile> profiles;
        std::map<std::pair<Duration, std::vector<Duration>>, std::uint32_t> numbers;
    };

    static Mix mixOf(const GpuPass& pass, const GpuTeam& team);
    Interleaving timingOf(const Mix& mix);
    double efficiencyOf(const Mix& first, const Mix& second);
    std::vector<KindPairs> pairsFor(const MixCounts& mixCounts);

    std::size_t largestTeam_;
    CopyOnWrite<Kinds> kinds_;
    CopyOnWrite<absl::flat_hash_map<Mix, Interleaving>> timings_;
    CopyOnWrite<absl::flat_hash_map<MixCounts, std::vector<KindPairs>>> matchings_;
};

} // namespace signalbox
