#include "core/engine/pilot_demand.h"

#include "core/strategy/placement.h"

namespace signalbox {
namespace {

class DemandCount {
public:
    DemandCount(const State& state, const std::map<EndpointId, std::uint32_t>& mayAsk)
        : state_(state), room_(state.room) {
        for (auto [id, most] : mayAsk) {
            std::vector<BerthId>& empty = empty_[id];
            for (const BerthId berth : state.endpoints[id].berths.ids()) {
                const Berth& its = state.endpoints[id].berths[berth];
                if (its.phase == PilotPhase::Pending && !its.ending) {
                    assumeRunning(id, berth);
                } else if (its.phase == PilotPhase::Ended && empty.size() < most) {
                    empty.push_back(berth);
                }
            }
        }
    }

    PilotDemand run() && {
        state_.tasks.forEach([&](const TaskState& task) {
            const AttemptState* attempt = task.phase == SchedulingPhase::Placed ? task.current() : nullptr;
            if (task.phase == SchedulingPhase::Waiting) {
                add(task, {});
            } else if (attempt != nullptr && attempt->phase == AttemptPhase::Queued &&
                       empty_.contains(attempt->endpoint)) {
                add(task, attempt->endpoint);
            }
        });
        return std::move(demand_);
    }

private:
    void assumeRunning(EndpointId id, BerthId berth) {
        const EndpointInfo& endpoint = (*state_.catalog)[id];
        for (const NodeId node : endpoint.nodesOf(berth)) {
            room_.setLease(node, {});
        }
    }

    bool take(const TaskState& task, EndpointId boundTo) {
        const std::optional<Allocation> allocation =
            boundTo ? placeOn(state_, room_, task.task, boundTo) : place(state_, room_, task);
        if (!allocation) {
            return false;
        }
        room_.charge(*allocation);
        for (const Share& share : allocation->shares) {
            if (const EndpointId id = state_.catalog->endpointOf(share.node); empty_.contains(id)) {
                demand_.wanted.emplace(id, (*state_.catalog)[id].berthOf(share.node));
            }
        }
        return true;
    }

    /// A training job may need an endpoint for its servers alone, or for its workers.
    [[nodiscard]] bool couldUse(const TaskState& task, EndpointId id) const {
        if (fitsEndpoint(state_, task, id)) {
            return true;
        }
        const std::optional<Allocation> whenIdle =
            state_.functionOf(task.task).training ? place(state_, *state_.vacant, task) : std::nullopt;
        return whenIdle && std::ranges::count(whenIdle->shares, id, [&](const Share& share) {
                               return state_.catalog->endpointOf(share.node);
                           }) > 0;
    }

    void add(const TaskState& task, EndpointId boundTo) {
        if (take(task, boundTo)) {
            return;
        }
        for (auto& [id, empty] : empty_) {
            if ((boundTo && id != boundTo) || (empty.empty() && demand_.shortOfBerths.contains(id)) ||
                !state_.accepts(id, task.task) || !couldUse(task, id)) {
                continue;
            }
            while (!empty.empty()) {
                demand_.toAskFor.emplace_back(id, empty.front());
                assumeRunning(id, empty.front());
                empty.erase(empty.begin());
                if (take(task, boundTo)) {
                    return;
                }
            }
            demand_.shortOfBerths.insert(id);
        }
    }

    const State& state_;
    Capacity room_;
    std::map<EndpointId, std::vector<BerthId>> empty_; ///< Those that may still be asked for.
    PilotDemand demand_;
};

} // namespace

PilotDemand pilotDemand(const State& state, const std::map<EndpointId, std::uint32_t>& mayAsk) {
    return DemandCount(state, mayAsk).run();
}

} // namespace signalbox
