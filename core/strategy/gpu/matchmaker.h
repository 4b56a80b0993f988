#pragma once

#include "core/strategy/gpu/gpu_strategy.h"
#include "core/strategy/gpu/pairing.h"

namespace signalbox {

/// Finds which crews interleave best. A workload has few distinct stage profiles, so it remembers every timing and
/// matching by those; copies share what it remembers.
class Matchmaker {
public:
    explicit Matchmaker(std::size_t largestCrew) : largestCrew_(largestCrew) {}

    [[nodiscard]] std::size_t largestCrew() const { return largestCrew_; }

    /// For GpuJob::kind.
    std::uint32_t kindOf(const StageProfile& profile);

    /// A matching with the greatest total efficiency: for each crew its mate's position, or its own. Among equal
    /// matchings it prefers jobs that are running together.
    std::vector<std::size_t> match(const GpuPass& pass, const std::vector<GpuCrew>& crews);
    /// With its timing.
    GpuCrew merge(const GpuPass& pass, const GpuCrew& first, const GpuCrew& second);

private:
    /// The kinds of a crew's jobs, largest first, then zeros.
    using Mix = std::array<std::uint32_t, cycleSlots>;
    using Census = std::vector<std::pair<Mix, int>>;
    struct Kinds {
        std::vector<StageProfile> profiles;
        std::map<std::pair<Duration, std::vector<Duration>>, std::uint32_t> numbers;
    };

    static Mix mixOf(const GpuPass& pass, const GpuCrew& crew);
    Interleaving timingOf(const Mix& mix);
    double worthOf(const Mix& first, const Mix& second);
    std::vector<KindPairs> pairsFor(const Census& census);

    std::size_t largestCrew_;
    CopyOnWrite<Kinds> kinds_;
    CopyOnWrite<absl::flat_hash_map<Mix, Interleaving>> timings_;
    CopyOnWrite<absl::flat_hash_map<Census, std::vector<KindPairs>>> matchings_;
};

} // namespace signalbox
