#include "core/strategy/gpu/gpu_strategy.h"

#include <numeric>

namespace signalbox {
namespace {

class TeamPlacer {
public:
    TeamPlacer(const GpuPass& pass, const std::vector<ChosenTeam>& teams, Capacity room)
        : pass_(pass), teams_(teams), room_(std::move(room)), placements_(teams.size()) {
        for (const EndpointState& endpoint : pass.state.endpoints) {
            for (const AttemptId attempt : endpoint.active) {
                if (const TeamId running = pass.state.tasks.find(attempt)->allocation.team) {
                    ++teamSizes_[running];
                }
            }
        }
    }

    std::vector<TeamPlacement> run() && {
        std::vector<std::size_t> largestFirst(teams_.size());
        std::iota(largestFirst.begin(), largestFirst.end(), 0);
        std::ranges::stable_sort(largestFirst, std::greater(), [&](std::size_t team) { return gpusOf(team); });
        std::ranges::for_each(largestFirst, [&](std::size_t team) { keep(team); });
        for (const std::size_t team : largestFirst) {
            if (!placements_[team].kept && !keep(team) && !placeAnew(team) && !placeByEvicting(team)) {
                return fallbacks();
            }
        }
        return std::move(placements_);
    }

private:
    [[nodiscard]] double gpusOf(std::size_t team) const { return pass_.jobs[teams_[team].jobs[0]].gpus; }

    /// Null unless these jobs, and no others, are running together.
    [[nodiscard]] const Allocation* currentAllocation(const GpuTeam& team) const {
        const AttemptState* first = pass_.tasks[team.jobs[0]]->current();
        if (first == nullptr) {
            return nullptr;
        }
        const TeamId running = first->allocation.team;
        const auto inTeam = [&](std::uint32_t job) {
            const AttemptState* attempt = pass_.tasks[job]->current();
            return attempt != nullptr && attempt->allocation.team == running;
        };
        const bool together =
            (running ? teamSizes_.at(running) : 1) == team.jobs.size() && std::ranges::all_of(team.jobs, inTeam);
        return together ? &first->allocation : nullptr;
    }

    bool keep(std::size_t team) {
        const Allocation* allocation = currentAllocation(teams_[team]);
        const auto isFree = [&](const Share& share) { return room_.free(share.node).covers(share.held); };
        if (allocation == nullptr || !std::ranges::all_of(allocation->shares, isFree)) {
            return false;
        }
        placements_[team] = {{.shares = allocation->shares}, true};
        room_.charge(placements_[team].allocation);
        return true;
    }

    bool placeAnew(std::size_t team) {
        std::optional<Allocation> allocation = pass_.place(room_, teams_[team]);
        if (allocation) {
            room_.charge(*allocation);
            placements_[team].allocation = std::move(*allocation);
        }
        return allocation.has_value();
    }

    /// Clears smaller teams from one node after another, the emptiest first. They are placed later, and
    /// those whose room was not needed after all stay where they are.
    bool placeByEvicting(std::size_t team) {
        std::map<std::pair<Gpus, NodeId>, std::vector<std::size_t>> smallerOn;
        for (std::size_t other = 0; other < teams_.size(); ++other) {
            if (placements_[other].kept && gpusOf(other) < gpusOf(team)) {
                const NodeId node = placements_[other].allocation.shares.front().node;
                smallerOn[{Gpus{} - room_.free(node).gpus, node}].push_back(other);
            }
        }
        std::vector<std::size_t> evicted;
        for (const auto& [node, smaller] : smallerOn) {
            for (const std::size_t other : smaller) {
                room_.refund(std::exchange(placements_[other], {}).allocation);
                evicted.push_back(other);
            }
            if (placeAnew(team)) {
                std::ranges::for_each(evicted, [&](std::size_t other) { keep(other); });
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] std::vector<TeamPlacement> fallbacks() const {
        std::vector<TeamPlacement> placements;
        for (const ChosenTeam& team : teams_) {
            const Allocation* allocation = currentAllocation(team);
            placements.push_back({team.fallback, allocation != nullptr && allocation->shares == team.fallback.shares});
        }
        return placements;
    }

    const GpuPass& pass_;
    const std::vector<ChosenTeam>& teams_;
    Capacity room_;
    std::vector<TeamPlacement> placements_;
    absl::flat_hash_map<TeamId, std::size_t> teamSizes_;
};

} // namespace

std::vector<TeamPlacement> placeTeams(const GpuPass& pass, const std::vector<ChosenTeam>& teams, Capacity room) {
    return TeamPlacer(pass, teams, std::move(room)).run();
}

} // namespace signalbox
