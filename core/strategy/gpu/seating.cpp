#include "core/strategy/gpu/seating.h"

#include <numeric>

namespace signalbox {
namespace {

class Usher {
public:
    Usher(const GpuPass& pass, const std::vector<ChosenCrew>& crews, Capacity room)
        : pass_(pass), crews_(crews), room_(std::move(room)), seats_(crews.size()) {
        for (const EndpointState& endpoint : pass.state.endpoints) {
            for (const AttemptId attempt : endpoint.active) {
                if (const TeamId team = pass.state.tasks.find(attempt)->allocation.team) {
                    ++teamSizes_[team];
                }
            }
        }
    }

    std::vector<Seat> run() && {
        std::vector<std::size_t> largestFirst(crews_.size());
        std::iota(largestFirst.begin(), largestFirst.end(), 0);
        std::ranges::stable_sort(largestFirst, std::greater(), [&](std::size_t crew) { return gpusOf(crew); });
        std::ranges::for_each(largestFirst, [&](std::size_t crew) { keep(crew); });
        for (const std::size_t crew : largestFirst) {
            if (!seats_[crew].kept && !keep(crew) && !seat(crew) && !seatByEvicting(crew)) {
                return fallbacks();
            }
        }
        return std::move(seats_);
    }

private:
    [[nodiscard]] double gpusOf(std::size_t crew) const { return pass_.jobs[crews_[crew].jobs[0]].gpus; }

    /// Null unless these jobs, and no others, are running together.
    [[nodiscard]] const Allocation* present(const GpuCrew& crew) const {
        const AttemptState* first = pass_.tasks[crew.jobs[0]]->current();
        if (first == nullptr) {
            return nullptr;
        }
        const TeamId team = first->allocation.team;
        const auto inTeam = [&](std::uint32_t job) {
            const AttemptState* attempt = pass_.tasks[job]->current();
            return attempt != nullptr && attempt->allocation.team == team;
        };
        const bool together =
            (team ? teamSizes_.at(team) : 1) == crew.jobs.size() && std::ranges::all_of(crew.jobs, inTeam);
        return together ? &first->allocation : nullptr;
    }

    bool keep(std::size_t crew) {
        const Allocation* allocation = present(crews_[crew]);
        const auto isFree = [&](const Share& share) { return room_.free(share.node).covers(share.held); };
        if (allocation == nullptr || !std::ranges::all_of(allocation->shares, isFree)) {
            return false;
        }
        seats_[crew] = {{.shares = allocation->shares}, true};
        room_.charge(seats_[crew].allocation);
        return true;
    }

    bool seat(std::size_t crew) {
        std::optional<Allocation> allocation = pass_.place(room_, crews_[crew]);
        if (allocation) {
            room_.charge(*allocation);
            seats_[crew].allocation = std::move(*allocation);
        }
        return allocation.has_value();
    }

    /// Clears smaller crews from one node after another, the emptiest first. Their own turn is still to come, and
    /// those whose room was not needed after all go back to it.
    bool seatByEvicting(std::size_t crew) {
        std::map<std::pair<Gpus, NodeId>, std::vector<std::size_t>> smallerOn;
        for (std::size_t other = 0; other < crews_.size(); ++other) {
            if (seats_[other].kept && gpusOf(other) < gpusOf(crew)) {
                const NodeId node = seats_[other].allocation.shares.front().node;
                smallerOn[{Gpus{} - room_.free(node).gpus, node}].push_back(other);
            }
        }
        std::vector<std::size_t> evicted;
        for (const auto& [node, smaller] : smallerOn) {
            for (const std::size_t other : smaller) {
                room_.refund(std::exchange(seats_[other], {}).allocation);
                evicted.push_back(other);
            }
            if (seat(crew)) {
                std::ranges::for_each(evicted, [&](std::size_t other) { keep(other); });
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] std::vector<Seat> fallbacks() const {
        std::vector<Seat> seats;
        for (const ChosenCrew& crew : crews_) {
            const Allocation* allocation = present(crew);
            seats.push_back({crew.fallback, allocation != nullptr && allocation->shares == crew.fallback.shares});
        }
        return seats;
    }

    const GpuPass& pass_;
    const std::vector<ChosenCrew>& crews_;
    Capacity room_;
    std::vector<Seat> seats_;
    absl::flat_hash_map<TeamId, std::size_t> teamSizes_;
};

} // namespace

std::vector<Seat> seatCrews(const GpuPass& pass, const std::vector<ChosenCrew>& crews, Capacity room) {
    return Usher(pass, crews, std::move(room)).run();
}

} // namespace signalbox
